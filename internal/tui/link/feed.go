package link

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/repl"
)

// Feed caches the result of a read from the world, and repeats the read when the world changes.
//
// The first read for a key is sent at once. If it proves cheap, later reads join the monitor's
// frames. An expensive feed reads by itself, at its own pace, so that no other feed waits for it.
type Feed[V any] struct {
	// LowPriority makes the feed read by itself, and seldom, while the world runs.
	LowPriority bool
	// Supplementary marks a feed that only refreshes what the screen shows already. No key waits for it,
	// and even its first read for a key waits for a frame, so that it shows the same tick as the rest.
	Supplementary bool
	// Timeless makes the feed read the present, even while the monitor shows the past.
	Timeless bool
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

	// running is the read that is under way, or nil. The reply to any other read is dropped.
	running *job
	// cancel cancels the running read. It is nil if that read is part of a frame.
	cancel func()
	// restingAfter is the read after which the feed is waiting for its next turn, or nil.
	restingAfter *job

	commands  []repl.Read // of the latest read
	last      measurement // of the latest read
	cost      cost        // of recent reads
	expensive bool
	// outdatedAt is when Value was first known to be out of date. It is zero while Value is current.
	outdatedAt time.Time
}

// Request keeps f up to date with the data that key stands for, and calls read only if Value is out
// of date. The key must not be empty. A read for another key is cancelled, and its reply is dropped.
//
// read runs on another goroutine, so it must not touch the Bubble Tea model. It may be called several
// times for one Value, and must send the same commands whenever it gets the same replies.
func (f *Feed[V]) Request(m *Monitor, key string, read func(context.Context, repl.Conn) (V, error)) {
	if !f.Supplementary && (f.answeredKey != key || f.answeredEpoch < m.forcedEpoch) {
		m.observed.Pending = true
	}
	if f.outdatedAt.IsZero() && (f.answeredKey != key || f.isOutdated(m)) {
		f.outdatedAt = m.Loop.Now()
	}
	if f.Key != "" {
		m.observed.Age = max(m.observed.Age, f.age(m.Loop.Now()))
		m.observed.MixedTicks = max(m.observed.MixedTicks, f.last.mixedTicks)
	}
	if f.showsOtherTick(m) {
		m.observed.OtherTick = f.last.tick
	}
	if f.needsRead(m, key) {
		f.startRead(m, key, read)
	}
}

// age returns how long Value has been out of date. It may have been old already when it arrived.
func (f *Feed[V]) age(now time.Time) time.Duration {
	if f.outdatedAt.IsZero() {
		return f.last.age
	}
	return max(f.last.age, now.Sub(f.outdatedAt))
}

// showsOtherTick reports whether f reads the present world by itself, and at another tick than the status.
func (f *Feed[V]) showsOtherTick(m *Monitor) bool {
	readsPresent := f.Key != "" && !f.last.mirrored && m.moment == nil
	return f.expensive && readsPresent && f.last.tick != m.Status.Tick
}

// isOutdated reports whether the world has changed since the data of the latest read.
func (f *Feed[V]) isOutdated(m *Monitor) bool {
	if m.moment != nil && !f.Timeless {
		return f.answeredEpoch < m.forcedEpoch // Only a rewind changes the past, and that forces an epoch.
	}
	return f.answeredEpoch != m.epoch || (f.last.mirrored && f.last.version < m.version)
}

func (f *Feed[V]) needsRead(m *Monitor, key string) bool {
	switch {
	case !m.HasStatus || m.StatusErr != nil:
		return false
	case f.Supplementary && m.sendsFrames() && !m.frame.polls:
		return false
	case key != f.requestedKey:
		return true
	case f.running != nil || !f.isOutdated(m):
		return false
	}
	return f.restingAfter == nil || f.answeredEpoch < m.forcedEpoch
}

