// Package prompt is the command prompt that the inspector and ecsctl repl share.
package prompt

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// Host is what a prompt needs of the program around it.
type Host struct {
	Loop     *ui.Loop
	Conn     *link.Conn
	SavePath string
	// Print shows commands and their results.
	Print func(...ui.Line)
	// Ran is called after each command.
	Ran func(results []repl.Result, err error)
	// Leave is called when the user is done with the prompt.
	Leave func()
	// Redial makes the prompt attach again to a game that has gone, for a host that does not.
	Redial bool
}

// Model is a prompt.
type Model struct {
	Host
	editor  *ui.Editor
	menu    Menu
	history *History

	// recalled is how far back in the history the text is from, and draft what it replaced.
	recalled int
	draft    string
	search   *search

	job     *job
	waiting []string // entered while the job runs
	last    string   // the last command, if it can be repeated
}

// search is the state of Ctrl-R.
type search struct {
	editor *ui.Editor
	found  int
}

// New returns a prompt with the user's history.
func New(host Host) *Model {
	m := &Model{Host: host, editor: ui.NewEditor("")}
	m.editor.Multiline = true
	m.menu = Menu{Loop: host.Loop, Conn: host.Conn, Editor: m.editor}
	var err error
	m.history, err = LoadHistory(HistoryPath())
	m.warn("history is not kept", err)
	return m
}

func (m *Model) warn(what string, err error) {
	if err != nil {
		m.Print(Result(repl.Note{Text: what + ": " + err.Error(), Warning: true})...)
	}
}

// Keys returns the keys that do something now, beside those that edit text.
func (m *Model) Keys() []ui.Binding {
	if s := m.search; s != nil {
		return []ui.Binding{
			ui.Bind("enter", "run the command found", func() { m.endSearch(true); m.enter() }).Hinted("run"),
			ui.Bind("tab left right up down", "edit the command found", func() { m.endSearch(true) }).Hinted("edit"),
			ui.Bind("ctrl+r", "find an older command", func() { m.find(s.found) }).Hinted("older"),
			ui.Bind("esc ctrl+c ctrl+g", "stop searching", func() { m.endSearch(false) }).Hinted("cancel"),
		}
	}
	return []ui.Binding{
		ui.Bind("enter", "run the command, or continue it if a bracket is open; on an empty line, repeat step, tick, back or rewind", m.enter).Hinted("run"),
		ui.Bind("alt+enter ctrl+j shift+enter", "start a new line", m.newLine),
		ui.Bind("tab", "complete, or take the next completion", func() { m.menu.Next(1) }).Hinted("complete"),
		ui.Bind("shift+tab", "take the previous completion", func() { m.menu.Next(-1) }),
		ui.Bind("up ctrl+p", "the line above, or an older command", func() { m.vertical(1, tea.KeyUp) }).Hinted("history"),
		ui.Bind("down ctrl+n", "the line below, or a newer command", func() { m.vertical(-1, tea.KeyDown) }),
		ui.Bind("ctrl+r", "search the history", m.startSearch).Hinted("search"),
		ui.Bind("ctrl+o ctrl+x", "edit the command in $VISUAL or $EDITOR", m.openEditor).Hinted("editor"),
		ui.Bind("ctrl+c", "cancel the running command, or clear the line", m.interrupt),
		ui.Bind("ctrl+d", "leave, if the line is empty", m.endOfInput),
	}
}

// Searching reports whether Ctrl-R has the keys.
func (m *Model) Searching() bool { return m.search != nil }

// Busy reports whether a command is running.
func (m *Model) Busy() bool { return m.job != nil }

// Update takes a key or a paste.
func (m *Model) Update(msg tea.Msg) {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		if found, _ := ui.Press(m.Keys(), key); found {
			return
		}
	}
	switch {
	case m.search != nil:
		if m.search.editor.Update(msg) {
			m.find(len(m.history.Entries))
		}
	case m.editor.Update(msg):
		m.menu.Suggest()
	default:
		m.menu.Close()
	}
}

func (m *Model) setText(text string) {
	m.editor.SetText(text)
	m.menu.Close()
}

func (m *Model) enter() {
	text := strings.TrimRight(m.editor.Text(), " \n")
	switch {
	case text == "" && m.last != "":
		m.Submit(m.last)
	case text == "":
	case text == "quit" || text == "exit":
		m.setText("")
		m.Leave()
	case repl.Incomplete(text):
		m.newLine()
	default:
		m.setText("")
		m.recalled = 0
		m.warn("history is not kept", m.history.Add(text))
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
	m.setText("")
	m.recalled = 0
}

func (m *Model) endOfInput() {
	if m.editor.Text() == "" {
		m.Leave()
		return
	}
	m.Update(tea.KeyPressMsg{Code: tea.KeyDelete})
}

// vertical moves within the text if it can, and otherwise through the history.
func (m *Model) vertical(older int, arrow rune) {
	beyond := m.editor.Before()
	if older < 0 {
		beyond = m.editor.Text()[len(beyond):]
	}
	entries, to := m.history.Entries, m.recalled+older
	switch {
	case strings.Contains(beyond, "\n"):
		m.editor.Update(tea.KeyPressMsg{Code: arrow})
		m.menu.Close()
	case to == 0:
		m.setText(m.draft)
		m.recalled = 0
	case to > 0 && to <= len(entries):
		if m.recalled == 0 {
			m.draft = m.editor.Text()
		}
		m.setText(entries[len(entries)-to])
		m.recalled = to
	}
}

func (m *Model) startSearch() {
	m.menu.Close()
	m.search = &search{editor: ui.NewEditor(""), found: -1}
}

// find looks further back than an entry. If there is no older match, the present one stays.
func (m *Model) find(before int) {
	if before < 0 {
		before = len(m.history.Entries)
	}
	if found := m.history.Search(m.search.editor.Text(), before); found >= 0 || before == len(m.history.Entries) {
		m.search.found = found
	}
}

func (m *Model) endSearch(take bool) {
	if found := m.search.found; take && found >= 0 {
		m.setText(m.history.Entries[found])
	}
	m.search = nil
}
