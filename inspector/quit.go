package inspector

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// needIdle is the [ui.Need] of saving and quitting. While a command is unfinished it returns
// [ui.Later], which makes the key wait. Otherwise it returns "", which lets the key act.
func (m *screen) needIdle() string {
	if m.prompt.Busy() || m.changesInFlight() {
		return ui.Later
	}
	return ""
}

// changesInFlight reports whether a command may have changed the world in a way that the status
// does not show yet.
//
// A pending status refresh counts only if the world has a file. The new status is needed to tell
// whether that file is out of date, and without a file there is no reason to wait for it.
func (m *screen) changesInFlight() bool {
	return len(m.commands) > 0 || (m.file.Path != "" && m.Refreshing())
}

// unsaved reports whether the world differs from the file that it came from.
func (m *screen) unsaved() bool { return m.HasStatus && m.file.Unsaved(m.Status) }

// interrupt handles Ctrl+C. It cancels whatever is running or waiting, and quits if nothing is.
func (m *screen) interrupt() {
	promptBusy := m.prompt.Busy()
	cancelled := m.cancelPending()
	if cancelled || promptBusy {
		m.prompt.Cancel()
		return
	}
	m.quit()
}

// quit ends the program. If that could lose changes, it asks first.
func (m *screen) quit() {
	exit := func() { m.Loop.Send(tea.Quit) }
	mayLoseChanges := m.unsaved() || (m.file.Path != "" && m.changesInFlight())
	if !mayLoseChanges {
		exit()
		return
	}
	saveAndExit := func() {
		m.closeDialog()
		m.save(exit)
	}
	m.open(&question{
		title: "Quit",
		text:  "The world has changed since " + m.file.Path + " was saved.",
		close: m.closeDialog,
		answers: []ui.Binding{
			ui.Bind("s", "save and quit", saveAndExit).Hinted("save and quit"),
			ui.Bind("d", "quit without saving", exit).Hinted("discard and quit"),
		},
	})
}

// save writes the world to its file, and asks for a path if it has none. If onSaved is not nil, it
// is called after a successful save.
func (m *screen) save(onSaved func()) {
	saveTo := func(path string, done func(error)) {
		shell := repl.Shell{Conn: m.Conn, SavePath: path}
		m.enqueue(queuedCommand{
			text: link.Fill("save %", path).String(),
			exec: func(ctx context.Context) (results []repl.Result, err error) {
				err = shell.Run(ctx, "save", func(r repl.Result) { results = append(results, r) })
				return results, err
			},
			done: func(results []repl.Result, err error) {
				m.file.RecordSaves(results)
				done(err)
				if err == nil && onSaved != nil {
					onSaved()
				}
			},
		})
	}
	if m.file.Path != "" {
		saveTo(m.file.Path, func(error) {})
		return
	}
	m.ask("Save the world", "a file name; an existing world there is replaced", "", saveTo)
}