func (f *Feed[V]) startRead(m *Monitor, key string, read func(context.Context, repl.Conn) (V, error)) {
	if f.cancel != nil {
		f.cancel()
	}
	repeated := key == f.requestedKey
	f.requestedKey = key
	f.requestedEpoch = m.epoch
	f.restingAfter = nil
	f.cancel = nil

	// A user is waiting for a new key, or for the effect of a command. Any copy that was made since
	// that command will do. Otherwise, the point of the read is to get a newer copy.
	j := &job{
		replies:    map[string]fetchedReply{},
		minVersion: m.forcedVersion,
		urgent:     !repeated || f.answeredEpoch < m.forcedEpoch,
	}
	if !j.urgent {
		j.minVersion = max(j.minVersion, f.last.version+1)
	}
	if !f.Timeless {
		j.moment = m.moment
	}
	var value V
	j.read = func(ctx context.Context, conn repl.Conn) (err error) {
		value, err = read(ctx, conn)
		return err
	}
	start := m.Loop.Now()
	j.done = func() {
		if f.running != j {
			return
		}
		// A job that has waited for a mirror reads its live values again, at the tick of the other panes.
		ranAlone := f.cancel != nil
		if ranAlone && !j.urgent && m.sendsFrames() && j.dropLiveReplies() {
			f.cancel = nil
			m.nextFrameJobs = append(m.nextFrameJobs, j)
			return
		}
		f.measure(m, j, repeated)
		f.rest(m, j, start)
		f.finishRead(m, value, j.err)
	}

	f.running = j
	if (repeated || f.Supplementary) && !f.readsAlone(m) {
		j.expected = f.commands
		m.addToFrame(j, f.cost)
	} else {
		f.cancel = m.sendAlone(j)
	}
}

func (f *Feed[V]) readsAlone(m *Monitor) bool {
	return f.expensive || (f.LowPriority && !m.Status.Paused)
}

// measure updates the feed's cost from a read that has finished.
func (f *Feed[V]) measure(m *Monitor, j *job, repeated bool) {
	previous := f.last
	f.commands = j.used
	f.last = j.measure()
	f.cost = f.last.cost
	if repeated {
		f.cost = f.cost.lesser(previous.cost)
	}
	needsSlowCopy := f.last.mirrored && m.Status.Entities >= LargeWorld
	f.expensive = needsSlowCopy || !f.cost.isCheap()
}

// rest makes a feed that reads by itself wait for long enough to keep to its share of the game's time.
func (f *Feed[V]) rest(m *Monitor, j *job, start time.Time) {
	if !f.readsAlone(m) {
		return
	}
	interval := intervalFor(f.cost.held, expensiveShare)
	if f.LowPriority {
		interval = max(intervalFor(f.cost.held, lowPriorityShare), lowPriorityInterval)
	}
	// A game that reports no held time must still have most of its time left for other feeds.
	if f.last.mirrored || f.LowPriority {
		interval = max(interval, intervalFor(f.cost.took, workShare))
	}

	delay := interval - m.Loop.Now().Sub(start)
	if delay <= 0 {
		return
	}
	f.restingAfter = j
	m.Loop.After(delay, func() {
		if f.restingAfter == j {
			f.restingAfter = nil
		}
	})
}

func (f *Feed[V]) finishRead(m *Monitor, v V, err error) {
	f.answeredKey = f.requestedKey
	f.answeredEpoch = f.requestedEpoch
	f.running = nil
	f.cancel = nil
	if IsDisconnected(err) {
		return // the monitor's next poll reports the disconnection
	}
	f.outdatedAt = time.Time{}
	if f.isOutdated(m) {
		f.outdatedAt = f.last.asOf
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

// Expensive reports whether the feed costs too much to be read in every frame.
func (f *Feed[V]) Expensive() bool { return f.expensive }

// LoadingNewKey reports whether a read is under way for a key other than that of Value.
func (f *Feed[V]) LoadingNewKey() bool { return f.running != nil && f.Key != f.requestedKey }

// Done reports whether a read for the latest key has finished, with a Value or an Err.
func (f *Feed[V]) Done() bool { return f.requestedKey != "" && f.answeredKey == f.requestedKey }
