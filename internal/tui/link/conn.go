package link

import (
	"context"
	"errors"
	"sync"

	"github.com/ecsctl/ecsctl/repl"
)

// Conn is a [repl.Conn] that can replace a lost connection. It also keeps the list of the user's
// edits across restarts of the game.
type Conn struct {
	redial func(context.Context) (repl.Conn, error) // nil unless the world is a running game
	edits  editLog

	mu      sync.Mutex // guards the fields below
	current repl.Conn
	owned   bool // current came from redial, so Conn must close it
	closed  bool
	redials int
	// unbatched is the last connection whose game proved too old for batches.
	unbatched repl.Conn
}

// Open wraps first, which the caller remains responsible for closing. redial may be nil.
func Open(first repl.Conn, redial func(context.Context) (repl.Conn, error)) *Conn {
	return &Conn{current: first, redial: redial}
}

// IsDisconnected reports whether err means that the connection to the game is lost.
func IsDisconnected(err error) bool { return errors.Is(err, repl.ErrDisconnected) }

// CanRedial reports whether the world is a running game, which may come back.
func (c *Conn) CanRedial() bool { return c.redial != nil }

// Redial connects to the game again, and replaces the current connection with the new one.
func (c *Conn) Redial(ctx context.Context) error {
	if c.redial == nil {
		return repl.ErrDisconnected
	}
	fresh, err := c.redial(ctx)
	if err != nil {
		return err
	}
	c.edits.restarted()
	if unused := c.replace(fresh); unused != nil {
		_ = unused.Close() // the connection is no longer in use, so its error does not matter
	}
	return nil
}

// replace makes fresh the current connection, and returns the connection that must now be closed,
// if any. That is fresh itself if c was closed during the dial.
func (c *Conn) replace(fresh repl.Conn) (unused repl.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return fresh
	}
	if c.owned {
		unused = c.current
	}
	c.current = fresh
	c.owned = true
	c.redials++
	return unused
}

func (c *Conn) active() repl.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

// redialCount returns how often the connection has been replaced, which identifies a run of the
// game.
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
	conn := c.active()
	return c.edits.status(ctx, conn, conn.Status)
}

// Batch implements [repl.Batcher]. It returns [errors.ErrUnsupported] if the connection has no batches.
func (c *Conn) Batch(ctx context.Context, reads []repl.Read) (batch repl.Batch, err error) {
	conn := c.active()
	batcher, ok := conn.(repl.Batcher)
	if !ok || c.lacksBatches(conn) {
		return repl.Batch{}, errors.ErrUnsupported
	}

	getStatus := func(ctx context.Context) (repl.Status, error) {
		batch, err = batcher.Batch(ctx, reads)
		return batch.Status, err
	}
	if c.redial == nil {
		_, err = getStatus(ctx)
	} else {
		_, err = c.edits.status(ctx, conn, getStatus)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		c.mu.Lock()
		c.unbatched = conn
		c.mu.Unlock()
	}
	return batch, err
}

func (c *Conn) lacksBatches(conn repl.Conn) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unbatched == conn
}

// Complete implements [repl.Conn].
func (c *Conn) Complete(ctx context.Context, text string) (repl.Completion, error) {
	return c.active().Complete(ctx, text)
}

// Close closes the current connection if [Conn.Redial] opened it.
func (c *Conn) Close() error {
	c.mu.Lock()
	current, owned := c.current, c.owned
	c.closed = true
	c.owned = false
	c.mu.Unlock()

	if !owned {
		return nil
	}
	if err := current.Close(); !IsDisconnected(err) {
		return err
	}
	return nil
}
