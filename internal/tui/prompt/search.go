package prompt

import (
	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// historySearch is the state of a Ctrl-R search, which goes backwards through the history.
type historySearch struct {
	query *ui.Editor
	// match is the index of the matching history entry, or -1 if there is none.
	match int
}

func (m *Model) startSearch() {
	m.menu.Close()
	m.search = &historySearch{query: ui.NewEditor(""), match: -1}
}

func (m *Model) searchKeys() []ui.Binding {
	return []ui.Binding{
		ui.Bind("enter", "run the command found", m.runMatch).Hinted("run"),
		ui.Bind("tab left right up down", "edit the command found", m.acceptMatch).Hinted("edit"),
		ui.Bind("ctrl+r", "find an older command", m.findOlderMatch).Hinted("older"),
		ui.Bind("esc ctrl+c ctrl+g", "stop searching", func() { m.search = nil }).Hinted("cancel"),
	}
}

// updateSearch passes a key press or a paste to the query, and searches again if the query changed.
func (m *Model) updateSearch(msg tea.Msg) {
	if changed := m.search.query.Update(msg); changed {
		m.findNewestMatch()
	}
}

func (m *Model) findNewestMatch() {
	m.search.match = m.history.Search(m.search.query.Text(), len(m.history.Entries))
}

// findOlderMatch moves to the next older match. If there is none, the current match stays.
func (m *Model) findOlderMatch() {
	if m.search.match < 0 {
		m.findNewestMatch()
		return
	}
	if older := m.history.Search(m.search.query.Text(), m.search.match); older >= 0 {
		m.search.match = older
	}
}

// acceptMatch ends the search, and puts the match, if there is one, into the editor.
func (m *Model) acceptMatch() {
	if match := m.search.match; match >= 0 {
		m.setText(m.history.Entries[match])
	}
	m.search = nil
}

func (m *Model) runMatch() {
	m.acceptMatch()
	m.enter()
}
