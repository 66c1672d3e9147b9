// Package feed reports each committed change to a world as a JSON event, for a log or a message
// queue. The command ecsctl tail prints these events.
//
//	f, err := feed.Follow(ctx, w, nil)
//	defer f.Close()
//	for {
//		event, err := f.Next(ctx)
//		...
//	}
//
// [Replay] applies the events to a copy of the starting world, and so keeps that copy equal to the
// original. docs/feed.md describes the format of an event.
package feed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/world"
)

// ErrFellBehind ends a feed whose reader let too many changes pile up. The limit is a quarter of the
// game's memory budget, which comes to 64 MiB by default.
var ErrFellBehind = errors.New("the reader fell behind, and later changes were dropped")

// clockPeriod is the minimum time between events that only advance the clock.
const clockPeriod = time.Second

// Feed is one reader's subscription to a world's changes. It queues unread changes, so the world
// never waits for the reader.
type Feed struct {
	world       *core.World
	detailed    bool // set if the feed is for a recording, which needs every system run
	unsubscribe func()
	wake        chan struct{} // tells Next that backlog or endErr may have changed

	// mu guards the three fields below it.
	mu           sync.Mutex
	backlog      []*journal.Entry
	backlogBytes int
	endErr       error // what Next returns after the backlog; nil while the feed is open

	// These fields describe the last event that Next returned. After Follow, only Next uses them.
	encoder     event.Encoder
	lastEventAt time.Time
}

// Follow starts a feed. If start is not nil, Follow writes the starting world to it as a world file.
// The context applies only to this call; use [Feed.Close] to end the feed.
func Follow(ctx context.Context, w *world.World, start io.Writer) (*Feed, error) {
	f := &Feed{world: (*core.World)(w), detailed: event.WantsDetail(ctx), wake: make(chan struct{}, 1)}
	if start != nil {
		release, err := f.world.ReserveCopy(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}

	var snapshot *worldfile.Copy // Encoding under the lock would stall the game.
	err := f.world.Do(ctx, func() error {
		err := f.world.View(ctx, func(tx *journal.Tx) error {
			f.encoder = event.Encoder{IDs: backend.Portable(tx.IDs()), Previous: tx.Meta, Detailed: f.detailed}
			return nil
		})
		if err != nil {
			return err
		}
		if start != nil {
			snapshot, err = worldfile.TakeCopy(ctx, f.world)
			if err != nil {
				return err
			}
		}
		f.unsubscribe = f.world.Subscribe(f.push)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if start != nil {
		if err := snapshot.Encode(ctx, start); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

// isSkippable reports whether a later entry may stand in for e, which then only moves the clock.
func (f *Feed) isSkippable(e *journal.Entry) bool { return !f.detailed && event.IsClockOnly(e) }

// push queues a committed entry. It returns false to end the subscription.
func (f *Feed) push(e *journal.Entry) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.signal()
	if last := len(f.backlog) - 1; last >= 0 && f.isSkippable(f.backlog[last]) {
		f.backlogBytes -= f.backlog[last].Bytes() // The new entry has a later clock, so it replaces this one.
		f.backlog = f.backlog[:last]
	}
	if f.backlogBytes > f.backlogLimit() {
		f.endErr = ErrFellBehind
		return false
	}
	f.backlog = append(f.backlog, e)
	f.backlogBytes += e.Bytes()
	return true
}

// backlogLimit returns the number of bytes of unread changes above which the feed ends.
func (f *Feed) backlogLimit() int {
	return cmp.Or(f.world.Limits().PerBuffer(), budget.Limits{Memory: budget.DefaultMemory}.PerBuffer())
}

// signal wakes Next, without blocking.
func (f *Feed) signal() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Next waits for the next event, and returns it without a trailing newline. Only one goroutine may
// call Next. When the feed has ended and every queued event is read, Next returns [ErrFellBehind]
// or, after [Feed.Close], io.EOF.
func (f *Feed) Next(ctx context.Context) ([]byte, error) {
	var text bytes.Buffer
	if err := f.WriteNext(ctx, &text); err != nil {
		return nil, err
	}
	return text.Bytes()[:text.Len()-1], nil
}

// WriteNext is like [Feed.Next], but writes the event and a newline to out. It writes a large event
// in pieces, and so never holds all its text.
func (f *Feed) WriteNext(ctx context.Context, out io.Writer) error {
	for {
		e, retry, err := f.pop()
		if err != nil {
			return err
		}
		if e != nil {
			err := f.encoder.Encode(out, e)
			f.lastEventAt = time.Now()
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-f.wake:
		case <-retry:
		}
	}
}

// pop removes and returns the oldest entry, or nil if none is ready. If that entry is a clock update
// that is not due yet, the channel retry fires when it is.
func (f *Feed) pop() (e *journal.Entry, retry <-chan time.Time, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.backlog) == 0 {
		return nil, nil, f.endErr
	}
	e = f.backlog[0]
	if wait := clockPeriod - time.Since(f.lastEventAt); f.isSkippable(e) && f.endErr == nil && wait > 0 {
		return nil, time.After(wait), nil
	}
	f.backlog[0] = nil
	f.backlog = f.backlog[1:]
	f.backlogBytes -= e.Bytes()
	return e, nil, nil
}

// Close ends the feed. Next still returns the events that are already queued.
func (f *Feed) Close() error {
	f.world.LockState()
	f.unsubscribe()
	f.world.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.endErr == nil {
		f.endErr = io.EOF
	}
	f.signal()
	return nil
}
