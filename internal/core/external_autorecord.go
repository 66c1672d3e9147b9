package core

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	// maxAutoRecordedEntities is the size of the largest game that is recorded without being asked.
	maxAutoRecordedEntities = 2000
	// autoRecordShare is the inverse of the share of the game's time that this recording may take.
	autoRecordShare = 50
	// autoRecordBurst is how far the recording may run ahead of its share.
	autoRecordBurst = 20 * time.Millisecond
	// maxAutoRecordCharge caps the time billed for one comparison, so that an OS stall cannot end the recording.
	maxAutoRecordCharge = 4 * time.Millisecond
	// sizeCheckInterval is how often the game's entities are counted.
	sizeCheckInterval = 5 * time.Second
	// autoRecordRetryDelay is how long the recording stays off after it first proves too slow. The
	// delay doubles each time.
	autoRecordRetryDelay = 10 * time.Second
)

// autoRecording is the state of the recording that a small game gets while a client is attached,
// so that the why command has an answer without a record command beforehand.
type autoRecording struct {
	on bool
	// debt is how far the recording was ahead of its share at chargedAt.
	debt      time.Duration
	chargedAt time.Time
	// checkedAt is when the game's entities were last counted.
	checkedAt time.Time
	// failure is an error that the recording has met while reading the game, until a client has been told.
	failure error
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
	if now.Before(auto.retryAt) || now.Sub(auto.checkedAt) < sizeCheckInterval {
		return
	}
	auto.checkedAt = now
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
	g.auto.noteFailure(err)
	return small && err == nil
}

// charge counts the time since start against the recording's share. Only the game's own time
// earns a share, or else a very slow comparison would earn more than its capped charge.
func (a *autoRecording) charge(start time.Time) {
	now := time.Now()
	earned := start.Sub(a.chargedAt) / autoRecordShare
	a.debt = max(a.debt-earned, 0) + min(now.Sub(start), maxAutoRecordCharge)
	a.chargedAt = now
	if a.debt > autoRecordBurst {
		a.stop()
	}
}

func (a *autoRecording) stop() {
	a.on = false
	a.retryDelay = max(2*a.retryDelay, autoRecordRetryDelay)
	a.retryAt = time.Now().Add(a.retryDelay)
}

// noteFailure keeps an error for the next command. No command was waiting for the read that failed,
// but a fault in the game's glue should not go unnoticed.
func (a *autoRecording) noteFailure(err error) {
	if a.on && err != nil {
		a.failure = err
	}
}

func (a *autoRecording) takeFailure() error {
	err := a.failure
	a.failure = nil
	return err
}
