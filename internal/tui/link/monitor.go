package link

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

const (
	runningPoll = 100 * time.Millisecond
	pausedPoll  = 250 * time.Millisecond
	redialPoll  = 500 * time.Millisecond
	// cooldownFactor is how much longer than the last refresh took a running game is left alone.
	cooldownFactor    = 30
	maxCooldown       = 10 * time.Second
	lowPriorityFactor = 5 // likewise, for a [Feed.Minor]
)

// Monitor follows a world's status, and tells each [Feed] when to read again.
type Monitor struct {
	Conn *Conn
	Loop *ui.Loop
	// OnStatus is called when there is a new Status.
	OnStatus func()
	// OnError is called when Trouble starts, and Rejoined when a lost game is back.
	OnError, OnReconnect func()

	Status repl.Status
	// HasStatus is whether Status has arrived yet.
	HasStatus bool
	// StatusErr is why Status, and all that was read, may be stale.
	StatusErr error

	refreshing, feedPending bool

	epoch       uint64 // counts refreshes
	forcedEpoch uint64 // the epoch of the last that was asked for
	version     uint64 // of the world at the last refresh
	cooldown    time.Duration
	cancelPoll  func() // ends the poll
}

// Refresh reads everything again at once, as after a command.
func (m *Monitor) Refresh() {
	if IsDisconnected(m.StatusErr) {
		return
	}
	ctx := m.newPollContext()
	m.refreshing = true
	m.Loop.Send(func() tea.Msg {
		status, err := m.Conn.Status(ctx)
		return m.handleReply(ctx, status, err, true)
	})
}

// Invalidate makes every feed read again, though the world is the same.
func (m *Monitor) Invalidate() {
	m.epoch++
	m.forcedEpoch = m.epoch
}

// Epoch differs whenever the feeds are to read again.
func (m *Monitor) Epoch() uint64 { return m.epoch }

// Refreshing reports whether Status is from before the last [Monitor.Refresh].
func (m *Monitor) Refreshing() bool { return m.refreshing }

// AnyPending calls want, and reports whether a feed that it wants is yet to answer for its key, or for the last Refresh.
func (m *Monitor) AnyPending(want func()) bool {
	m.feedPending = false
	want()
	return m.StatusErr == nil && (m.feedPending || m.refreshing)
}

// newPollContext ends the poll that is under way, and returns the context of the next.
func (m *Monitor) newPollContext() (ctx context.Context) {
	if m.cancelPoll != nil {
		m.cancelPoll()
	}
	ctx, m.cancelPoll = context.WithCancel(m.Loop.Ctx)
	return ctx
}

// poll waits for news. Until there is some it sends no message, so an idle screen is not even redrawn.
func (m *Monitor) poll() {
	ctx, lost := m.newPollContext(), IsDisconnected(m.StatusErr)
	current, version := m.StatusErr == nil && m.version == m.Status.Version, m.version
	m.Loop.Send(m.Loop.Every(m.pollInterval(), func() tea.Msg {
		if ctx.Err() != nil {
			return ui.Then(func() {})
		}
		if lost && m.Conn.Redial(ctx) != nil {
			return nil
		}
		status, err := m.Conn.Status(ctx)
		if current && err == nil && status.Version == version {
			return nil
		}
		return m.handleReply(ctx, status, err, false)
	}))
}

func (m *Monitor) handleReply(ctx context.Context, status repl.Status, err error, force bool) ui.Then {
	return func() {
		if ctx.Err() != nil {
			return
		}
		was := m.StatusErr
		m.refreshing = false
		m.StatusErr = err
		switch {
		case err != nil && was == nil:
			m.OnError()
		case IsDisconnected(was) && !IsDisconnected(err):
			m.OnReconnect()
		}
		if err == nil {
			m.applyStatus(status, force || was != nil)
		}
		m.poll()
	}
}

func (m *Monitor) applyStatus(status repl.Status, force bool) {
	was := m.Status
	m.Status, m.HasStatus, m.cooldown = status, true, max(m.cooldown-m.pollInterval(), 0)
	if force || (status.Version != m.version && (m.cooldown == 0 || (status.Paused && !was.Paused))) {
		m.epoch, m.version, m.cooldown = m.epoch+1, status.Version, 0
	}
	if force {
		m.forcedEpoch = m.epoch
	}
	m.OnStatus()
}

func (m *Monitor) pollInterval() time.Duration {
	switch {
	case m.StatusErr != nil:
		return redialPoll
	case m.Status.Paused:
		return pausedPoll
	}
	return runningPoll
}

// Feed is something read from the world, and read again when the world changes.
type Feed[V any] struct {
	// LowPriority has it leave most of the time that a game allows for polling to the other feeds.
	LowPriority bool
	// Value is the latest that was read without an error, and Key what was asked for.
	Value V
	Key   string
	// Err is why the latest read failed, if it did.
	Err error
	// OnUpdate, if set, is called after each new Value.
	OnUpdate func(was V, wasKey string)

	wanted, answered  string
	epoch, answeredIn uint64
	serial            int
	due               time.Time
	cancel            func() // set while a read is under way
}

// Request keeps f up to date with what key, which is not empty, stands for. A read
// for another key is cancelled, and its reply dropped. read runs on another
// goroutine, so it must not look at the model.
func (f *Feed[V]) Request(m *Monitor, key string, read func(context.Context, repl.Conn) (V, error)) {
	m.feedPending = m.feedPending || f.answered != key || f.answeredIn < m.forcedEpoch
	if !m.HasStatus || m.StatusErr != nil || (key == f.wanted && (f.cancel != nil || f.epoch == m.epoch)) {
		return
	}
	if key == f.wanted && f.answeredIn >= m.forcedEpoch && m.Loop.Now().Before(f.due) {
		return
	}
	if f.cancel != nil {
		f.cancel()
	}
	f.serial++
	serial, polled := f.serial, key == f.wanted
	f.wanted, f.epoch = key, m.epoch
	var took time.Duration
	f.cancel = ui.Go(m.Loop, func(ctx context.Context) (V, error) {
		defer func(start time.Time) { took = m.Loop.Now().Sub(start) }(m.Loop.Now())
		return read(ctx, m.Conn)
	}, func(v V, err error) {
		if serial != f.serial {
			return
		}
		f.answered, f.answeredIn = key, f.epoch
		f.cancel = nil
		if polled && !m.Status.Foreign {
			m.cooldown = min(m.cooldown+cooldownFactor*took, maxCooldown)
		}
		if f.LowPriority && m.Status.Foreign {
			f.due = m.Loop.Now().Add(min(lowPriorityFactor*took, maxCooldown))
		}
		if IsDisconnected(err) {
			return // the next poll finds out too
		}
		f.Err = err
		if err != nil {
			return
		}
		was, wasKey := f.Value, f.Key
		f.Value, f.Key = v, key
		if f.OnUpdate != nil {
			f.OnUpdate(was, wasKey)
		}
	})
}

// LoadingNewKey reports whether Value is for another key than the one being read.
func (f *Feed[V]) LoadingNewKey() bool { return f.cancel != nil && f.Key != f.wanted }

// Done reports whether the latest read has come back, with a Value or an Err.
func (f *Feed[V]) Done() bool { return f.wanted != "" && f.cancel == nil }
