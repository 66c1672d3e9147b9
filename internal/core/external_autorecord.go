package core

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	// maxAutoRecordedEntities is the size of the largest game that is recorded without being asked.
	maxAutoRecordedEntities = 2000
	// autoRecordShare is the inverse of the share of the game's time that this recording may take.
	autoRecordShare = 50
	// pacedRecordShare replaces autoRecordShare for comparing once a tick, while the game keeps its
	// own pace. Such a game has idle time, and loses no ticks.
	pacedRecordShare = 20
	// autoRecordBurst is how far the recording may run ahead of its share.
	autoRecordBurst = 20 * time.Millisecond
	// maxStallCharge caps the time billed for one slow comparison, so that a stall cannot end the recording.
	maxStallCharge = 2 * time.Millisecond
	// sizeCheckInterval is how often the game's entities are counted.
	sizeCheckInterval = 5 * time.Second
	// autoRecordRetryDelay is how long the recording stays reduced after it first proves too slow. The
	// delay doubles each time.
	autoRecordRetryDelay = 10 * time.Second
)

// Detail says how closely an external game is recorded.
type Detail uint8

// The levels of detail, from the cheapest.
const (
	// NoDetail is for a game that is not recorded.
	NoDetail Detail = iota
	// EachTick compares the game once a tick, which does not show the system that made a change.
	EachTick
	// EachSystem compares the game around each system.
	EachSystem
)

// unknownAuthor is the author of the changes that are found after several systems have run.
var unknownAuthor = journal.Author{Cause: journal.ByGame, Name: "unknown"}

// autoRecording is the state of the recording that a small game gets while a client is attached,
// so that the why command has an answer without a record command beforehand. It drops a level of
// detail whenever it exceeds its share of the game's time.
type autoRecording struct {
	detail Detail
	// debt is how far the recording was ahead of its share at chargedAt.
	debt      time.Duration
	chargedAt time.Time
	// lastCost is how long the last comparison took.
	lastCost time.Duration
	// drift is a moving average of how much longer a tick takes than the game means it to.
	drift time.Duration
	// tickEndedAt is when drift was last updated.
	tickEndedAt time.Time
	// checkedAt is when the game's entities were last counted.
	checkedAt time.Time
	// retryAt is when full detail may next be tried, and retryDelay the last wait for that.
	retryAt    time.Time
	retryDelay time.Duration
}

// DefaultRecording returns how closely a whole external game is recorded without having been asked.
func (w *World) DefaultRecording() Detail {
	g := w.hostedGame()
	if g == nil {
		return NoDetail
	}
	return g.autoDetail()
}

// autoDetail returns the detail of the default recording. Comparing once a tick gives way to any other
// recording, because a rewind within a tick would leave the two at different places.
func (g *externalGame) autoDetail() Detail {
	if g.auto.detail != EachTick {
		return g.auto.detail
	}
	if wanted, all := g.requestedComponents(); all || len(wanted) > 0 {
		return NoDetail
	}
	return EachTick
}

// reviewAutoRecording turns the recording on or off, between two frames.
func (g *externalGame) reviewAutoRecording() {
	auto := &g.auto
	if g.w.clientCount == 0 {
		*auto = autoRecording{}
		g.readFailure = nil
		return
	}
	now := time.Now()
	mayRetry := !now.Before(auto.retryAt)
	if now.Sub(auto.checkedAt) < sizeCheckInterval || (auto.detail == NoDetail && !mayRetry) {
		return
	}
	auto.checkedAt = now
	switch {
	case !g.isSmall():
		auto.reduceTo(NoDetail)
	case mayRetry:
		auto.detail = EachSystem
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
	if err != nil {
		g.readFailure = err
	}
	return small && err == nil
}

// recordTick records what the systems of the tick that is ending have changed, if they were not
// compared one by one.
func (g *externalGame) recordTick() {
	if !g.ranUncompared {
		return
	}
	g.auto.notePace(g.tickDuration())
	g.chargeAt(EachTick, func() {
		_ = g.catchUp(context.Background(), g.allTables()) // The next command gets any error.
	})
}

// chargeAt calls compare. If the recording has the given detail and the game is running, the cost
// counts against the recording's share.
func (g *externalGame) chargeAt(detail Detail, compare func()) {
	auto := &g.auto
	if g.autoDetail() != detail || g.w.Paused() {
		compare()
		return
	}
	share := time.Duration(autoRecordShare)
	if detail == EachTick && auto.keepsPace(g.tickDuration()) {
		share = pacedRecordShare
	}
	earned := time.Since(auto.chargedAt) / share
	cost := budget.Measure(compare)
	charge := min(cost, max(auto.lastCost, maxStallCharge)) // Two slow comparisons in a row are no stall.
	auto.lastCost = cost
	auto.debt = max(auto.debt-earned, 0) + charge
	auto.chargedAt = time.Now()
	switch {
	case charge > autoRecordBurst:
		auto.reduceTo(NoDetail)
	case auto.debt > autoRecordBurst:
		auto.reduceTo(detail - 1)
	}
}

// tickDuration returns how long the game means a tick to take.
func (g *externalGame) tickDuration() time.Duration {
	return time.Duration(g.w.tickLength() * float64(time.Second))
}

// notePace updates drift at the end of a tick that should have taken dt.
func (a *autoRecording) notePace(dt time.Duration) {
	const averagedTicks = 256
	if took := time.Since(a.tickEndedAt); took < time.Second { // A longer tick was a pause.
		a.drift += (took - dt - a.drift) / averagedTicks
	}
	a.tickEndedAt = time.Now()
}

// keepsPace reports whether recent ticks have taken dt. They may be 5% late, or somewhat early
// after a stall. A game that runs as fast as it can is usually much earlier than that.
func (a *autoRecording) keepsPace(dt time.Duration) bool { return -dt/4 < a.drift && a.drift < dt/20 }

// reduceTo lowers the detail, and sets the time at which full detail is tried again.
func (a *autoRecording) reduceTo(detail Detail) {
	a.detail = detail
	a.debt = 0
	a.retryDelay = max(2*a.retryDelay, autoRecordRetryDelay)
	a.retryAt = time.Now().Add(a.retryDelay)
}
