package inspector

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const (
	// maxAhead is how many keys can wait. More than that, and one must be held down.
	maxAhead = 256
	// patience is how long a wait goes unmentioned.
	patience = 400 * time.Millisecond
)

// holding reports whether what the next key means depends on a reply.
func (m *screen) holding() bool {
	p, _ := m.dialog.(*picker)
	return m.awaited != nil || (p != nil && p.eager) || slices.ContainsFunc(m.orders, func(o order) bool { return o.done != nil })
}

// pressed takes a key or a paste now, or keeps it for when the world has answered.
func (m *screen) pressed(msg tea.Msg) {
	key, _ := msg.(tea.KeyPressMsg)
	holding := m.holding()
	m.message = nil
	switch {
	case !holding && len(m.ahead) == 0:
		m.input(msg)
	case key.String() == "ctrl+c", len(m.ahead) == maxAhead, key.String() == "esc" && m.dialog != nil && len(m.ahead) == 0:
		m.cancel()
		if holding {
			m.close()
		} else if key.String() == "ctrl+c" {
			m.prompt.Cancel()
		}
	default:
		m.ahead = append(m.ahead, msg)
	}
}

// catchUp brings the panes up to date, and takes the keys that have waited, each as if the user had waited too.
func (m *screen) catchUp() {
	m.sync()
	for ; ; m.sync() {
		if m.holding() {
			m.asked = m.dialog
			break
		}
		if m.asked != nil && m.asked == m.dialog { // it was refused
			m.abandon()
		}
		m.asked = nil
		if len(m.ahead) == 0 || m.unsettled {
			break
		}
		next := m.ahead[0]
		m.ahead = m.ahead[1:]
		if !m.input(next) {
			break
		}
	}
	switch {
	case len(m.orders) == 0 && len(m.ahead) == 0 && !m.holding():
		m.overdue = nil
	case m.overdue == nil:
		overdue := new(bool)
		m.overdue = overdue
		m.Loop.After(patience, func() { *overdue = true })
	}
}

// waitLine says what is waiting, once that has gone on for long enough to notice.
func (m *screen) waitLine() ui.Line {
	if m.overdue == nil || !*m.overdue {
		return nil
	}
	text := ui.Later
	if n := len(m.ahead) + max(len(m.orders)-1, 0); n > 0 {
		text += ", with " + countNoun(n, "key") + " to follow"
	}
	return ui.Spaced(2, ui.Yellow.Text(text), ui.Hint("ctrl+c", "cancel"))
}

// input gives a key or a paste to whatever has the focus, unless it has to wait.
func (m *screen) input(msg tea.Msg) (taken bool) {
	m.editedAt = nil
	key, isKey := msg.(tea.KeyPressMsg)
	if isKey {
		switch found, refusal := ui.Press(m.keys(), key); {
		case refusal == ui.Later:
			m.ahead = slices.Insert(m.ahead, 0, msg)
			return false
		case refusal != "":
			m.say(ui.Yellow, key.String()+": "+refusal)
			return true
		case found:
			return true
		}
	}
	switch {
	case m.dialog != nil:
		m.dialog.input(msg)
	case m.prompting:
		m.prompt.Update(msg)
	case m.entities.search.typing:
		m.entities.typed(msg)
	case isKey:
		m.say(ui.Muted, key.String()+" does nothing here; ? lists the keys")
	default:
		m.enterPrompt()
		m.prompt.Update(msg)
	}
	return true
}

// editing reports whether the next key is likely to be meant for the entity that is selected now.
func (s *session) editing() bool {
	return s.carried.ID != "" || s.dialog != nil || len(s.ahead) > 0 || (s.editedAt != nil && s.Loop.Now().Sub(*s.editedAt) < time.Second)
}
