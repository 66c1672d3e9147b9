package core

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	// maxAutoRecordedEntities is the size of the largest game that is recorded without being asked.
	maxAutoRecordedEntities = 2000
	// autoRecordWindow is the period over which the cost of that recording is measured.
	autoRecordWindow = 5 * time.Second
	// autoRecordAllowance is how much of each window the recording may take.
	autoRecordAllowance = autoRecordWindow / 50
	// autoRecordRetryDelay is how long the recording stays off after it first proves too slow. The
	// delay doubles each time.
	autoRecordRetryDelay = 10 * time.Second
)

// autoRecording is the state of the recording that a small game gets while a client is attached,
// so that the why command has an answer without a record command beforehand.
type autoRecording struct {
	on bool
	// spent is the time that recording has taken since windowStart.
	spent       time.Duration
	windowStart time.Time
	// retryAt is when the recording may next be turned on, and retryDelay the last wait for that.
	retryAt    time.Time
	retryDelay time.Duration
}

// RecordsWholeGame reports whether an external game is recorded whole without having been asked.
func (w *World) RecordsWholeGame() bool {
	g := w.hostedGame()
	return g != nil && g.auto.on
}

// reviewAutoRecording turns the recording on or off, between two frames.
func (g *externalGame) reviewAutoRecording() {
	auto := &g.auto
	if g.w.clientCount == 0 {
		*auto = autoRecording{}
		return
	}
	now := time.Now()
	if now.Before(auto.retryAt) || now.Sub(auto.windowStart) < autoRecordWindow {
		return
	}
	auto.windowStart = now
	auto.spent = 0
	auto.on = g.isSmall()
	if !auto.on {
		auto.stop()
	}
}

// isSmall reports whether the game has few enough entities to be recorded whole.
func (g *externalGame) isSmall() (small bool) {
	var err error
	defer recoverAsError(&err)
	err = g.w.View(context.Background(), func(tx *journal.Tx) error {
		small = tx.Len(tx.Entities()) <= maxAutoRecordedEntities
		return nil
	})
	return small && err == nil
}

// charge counts the time since start against the allowance.
func (a *autoRecording) charge(start time.Time) {
	a.spent += time.Since(start)
	if a.on && a.spent > autoRecordAllowance {
		a.stop()
	}
}

func (a *autoRecording) stop() {
	a.on = false
	a.retryDelay = max(2*a.retryDelay, autoRecordRetryDelay)
	a.retryAt = time.Now().Add(a.retryDelay)
}
