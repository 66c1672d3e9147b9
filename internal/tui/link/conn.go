// Package link is the inspector's end of a connection: it outlives a game's
// restart, binds values into commands, and keeps what is on the screen fresh.
package link

import (
	"context"
	"errors"
	"sync"

	"github.com/ecsctl/ecsctl/repl"
)

// Conn is a [repl.Conn] that can replace a lost connection.
type Conn struct {
	redial func(context.Context) (repl.Conn, error)

	mu      sync.Mutex
	current repl.Conn
	owned   bool // current came from redial
	closed  bool
	redials int

	edits editLog
}

// Open wraps first, which stays its caller's to close. redial may be nil.
func Open(first repl.Conn, redial func(context.Context) (repl.Conn, error)) *Conn {
	return &Conn{current: first, redial: redial}
}

// IsDisconnected reports whether err means that the game has gone.
func IsDisconnected(err error) bool { return errors.Is(err, repl.ErrDisconnected) }

// CanRedial reports whether the world is a running game, which may come back.
func (c *Conn) CanRedial() bool { return c.redial != nil }

// Redial replaces the connection.
func (c *Conn) Redial(ctx context.Context) error {
	if c.redial == nil {
		return repl.ErrDisconnected
	}
	fresh, err := c.redial(ctx)
	if err != nil {
		return err
	}
	c.edits.restarted()
	c.mu.Lock()
	spent, owned := fresh, true
	if !c.closed {
		spent, owned, c.current, c.owned = c.current, c.owned, fresh, true
		c.redials++
	}
	c.mu.Unlock()
	if owned {
		_ = spent.Close() // nobody is left to tell
	}
	return nil
}

func (c *Conn) active() repl.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

// redialCount differs for each run of the game.
func (c *Conn) redialCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.redials
}

// Exec implements [repl.Conn].
func (c *Conn) Exec(ctx context.Context, req repl.Request) ([]repl.Result, error) {
	if c.redial == nil {
		return c.active().Exec(ctx, req)
	}
	return c.edits.exec(ctx, c.active(), req)
}

// Status implements [repl.Conn].
func (c *Conn) Status(ctx context.Context) (repl.Status, error) {
	if c.redial == nil {
		return c.active().Status(ctx)
	}
	return c.edits.status(ctx, c.active())
}

// Complete implements [repl.Conn].
func (c *Conn) Complete(ctx context.Context, text string) (repl.Completion, error) {
	return c.active().Complete(ctx, text)
}

// Close closes the connection if it came from redialling.
func (c *Conn) Close() error {
	c.mu.Lock()
	spent, owned := c.current, c.owned
	c.closed, c.owned = true, false
	c.mu.Unlock()
	if !owned {
		return nil
	}
	if err := spent.Close(); !IsDisconnected(err) {
		return err
	}
	return nil
}
