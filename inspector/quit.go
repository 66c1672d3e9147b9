package inspector

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// needIdle is the need of saving and quitting: that all which was asked for has been done.
func (m *screen) needIdle() string {
	return ui.Unless(m.prompt.Busy() || m.changesInFlight(), ui.Later)()
}

// changesInFlight reports whether an order may have changed the world in a way that its status does not show yet.
func (m *screen) changesInFlight() bool {
	return len(m.commands) > 0 || (m.file.Path != "" && m.Refreshing())
}

// unsaved reports whether the world differs from the file that it came from.
func (m *screen) unsaved() bool { return m.HasStatus && m.file.Unsaved(m.Status) }

func (m *screen) interrupt() {
	if busy := m.prompt.Busy(); m.cancelPending() || busy {
		m.prompt.Cancel()
		return
	}
	m.quit()
}

func (m *screen) quit() {
	leave := func() { m.Loop.Send(tea.Quit) }
	if !m.unsaved() && (m.file.Path == "" || !m.changesInFlight()) {
		leave()
		return
	}
	m.open(&question{
		title: "Quit", text: "The world has changed since " + m.file.Path + " was saved.", close: m.close,
		answers: []ui.Binding{
			ui.Bind("s", "save and quit", func() { m.close(); m.save(leave) }).Hinted("save and quit"),
			ui.Bind("d", "quit without saving", leave).Hinted("discard and quit"),
		},
	})
}

// save writes the world to its file, or asks for one, and then calls done, if that is set.
func (m *screen) save(done func()) {
	write := func(path string, result func(error)) {
		shell := repl.Shell{Conn: m.Conn, SavePath: path}
		m.enqueue(queuedCommand{text: link.Fill("save %", path).String(), exec: func(ctx context.Context) (results []repl.Result, err error) {
			err = shell.Run(ctx, "save", func(r repl.Result) { results = append(results, r) })
			return results, err
		}, done: func(results []repl.Result, err error) {
			m.file.RecordSaves(results)
			result(err)
			if err == nil && done != nil {
				done()
			}
		}})
	}
	if m.file.Path != "" {
		write(m.file.Path, func(error) {})
		return
	}
	m.ask("Save the world", "a file name; an existing world there is replaced", "", write)
}
