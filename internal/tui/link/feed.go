package link

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// Feed caches the result of a read from the world, and repeats the read when the world changes.
type Feed[V any] struct {
	// LowPriority makes the feed leave most of an external game's polling budget to other feeds.
	LowPriority bool
	// OnUpdate, if set, is called after each new Value, with the Value and Key that it replaced.
	OnUpdate func(previous V, previousKey string)

	// Value is the result of the latest read that succeeded.
	Value V
	// Key is the key that Value was read for. It is empty until the first Value arrives.
	Key string
	// Err is the error of the latest read.
	Err error

	requestedKey   string // of the latest read that was started
	requestedEpoch uint64
	answeredKey    string // of the latest read that finished
	answeredEpoch  uint64

	serial    int       // counts reads, so that the reply to a superseded one can be dropped
	notBefore time.Time // when a low-priority feed may next read the same key
	cancel    func()    // set while a read is under way
}

// Request keeps f up to date with the data that key stands for, and calls read only if Value is out
// of date. The key must not be empty. A read for another key is cancelled, and its reply is
// dropped. read runs on another goroutine, so it must not touch the Bubble Tea model.
func (f *Feed[V]) Request(m *Monitor, key string, read func(context.Context, repl.Conn) (V, error)) {
	if f.answeredKey != key || f.answeredEpoch < m.forcedEpoch {
		m.feedPending = true
	}
	if f.needsRead(m, key) {
		f.startRead(m, key, read)
	}
}

func (f *Feed[V]) needsRead(m *Monitor, key string) bool {
	switch {
	case !m.HasStatus || m.StatusErr != nil:
		return false
	case key != f.requestedKey:
		return true
	case f.cancel != nil || f.requestedEpoch == m.epoch:
		return false
	}
	forced := f.answeredEpoch < m.forcedEpoch
	return forced || !m.Loop.Now().Before(f.notBefore)
}

func (f *Feed[V]) startRead(m *Monitor, key string, read func(context.Context, repl.Conn) (V, error)) {
	if f.cancel != nil {
		f.cancel()
	}
	f.serial++
	serial := f.serial
	repeated := key == f.requestedKey
	f.requestedKey = key
	f.requestedEpoch = m.epoch

	var took time.Duration
	timedRead := func(ctx context.Context) (V, error) {
		start := m.Loop.Now()
		v, err := read(ctx, m.Conn)
		took = m.Loop.Now().Sub(start)
		return v, err
	}
	f.cancel = ui.Go(m.Loop, timedRead, func(v V, err error) {
		if serial == f.serial {
			f.throttle(m, took, repeated)
			f.finishRead(v, err)
		}
	})
}

// throttle delays later reads in proportion to the time that a read took. An external game limits
// background reads itself, so there only a low-priority feed waits.
func (f *Feed[V]) throttle(m *Monitor, took time.Duration, repeated bool) {
	external := m.Status.Foreign
	if repeated && !external {
		m.cooldown = min(m.cooldown+cooldownFactor*took, maxCooldown)
	}
	if f.LowPriority && external {
		f.notBefore = m.Loop.Now().Add(min(lowPriorityFactor*took, maxCooldown))
	}
}

func (f *Feed[V]) finishRead(v V, err error) {
	f.answeredKey = f.requestedKey
	f.answeredEpoch = f.requestedEpoch
	f.cancel = nil
	if IsDisconnected(err) {
		return // the monitor's next poll reports the disconnection
	}
	f.Err = err
	if err != nil {
		return
	}

	previous, previousKey := f.Value, f.Key
	f.Value = v
	f.Key = f.answeredKey
	if f.OnUpdate != nil {
		f.OnUpdate(previous, previousKey)
	}
}

// LoadingNewKey reports whether a read is under way for a key other than that of Value.
func (f *Feed[V]) LoadingNewKey() bool { return f.cancel != nil && f.Key != f.requestedKey }

// Done reports whether the latest read has finished, with a Value or an Err.
func (f *Feed[V]) Done() bool { return f.requestedKey != "" && f.cancel == nil }
