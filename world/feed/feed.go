// Package feed reports a world's changes as they are committed, one JSON object
// each, for a log or a message queue. It is what ecsctl tail prints.
//
//	f, err := feed.Follow(ctx, w, nil)
//	defer f.Close()
//	for {
//		event, err := f.Next(ctx)
//		...
//	}
//
// [Replay] applies the events to a copy of the world that they began from, and
// gives the same world. docs/feed.md describes an event.
package feed

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/world"
)

// ErrFellBehind ends a feed whose reader let 64 MiB of changes pile up.
var ErrFellBehind = errors.New("the reader fell behind, and later changes were dropped")

const (
	backlogLimit = 64 << 20
	// clockPeriod is the least time between events that only move the clock.
	clockPeriod = time.Second
)

// Feed is one reader's place in a world's changes. The world never waits for it.
type Feed struct {
	world       *core.World
	ids         backend.IDs
	unsubscribe func()
	wake        chan struct{}

	mu           sync.Mutex
	backlog      []*journal.Entry
	backlogBytes int
	endErr       error

	// What the reader was last told, and when.
	lastMeta    journal.Meta
	lastEventAt time.Time
}

// Follow starts a feed. If start is not nil, the world that the feed begins
// from is written to it, as a world file. ctx bounds only the starting.
func Follow(ctx context.Context, w *world.World, start io.Writer) (*Feed, error) {
	f := &Feed{world: (*core.World)(w), wake: make(chan struct{}, 1)}
	var text bytes.Buffer // start may be slow, and must not hold up the game
	err := f.world.Do(ctx, func() error {
		err := f.world.View(ctx, func(tx *journal.Tx) error {
			f.ids, f.lastMeta = backend.Portable(tx.IDs()), tx.Meta
			return nil
		})
		if err == nil && start != nil {
			err = worldfile.Save(ctx, f.world, &text)
		}
		if err == nil {
			f.unsubscribe = f.world.Subscribe(f.push)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if start != nil {
		if _, err := text.WriteTo(start); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

func isClockOnly(e *journal.Entry) bool { return len(e.Records) == 0 && e.Cause == journal.ByTick }

func (f *Feed) push(e *journal.Entry) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.signal()
	if last := len(f.backlog) - 1; last >= 0 && isClockOnly(f.backlog[last]) {
		f.backlogBytes -= f.backlog[last].Bytes() // e carries a later clock
		f.backlog = f.backlog[:last]
	}
	if f.backlogBytes > backlogLimit {
		f.endErr = ErrFellBehind
		return false
	}
	f.backlog, f.backlogBytes = append(f.backlog, e), f.backlogBytes+e.Bytes()
	return true
}

func (f *Feed) signal() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Next waits for the next event and returns it, with no newline. It is for one
// goroutine. Once all events before the end are read, it returns [ErrFellBehind]
// or, after [Feed.Close], io.EOF.
func (f *Feed) Next(ctx context.Context) ([]byte, error) {
	for {
		e, later, err := f.pop()
		if err != nil {
			return nil, err
		}
		if e != nil {
			event, err := encodeEvent(f.ids, &f.lastMeta, e)
			f.lastMeta, f.lastEventAt = e.After, time.Now()
			return event, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-f.wake:
		case <-later:
		}
	}
}

// pop returns the next entry. If that must wait, later fires when it is time.
func (f *Feed) pop() (e *journal.Entry, later <-chan time.Time, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.backlog) == 0 {
		return nil, nil, f.endErr
	}
	e = f.backlog[0]
	if wait := clockPeriod - time.Since(f.lastEventAt); isClockOnly(e) && f.endErr == nil && wait > 0 {
		return nil, time.After(wait), nil
	}
	f.backlog[0] = nil
	f.backlog, f.backlogBytes = f.backlog[1:], f.backlogBytes-e.Bytes()
	return e, nil, nil
}

// Close ends the feed. Next still returns the events that came before.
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
