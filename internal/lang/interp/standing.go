package interp

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file keeps standing work within its allowance. Standing work is what clients leave to run in
// every tick: script systems, breakpoints, watches and recording.

// standingItem is a *scriptSystem, a *breakpoint, a *watch, or the *observer of a record command.
type standingItem interface {
	// suspend stops the item from running, and returns the words that name it for a user.
	suspend(in *interpreter, reason error) (title string)
}

// standingWork is the account of the tick that is under way. interpreter.mu guards it.
type standingWork struct {
	allowance budget.Allowance[standingItem]
	tick      tickID
	started   time.Time
	// committed is the script system whose run was committed last, at the time committedAt.
	committed   *scriptSystem
	committedAt time.Time
}

// tickID tells one tick from the next.
type tickID struct {
	// stepped is set if a client is moving time.
	stepped bool
	number  int64
}

// standingTimeLeft returns how much of the time budget the given tick has left for standing work.
// If that tick is new, it first settles the one before. inTick is false for work that may recur
// while the clock stands still. The caller holds in.mu.
func (in *interpreter) standingTimeLeft(tick int64, inTick bool) time.Duration {
	limits := in.world.Limits()
	work := &in.standing
	id := tickID{stepped: in.outputTo != nil, number: tick}

	// While the clock stands still, a long enough time counts as the end of a tick.
	gameTime := time.Since(work.started) - work.allowance.Spent()
	if id != work.tick || (!inTick && gameTime > 2*limits.PerTick()) {
		in.settleTick(limits)
		work.tick = id
		work.started = time.Now()
	}
	return limits.Time - work.allowance.Spent()
}

// settleTick suspends the most expensive item if standing work has taken too long too often.
func (in *interpreter) settleTick(limits budget.Limits) {
	work := &in.standing
	limit := limits.PerTick()
	if work.tick.stepped {
		limit = limits.Time // A client that steps the world holds up no running game.
	}
	overrun := work.allowance.EndTick(limit, limits.Time)
	if overrun == nil {
		return
	}

	reason := fmt.Errorf("it is suspended, as it took %s of a tick, and the game allows all systems, breakpoints, watches and records %s",
		overrun.Cost.Round(time.Millisecond/10), limit)
	title := overrun.Item.suspend(in, reason)
	if title == "" {
		return
	}
	notice := title + ": " + reason.Error()
	if s, isSystem := overrun.Item.(*scriptSystem); isSystem {
		notice += "; make it cheaper, and then: enable " + names.Quote(s.title)
	}
	in.announce(notice)
}

// ChargeCommit implements [core.Debugger].
func (in *interpreter) ChargeCommit(script *journal.Script, took time.Duration) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if s := in.scripts[script]; s != nil && in.world.Limits().Time > 0 {
		in.standing.allowance.Charge(s, took)
		in.standing.committed = s
		in.standing.committedAt = time.Now()
	}
}

// chargeHistory charges a script system for the time that it took to add its entry e to history.
func (in *interpreter) chargeHistory(e *journal.Entry) {
	in.mu.Lock()
	defer in.mu.Unlock()
	work := &in.standing
	if s := work.committed; s != nil && s.title == e.Name {
		work.allowance.Charge(s, time.Since(work.committedAt))
	}
	work.committed = nil
}

// ChargeRecording implements [core.Debugger]. It shares the time equally among the items that need
// a recording.
func (in *interpreter) ChargeRecording(tick int64, took time.Duration) {
	if in.world.Limits().Time == 0 || in.outputTo != nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.standingTimeLeft(tick, true)

	var users []standingItem
	for _, record := range in.records {
		users = append(users, record)
	}
	for _, b := range in.breaks {
		if b.compiler != nil {
			users = append(users, b)
		}
	}
	for _, w := range in.watches {
		if w.compiler != nil && (in.needsRecording(w) || w.owner == nil) {
			users = append(users, w)
		}
	}
	for _, item := range users {
		in.standing.allowance.Charge(item, took/time.Duration(len(users)))
	}
}

// suspend makes the system's next run disable it. A system that has failed is dealt with already.
func (s *scriptSystem) suspend(_ *interpreter, reason error) string {
	if s.failed {
		return ""
	}
	s.suspension = reason
	return "system " + names.Quote(s.title)
}

func (b *breakpoint) suspend(_ *interpreter, reason error) string {
	b.stopEvaluating(reason)
	return fmt.Sprintf("breakpoint %d (%s)", b.number, b.text)
}

func (w *watch) suspend(_ *interpreter, reason error) string {
	w.stopEvaluating(reason)
	return fmt.Sprintf("watch %d (%s)", w.number, w.text)
}

// suspend drops the record that o stands for.
func (o *observer) suspend(in *interpreter, _ error) string {
	in.records = slices.DeleteFunc(in.records, func(record *observer) bool { return record == o })
	return "record " + names.Quote(o.text)
}

// keptNotices is how many notices wait for a client that sends no request.
const keptNotices = 100

// noticeBoard holds the messages that every client must be told. interpreter.mu guards it.
type noticeBoard struct {
	// recent has the newest notices, and total counts all that were ever posted.
	recent []string
	total  int
}

// announce tells every attached client, and the game's log. The caller holds in.mu.
func (in *interpreter) announce(text string) {
	slog.Warn("ecsctl: " + text)
	in.notices.post(text)
}

// Announce implements [core.Announcer].
func (in *interpreter) Announce(text string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.notices.post(text)
}

func (board *noticeBoard) post(text string) {
	board.recent = append(board.recent[max(len(board.recent)-keptNotices+1, 0):], text)
	board.total++
}

// takeNotices returns the notices that the session has not yet been given.
func (s *Session) takeNotices() []string {
	s.interp.mu.Lock()
	defer s.interp.mu.Unlock()
	board := &s.interp.notices
	unseen := min(board.total-s.noticesTaken, len(board.recent))
	s.noticesTaken = board.total
	return slices.Clone(board.recent[len(board.recent)-unseen:])
}

// latestNotice returns the newest notice since the session opened, or "".
func (s *Session) latestNotice() string {
	s.interp.mu.Lock()
	defer s.interp.mu.Unlock()
	board := &s.interp.notices
	if board.total == s.noticesAtOpen {
		return ""
	}
	return board.recent[len(board.recent)-1]
}
