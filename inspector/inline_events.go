package inspector

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// This file prints what happens in a world between two commands of the inline prompt.

// eventPollInterval is how often the prompt asks whether anything has happened.
const eventPollInterval = 250 * time.Millisecond

// seenEvents says how much the user has been told.
type seenEvents struct {
	// stop is the serial number of the last stop.
	stop   uint64
	notice string
	// output counts the lines that running systems have printed.
	output uint64
}

// after returns what the user will have seen once told of a status.
func (s seenEvents) after(status repl.Status) seenEvents {
	if status.Stop != nil {
		s.stop = status.Stop.Serial
	}
	s.notice = status.Notice
	_, s.output = status.Output.Since(s.output)
	return s
}

// noteResults records the stops that a command has printed itself.
func (s *seenEvents) noteResults(results []repl.Result) {
	for _, result := range results {
		if stop, ok := result.(repl.Stop); ok {
			s.stop = stop.Serial
		}
	}
}

// pollEvents reads the status at intervals. It sends no message until there is news, so an idle
// prompt is not redrawn.
func (m *inline) pollEvents() {
	seen := m.seen
	commands := m.finishedCommands
	m.loop.Send(m.loop.Every(eventPollInterval, func() tea.Msg {
		status, err := m.conn.Status(m.loop.Ctx)
		switch {
		case link.IsDisconnected(err) && seen != (seenEvents{}):
			// The next command reports the error. A game that restarts counts its events from the start.
			return ui.Then(func() {
				m.seen = seenEvents{}
				m.pollEvents()
			})
		case err != nil || seen.after(status) == seen:
			return nil
		}
		return ui.Then(func() {
			// A command may report the same events itself, so they wait for a status from after it.
			if !m.prompt.Busy() && m.finishedCommands == commands {
				m.printEvents(status)
			}
			m.pollEvents()
		})
	}))
}

// printEvents prints the output, the stop and the notices that the user has not seen.
func (m *inline) printEvents(status repl.Status) {
	printed, _ := status.Output.Since(m.seen.output)
	for _, line := range printed {
		m.print(prompt.Result(repl.Text{Text: line})...)
	}
	if status.Stop != nil && status.Stop.Serial != m.seen.stop {
		m.print(prompt.Result(*status.Stop)...)
	}
	if status.Notice != m.seen.notice {
		m.printNotices()
	}
	m.seen = m.seen.after(status)
}

// printNotices sends an empty command, whose results are the notices that no other command has been given.
func (m *inline) printNotices() {
	takeNotices := func(ctx context.Context) ([]repl.Result, error) { return m.conn.Exec(ctx, repl.Request{}) }
	ui.Go(m.loop, takeNotices, func(notices []repl.Result, _ error) { // After an error, the next command gets them.
		for _, notice := range notices {
			m.print(prompt.Result(notice)...)
		}
	})
}
