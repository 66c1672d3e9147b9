// Package prompt is the interactive command prompt that the inspector and "ecsctl repl" share. It
// provides editing, history, completion and syntax highlighting, and runs commands in the
// background. The program around it, its [Host], draws the prompt and shows the output.
package prompt

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// Host is what a prompt needs from the program around it.
type Host struct {
	Loop *ui.Loop
	Conn *link.Conn
	// SavePath is where a save command without a path writes.
	SavePath string
	// Print shows commands and their results.
	Print func(...Output)
	// OpenTable shows a whole table, for the user to scroll through.
	OpenTable func(*Table)
	// Ran is called after each command has finished. The next queued command may have started by then.
	Ran func(command string, results []repl.Result, err error)
	// Leave is called when the user leaves the prompt.
	Leave func()
	// Redial makes the prompt reconnect before a command if the connection is lost. It is for a
	// host that does not reconnect by itself.
	Redial bool
}

// Model is the state of a prompt. Only the goroutine of the host's loop may use it.
type Model struct {
	Host
	editor  *ui.Editor
	menu    Menu
	history *History

	// historyOffset is how many entries back in the history the editor's text came from. It is 0
	// for text that the user typed.
	historyOffset int
	// draft is the text that the user had typed before browsing the history.
	draft string
	// search is the Ctrl-R search in progress, or nil.
	search *historySearch

	// job is the running command, or nil.
	job *job
	// queued holds the commands that were entered while another was running.
	queued []string
	// repeatCommand is the command that Enter repeats on an empty line, or "".
	repeatCommand string

	// lastTable is the last table that a command printed, or nil.
	lastTable *Table
	// showsRecords is set while tables are printed as records.
	showsRecords bool
}

// New returns a prompt with the user's history loaded.
func New(host Host) *Model {
	editor := ui.NewEditor("")
	editor.Multiline = true
	history, err := LoadHistory(HistoryPath())

	m := &Model{
		Host:    host,
		editor:  editor,
		menu:    Menu{Loop: host.Loop, Conn: host.Conn, Editor: editor},
		history: history,
	}
	m.warnOnError("history is not kept", err)
	return m
}

func (m *Model) printText(lines ...ui.Line) { m.Print(Plain(lines...)...) }

func (m *Model) warnOnError(message string, err error) {
	if err != nil {
		m.printText(Result(repl.Note{Text: message + ": " + err.Error(), Warning: true})...)
	}
}

// Keys returns the bindings that are active now, other than the editor's own.
func (m *Model) Keys() []ui.Binding {
	if m.search != nil {
		return m.searchKeys()
	}
	const enterHelp = "run the command, or continue it if a bracket is open; " +
		"on an empty line, repeat step, tick, back or rewind"
	return []ui.Binding{
		ui.Bind("enter", enterHelp, m.enter).Hinted("run"),
		ui.Bind("alt+enter ctrl+j shift+enter", "start a new line", m.newLine),
		ui.Bind("tab", "complete, or take the next completion", func() { m.menu.Next(1) }).Hinted("complete"),
		ui.Bind("shift+tab", "take the previous completion", func() { m.menu.Next(-1) }),
		ui.Bind("up ctrl+p", "the line above, or an older command", m.moveUp).Hinted("history"),
		ui.Bind("down ctrl+n", "the line below, or a newer command", m.moveDown),
		m.TableKey("ctrl+t"),
		ui.Bind("ctrl+r", "search the history", m.startSearch).Hinted("search"),
		ui.Bind("ctrl+o ctrl+x", "edit the command in $VISUAL or $EDITOR", m.openExternalEditor).Hinted("editor"),
		ui.Bind("ctrl+c", "cancel the running command, or clear the line", m.interrupt),
		ui.Bind("ctrl+d", "leave, if the line is empty", m.leaveOrDelete),
	}
}

// Searching reports whether a Ctrl-R search of the history is in progress.
func (m *Model) Searching() bool { return m.search != nil }

// Busy reports whether a command is running.
func (m *Model) Busy() bool { return m.job != nil }

// Update handles a key press or a paste.
func (m *Model) Update(msg tea.Msg) {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		if found, _ := ui.Press(m.Keys(), key); found {
			return
		}
	}
	if m.search != nil {
		m.updateSearch(msg)
		return
	}
	if changed := m.editor.Update(msg); changed {
		m.menu.Suggest()
	} else {
		m.menu.Close()
	}
}

func (m *Model) setText(text string) {
	m.editor.SetText(text)
	m.menu.Close()
}

// clearLine empties the editor, and stops browsing the history.
func (m *Model) clearLine() {
	m.setText("")
	m.historyOffset = 0
}

func (m *Model) enter() {
	text := strings.TrimRight(m.editor.Text(), " \n")
	switch {
	case text == "":
		if m.repeatCommand != "" {
			m.Submit(m.repeatCommand)
		}
	case text == "quit" || text == "exit":
		m.setText("")
		m.Leave()
	case repl.Incomplete(text):
		m.newLine()
	default:
		m.clearLine()
		m.warnOnError("history is not kept", m.history.Add(text))
		m.Submit(text)
	}
}

func (m *Model) newLine() {
	m.editor.Insert("\n")
	m.menu.Close()
}

func (m *Model) interrupt() {
	if m.job != nil {
		m.Cancel()
		return
	}
	m.clearLine()
}

// leaveOrDelete handles Ctrl-D as a shell does.
func (m *Model) leaveOrDelete() {
	if m.editor.Text() == "" {
		m.Leave()
		return
	}
	m.Update(tea.KeyPressMsg{Code: tea.KeyDelete})
}

// moveUp moves the cursor up a line or, from the first line, recalls an older command.
func (m *Model) moveUp() {
	if strings.Contains(m.editor.Before(), "\n") {
		m.moveCursor(tea.KeyUp)
	} else {
		m.recall(m.historyOffset + 1)
	}
}

// moveDown moves the cursor down a line or, from the last line, recalls a newer command.
func (m *Model) moveDown() {
	afterCursor := m.editor.Text()[len(m.editor.Before()):]
	if strings.Contains(afterCursor, "\n") {
		m.moveCursor(tea.KeyDown)
	} else {
		m.recall(m.historyOffset - 1)
	}
}

func (m *Model) moveCursor(arrowKey rune) {
	m.editor.Update(tea.KeyPressMsg{Code: arrowKey})
	m.menu.Close()
}

// recall puts the command that is offset entries back in the history into the editor. An offset of
// 0 restores the draft.
func (m *Model) recall(offset int) {
	entries := m.history.Entries
	if offset < 0 || offset > len(entries) {
		return
	}
	if m.historyOffset == 0 {
		m.draft = m.editor.Text()
	}

	m.historyOffset = offset
	if offset == 0 {
		m.setText(m.draft)
	} else {
		m.setText(entries[len(entries)-offset])
	}
}
