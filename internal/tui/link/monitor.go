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
	// restFactor is how much longer than the last refresh took a running game is left alone.
	restFactor  = 30
	longestRest = 10 * time.Second
	minorFactor = 5 // likewise, for a [Feed.Minor]
)

// Monitor follows a world's status, and tells each [Feed] when to read again.
type Monitor struct {
	Conn *Conn
	Loop *ui.Loop
	// Changed is called when there is a new Status.
	Changed func()
	// Failed is called when Trouble starts, and Rejoined when a lost game is back.
	Failed, Rejoined func()

	Status repl.Status
	// HasStatus is whether Status has arrived yet.
	HasStatus bool
	// StatusErr is why Status, and all that was read, may be stale.
	StatusErr error

	refreshing, lagging bool

	epoch   uint64 // counts refreshes
	forced  uint64 // the epoch of the last that was asked for
	version uint64 // of the world at the last refresh
	rest    time.Duration
	stop    func() // ends the poll
}

// Refresh reads everything again at once, as after a command.
func (m *Monitor) Refresh() {
	if IsDisconnected(m.StatusErr) {
		return
	}
	ctx := m.supersede()
	m.refreshing = true
	m.Loop.Send(func() tea.Msg {
		status, err := m.Conn.Status(ctx)
		return m.reply(ctx, status, err, true)
	})
}

// Invalidate makes every feed read again, though the world is the same.
func (m *Monitor) Invalidate() {
	m.epoch++
	m.forced = m.epoch
}

// Epoch differs whenever the feeds are to read again.
func (m *Monitor) Epoch() uint64 { return m.epoch }

// Refreshing reports whether Status is from before the last [Monitor.Refresh].
func (m *Monitor) Refreshing() bool { return m.refreshing }

// Lags calls want, and reports whether a feed that it wants is yet to answer for its key, or for the last Refresh.
func (m *Monitor) Lags(want func()) bool {
	m.lagging = false
	want()
	return m.StatusErr == nil && (m.lagging || m.refreshing)
}

// supersede ends the poll that is under way, and returns the context of the next.
func (m *Monitor) supersede() (ctx context.Context) {
	if m.stop != nil {
		m.stop()
	}
	ctx, m.stop = context.WithCancel(m.Loop.Ctx)
	return ctx
}

// poll waits for news. Until there is some it sends no message, so an idle screen is not even redrawn.
func (m *Monitor) poll() {
	ctx, lost := m.supersede(), IsDisconnected(m.StatusErr)
	current, version := m.StatusErr == nil && m.version == m.Status.Version, m.version
	m.Loop.Send(m.Loop.Every(m.interval(), func() tea.Msg {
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
		return m.reply(ctx, status, err, false)
	}))
}

func (m *Monitor) reply(ctx context.Context, status repl.Status, err error, force bool) ui.Then {
	return func() {
		if ctx.Err() != nil {
			return
		}
		was := m.StatusErr
		m.refreshing = false
		m.StatusErr = err
		switch {
		case err != nil && was == nil:
			m.Failed()
		case IsDisconnected(was) && !IsDisconnected(err):
			m.Rejoined()
		}
		if err == nil {
			m.take(status, force || was != nil)
		}
		m.poll()
	}
}

func (m *Monitor) take(status repl.Status, force bool) {
	was := m.Status
	m.Status, m.HasStatus, m.rest = status, true, max(m.rest-m.interval(), 0)
	if force || (status.Version != m.version && (m.rest == 0 || (status.Paused && !was.Paused))) {
		m.epoch, m.version, m.rest = m.epoch+1, status.Version, 0
	}
	if force {
		m.forced = m.epoch
	}
	m.Changed()
}

func (m *Monitor) interval() time.Duration {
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
	// Minor has it leave most of the time that a game allows for polling to the other feeds.
	Minor bool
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
	m.lagging = m.lagging || f.answered != key || f.answeredIn < m.forced
	if !m.HasStatus || m.StatusErr != nil || (key == f.wanted && (f.cancel != nil || f.epoch == m.epoch)) {
		return
	}
	if key == f.wanted && f.answeredIn >= m.forced && m.Loop.Now().Before(f.due) {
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
			m.rest = min(m.rest+restFactor*took, longestRest)
		}
		if f.Minor && m.Status.Foreign {
			f.due = m.Loop.Now().Add(min(minorFactor*took, longestRest))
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

// Behind reports whether Value is for another key than the one being read.
func (f *Feed[V]) Behind() bool { return f.cancel != nil && f.Key != f.wanted }

// Settled reports whether the latest read has come back, with a Value or an Err.
func (f *Feed[V]) Settled() bool { return f.wanted != "" && f.cancel == nil }
