package core

import (
	"context"
	"sync/atomic"
	"time"
)

// holdClock measures the time for which clients hold the game. Waiting for the lock does not count.
type holdClock struct {
	total atomic.Int64
	// start is when the current holder took the lock. It is zero unless that holder is a client.
	start time.Time
	// account is where the current holder wants its own time added, or nil.
	account *time.Duration
}

type accountKey struct{}

// CountHeld returns a context that adds to *account the time for which its work holds the game.
func CountHeld(ctx context.Context, account *time.Duration) context.Context {
	return context.WithValue(ctx, accountKey{}, account)
}

// Held returns the total time for which clients have held the game. It needs no lock.
func (w *World) Held() time.Duration { return time.Duration(w.held.total.Load()) }

// LockHoldsGame reports whether the game must wait while a client has the lock. A game in another
// process does not. It needs no lock.
func (w *World) LockHoldsGame() bool { return w.runsOwnSystems() || w.SpreadsReads() }

// beginHold starts the clock for a client that has just taken the lock.
func (w *World) beginHold(ctx context.Context) {
	if w.LockHoldsGame() {
		w.held.start = time.Now()
		w.held.account, _ = ctx.Value(accountKey{}).(*time.Duration)
	}
}

// end stops the clock, if it is running.
func (c *holdClock) end() {
	if c.start.IsZero() {
		return
	}
	took := time.Since(c.start)
	c.total.Add(int64(took))
	if c.account != nil {
		*c.account += took
	}
	c.start = time.Time{}
	c.account = nil
}
