package link

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// Monitor follows a world's status, and tells each [Feed] when to read again.
//
// While the world keeps changing, the monitor sends frames, each of which is one request for the
// status and all the cheap feeds. Otherwise it only polls the status.
type Monitor struct {
	Conn *Conn
	Loop *ui.Loop
	// OnStatus is called when there is a new Status.
	OnStatus func()
	// OnError is called when a poll fails and the one before it did not.
	OnError func()
	// OnReconnect is called when a game that was disconnected is back.
	OnReconnect func()

	Status repl.Status
	// HasStatus is false until the first Status arrives.
	HasStatus bool
	// StatusErr is the error of the last poll. While it is set, Status and all feeds may be stale.
	StatusErr error

	// moment is the point in history that the feeds show, or nil for the present.
	moment *Moment

	refreshing bool      // Refresh was called, and its status has not arrived
	changing   bool      // the last two statuses had different versions
	observed   Freshness // set by Feed.Request, for Observe
	cancelPoll func()
	share      shareMeter

	epoch         uint64 // counts refreshes; a feed reads at most once for a key in each
	version       uint64 // the world's version when the epoch began
	forcedEpoch   uint64 // the last epoch that the user is waiting for
	forcedVersion uint64 // the world's version when that epoch began

	frame         frame         // the frame that is being assembled
	nextFrameJobs []*job        // the jobs that wait for the next frame that polls
	epochStart    time.Time     // when the epoch began
	frameHeld     time.Duration // how long the last frame was expected to hold the game
	inFlight      int           // the requests for feeds that are under way
	redrawing     bool          // the timer of keepRedrawing is set
}

// trigger says why a status was requested.
type trigger int

const (
	byPoll trigger = iota
	byFrame
	byRefresh
)

// Refresh reads the status, and then every feed, without waiting for the next poll. Call it after a
// command.
func (m *Monitor) Refresh() {
	if IsDisconnected(m.StatusErr) {
		return
	}
	ctx := m.newPollContext()
	src := m.source(true)
	m.refreshing = true
	m.frame.polls = false
	m.Loop.Send(func() tea.Msg {
		batch, err := src.fetch(ctx, nil, true)
		return m.handleReply(ctx, batch, err, byRefresh)
	})
}

// Invalidate makes every feed read again, even though the world has not changed.
func (m *Monitor) Invalidate() {
	m.startEpoch()
	m.forcedEpoch = m.epoch
	m.forcedVersion = m.version
}

func (m *Monitor) startEpoch() {
	m.epoch++
	m.version = m.Status.Version
	m.epochStart = m.Loop.Now()
}

// Epoch returns a counter that increases whenever the feeds must read again.
func (m *Monitor) Epoch() uint64 { return m.epoch }

// Refreshing reports whether Status is from before the last [Monitor.Refresh].
func (m *Monitor) Refreshing() bool { return m.refreshing }

// Share returns the recent share of a running game's time for which clients have held it. Not
// every game measures that.
func (m *Monitor) Share() (share float64, known bool) { return m.share.share() }

// Freshness says how up to date some feeds are.
type Freshness struct {
	// Pending is set if a feed has yet to answer, for its current key or for the last [Monitor.Refresh].
	Pending bool
	// Age is how long the oldest of the feeds has been out of date.
	Age time.Duration
	// MixedTicks is the most ticks over which a feed's data was read, or 0 if each is of one tick.
	MixedTicks int64
	// OtherTick is the tick that an expensive feed shows, if that is not the tick of the status. Otherwise it is 0.
	OtherTick int64
}

// Observe calls request, and returns the freshness of the feeds that it requests.
func (m *Monitor) Observe(request func()) Freshness {
	m.observed = Freshness{}
	request()
	m.observed.Pending = m.StatusErr == nil && (m.observed.Pending || m.refreshing)
	return m.observed
}

// newPollContext cancels the poll that is under way, and returns the context for the next.
func (m *Monitor) newPollContext() (ctx context.Context) {
	if m.cancelPoll != nil {
		m.cancelPoll()
	}
	ctx, m.cancelPoll = context.WithCancel(m.Loop.Ctx)
	return ctx
}

// scheduleFrame sets the timer for the next frame.
func (m *Monitor) scheduleFrame() {
	ctx := m.newPollContext()
	delay := m.frameInterval() - m.Loop.Now().Sub(m.epochStart)
	m.Loop.After(max(delay, 0), func() {
		if ctx.Err() == nil {
			m.startEpoch()
			m.frame.polls = true
		}
	})
}

// poll asks for the status at intervals until it changes, and redials a lost game. It sends no
// message until then, so an idle screen is not even redrawn.
func (m *Monitor) poll() {
	ctx := m.newPollContext()
	src := m.source(true)
	disconnected := IsDisconnected(m.StatusErr)
	version := m.version
	upToDate := m.StatusErr == nil && version == m.Status.Version

	// The callback runs on another goroutine. It returns nil to be called again.
	m.Loop.Send(m.Loop.Every(m.pollInterval(), func() tea.Msg {
		if ctx.Err() != nil {
			return ui.Then(func() {})
		}
		if disconnected && m.Conn.Redial(ctx) != nil {
			return nil
		}
		batch, err := src.fetch(ctx, nil, true)
		if upToDate && err == nil && batch.Status.Version == version {
			return nil
		}
		return m.handleReply(ctx, batch, err, byPoll)
	}))
}

func (m *Monitor) pollInterval() time.Duration {
	switch {
	case m.StatusErr != nil:
		return redialPoll
	case m.Status.Paused:
		return pausedPoll
	}
	return max(m.frameInterval(), largeWorldInterval)
}

// handleReply returns the message that applies the outcome of a status request, and then arranges
// for the next one.
func (m *Monitor) handleReply(ctx context.Context, batch repl.Batch, err error, by trigger) ui.Then {
	return func() {
		if ctx.Err() != nil {
			return
		}
		previousErr := m.StatusErr
		m.refreshing = false
		m.StatusErr = err
		switch {
		case err != nil && previousErr == nil:
			m.OnError()
		case IsDisconnected(previousErr) && !IsDisconnected(err):
			m.OnReconnect()
		}
		if previousErr != nil {
			by = byRefresh
		}
		if err == nil {
			m.applyStatus(batch, by)
		}

		if m.sendsFrames() {
			m.scheduleFrame()
		} else {
			m.poll()
		}
	}
}

// applyStatus stores a status, and starts a new epoch if the feeds have not seen that status.
func (m *Monitor) applyStatus(batch repl.Batch, by trigger) {
	status := batch.Status
	justPaused := status.Paused && !m.Status.Paused
	rewound := status.Rewinds != m.Status.Rewinds // The past that the feeds show may have been replaced.
	m.changing = status.Version != m.Status.Version
	m.Status = status
	m.HasStatus = true
	if status.Paused {
		m.share.reset()
	} else {
		m.share.add(m.Loop.Now(), batch.TotalHeld)
	}

	switch {
	case by == byRefresh || justPaused || rewound:
		m.Invalidate()
	case by == byPoll && status.Version != m.version:
		m.startEpoch()
	}
	m.OnStatus()
}
