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
	// recordingAtStart keeps the recording that the holder itself does from being counted twice.
	recordingAtStart time.Duration
	// account is where the current holder wants its own time added, or nil.
	account *time.Duration
}

type accountKey struct{}

// CountHeld returns a context that adds to *account the time for which its work holds the game.
func CountHeld(ctx context.Context, account *time.Duration) context.Context {
	return context.WithValue(ctx, accountKey{}, account)
}

// ChargeHeld adds to the account of [CountHeld] the time that a game in another process has spent on some work.
func ChargeHeld(ctx context.Context, took time.Duration) {
	if account, ok := ctx.Value(accountKey{}).(*time.Duration); ok {
		*account += took
	}
}

// Held returns the total time that clients have cost the game: by holding it, by having its history
// recorded, and by their breakpoints and watches. It needs no lock.
func (w *World) Held() time.Duration {
	if !w.LockHoldsGame() {
		return 0
	}
	return time.Duration(w.held.total.Load()) + w.store.RecordingTime()
}

// LockHoldsGame reports whether the game must wait while a client has the lock. A game in another
// process does not. It needs no lock.
func (w *World) LockHoldsGame() bool { return w.runsOwnSystems() || w.SpreadsReads() }

// beginHold starts the clock for a client that has just taken the lock.
func (w *World) beginHold(ctx context.Context) {
	if w.LockHoldsGame() {
		w.held.start = time.Now()
		w.held.recordingAtStart = w.store.RecordingTime()
		w.held.account, _ = ctx.Value(accountKey{}).(*time.Duration)
	}
}

// countAsHeld adds the time since start to the total, for work that the game has done for its clients.
// If a client holds the lock, the clock is running already.
func (w *World) countAsHeld(start time.Time) {
	if w.held.start.IsZero() {
		w.held.total.Add(int64(time.Since(start)))
	}
}

// endHold stops the clock, if it is running.
func (w *World) endHold() {
	c := &w.held
	if c.start.IsZero() {
		return
	}
	took := time.Since(c.start)
	recorded := w.store.RecordingTime() - c.recordingAtStart
	c.total.Add(int64(took - recorded))
	if c.account != nil {
		*c.account += took
	}
	c.start = time.Time{}
	c.account = nil
}
