package link

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// The intervals between polls of the status.
const (
	runningPoll = 100 * time.Millisecond
	pausedPoll  = 250 * time.Millisecond
	redialPoll  = 500 * time.Millisecond
)

// The throttle that keeps refreshes from slowing a running game.
const (
	// cooldownFactor times the duration of a refresh is how long the next refresh must wait.
	cooldownFactor = 30
	// lowPriorityFactor times the duration of a low-priority read is how long that feed waits.
	lowPriorityFactor = 5
	// maxCooldown caps both waits.
	maxCooldown = 10 * time.Second
)

// Monitor polls a world's status, and tells each [Feed] when to read again.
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

	refreshing  bool // Refresh was called, and its status has not arrived
	feedPending bool // set by Feed.Request, for AnyPending

	epoch       uint64        // counts refreshes; a feed reads at most once for a key in each
	forcedEpoch uint64        // the last epoch that was forced, rather than started by a poll
	version     uint64        // the world's version at the last refresh
	cooldown    time.Duration // the time left before a poll may start a refresh
	cancelPoll  func()
}

// Refresh reads the status, and then every feed, without waiting for the next poll. Call it after a
// command.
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

// Invalidate makes every feed read again, even though the world has not changed.
func (m *Monitor) Invalidate() {
	m.epoch++
	m.forcedEpoch = m.epoch
}

// Epoch returns a counter that increases whenever the feeds must read again.
func (m *Monitor) Epoch() uint64 { return m.epoch }

// Refreshing reports whether Status is from before the last [Monitor.Refresh].
func (m *Monitor) Refreshing() bool { return m.refreshing }

// AnyPending calls request, and reports whether any feed that it requests has yet to answer, either
// for its current key or for the last [Monitor.Refresh].
func (m *Monitor) AnyPending(request func()) bool {
	m.feedPending = false
	request()
	return m.StatusErr == nil && (m.feedPending || m.refreshing)
}

// newPollContext cancels the poll that is under way, and returns the context for the next.
func (m *Monitor) newPollContext() (ctx context.Context) {
	if m.cancelPoll != nil {
		m.cancelPoll()
	}
	ctx, m.cancelPoll = context.WithCancel(m.Loop.Ctx)
	return ctx
}

// poll asks for the status at intervals until it changes, and redials a lost game. It sends no
// message until then, so an idle screen is not even redrawn.
func (m *Monitor) poll() {
	ctx := m.newPollContext()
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
		status, err := m.Conn.Status(ctx)
		if upToDate && err == nil && status.Version == version {
			return nil
		}
		return m.handleReply(ctx, status, err, false)
	}))
}

// handleReply returns the message that applies the outcome of a status request, and then starts the
// next poll.
func (m *Monitor) handleReply(ctx context.Context, status repl.Status, err error, force bool) ui.Then {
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
		if err == nil {
			m.applyStatus(status, force || previousErr != nil)
		}
		m.poll()
	}
}

// applyStatus stores a status. It starts a new epoch if force is set, or if the world has changed
// and the cooldown is over. A pause ends the cooldown early.
func (m *Monitor) applyStatus(status repl.Status, force bool) {
	justPaused := status.Paused && !m.Status.Paused
	// The interval that has just passed is the one for the previous status.
	m.cooldown = max(m.cooldown-m.pollInterval(), 0)
	m.Status = status
	m.HasStatus = true

	changed := status.Version != m.version
	mayRefresh := m.cooldown == 0 || justPaused
	if force || (changed && mayRefresh) {
		m.epoch++
		m.version = status.Version
		m.cooldown = 0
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
