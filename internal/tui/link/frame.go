package link

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// redrawInterval is how often the screen is redrawn while it waits for a read, so that the ages of
// the panes count up.
const redrawInterval = 250 * time.Millisecond

// frame collects the reads of all the cheap feeds. They are sent as one batch, and so show one tick.
type frame struct {
	jobs []*job
	// held is how long the jobs are expected to hold the game.
	held time.Duration
	// polls is set if the frame takes the place of a poll of the status.
	polls bool
}

func (m *Monitor) addToFrame(j *job, expected cost) {
	m.frame.jobs = append(m.frame.jobs, j)
	m.frame.held += expected.held
}

// SendFrame sends the reads that the feeds have asked for since the last call. Call it after every
// message, once all the feeds have been requested.
func (m *Monitor) SendFrame() {
	f := m.frame
	m.frame = frame{}
	if f.polls || !m.sendsFrames() {
		f.jobs = append(f.jobs, m.nextFrameJobs...)
		m.nextFrameJobs = nil
	}
	if len(f.jobs) == 0 && !f.polls {
		return
	}
	m.frameHeld = max(m.frameHeld, f.held)

	var pollCtx context.Context
	if f.polls {
		pollCtx = m.newPollContext()
		m.frameHeld = f.held // Only a frame that polls is sure to have all the cheap feeds.
	}
	m.send(f.jobs, f.polls, func(batch repl.Batch, err error) {
		if f.polls {
			m.handleReply(pollCtx, batch, err, byFrame)()
		}
	})
}

// sendsFrames reports whether the world keeps changing, so that another frame is on its way.
func (m *Monitor) sendsFrames() bool { return m.StatusErr == nil && m.changing && !m.Status.Paused }

// sendAlone sends the reads of one job, and returns the function that cancels them.
func (m *Monitor) sendAlone(j *job) (cancel func()) {
	return m.send([]*job{j}, false, func(repl.Batch, error) {})
}

// send runs jobs in the background. It then calls onBatch with their first batch, before any job is done.
func (m *Monitor) send(jobs []*job, wantsStatus bool, onBatch func(repl.Batch, error)) (cancel func()) {
	src := m.source(wantsStatus)
	work := func(ctx context.Context) (repl.Batch, error) { return runJobs(ctx, src, jobs) }
	m.inFlight++
	m.keepRedrawing()
	return ui.Go(m.Loop, work, func(batch repl.Batch, err error) {
		m.inFlight--
		onBatch(batch, err)
		for _, j := range jobs {
			j.done()
		}
	})
}

func (m *Monitor) source(wantsStatus bool) source {
	return source{conn: m.Conn, now: m.Loop.Now, status: m.Status, wantsStatus: wantsStatus}
}

// keepRedrawing sends a message now and then, for as long as any read is under way.
func (m *Monitor) keepRedrawing() {
	if m.redrawing || m.inFlight == 0 {
		return
	}
	m.redrawing = true
	m.Loop.After(redrawInterval, func() {
		m.redrawing = false
		m.keepRedrawing()
	})
}

// frameInterval returns the time from the start of one frame to the start of the next.
func (m *Monitor) frameInterval() time.Duration {
	if m.Status.Entities >= LargeWorld {
		return max(largeWorldInterval, intervalFor(m.frameHeld, largeWorldShare))
	}
	shortest := smallWorldInterval
	if share, _ := m.Share(); share > smallWorldShare {
		shortest = busyWorldInterval // Recording, or another client, is taking some of the game's time too.
	}
	return max(shortest, intervalFor(m.frameHeld, smallWorldShare))
}
