package inspector

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const (
	// maxTypeAhead is how many keys can wait. More than that, and one must be held down.
	maxTypeAhead = 256
	// waitNoticeDelay is how long a wait goes unmentioned.
	waitNoticeDelay = 400 * time.Millisecond
)

// inputBlocked reports whether what the next key means depends on a reply.
func (m *screen) inputBlocked() bool {
	p, _ := m.dialog.(*picker)
	return m.cancelAwait != nil || (p != nil && p.eager) || slices.ContainsFunc(m.commands, func(o queuedCommand) bool { return o.done != nil })
}

// receiveInput takes a key or a paste now, or keeps it for when the world has answered.
func (m *screen) receiveInput(msg tea.Msg) {
	key, _ := msg.(tea.KeyPressMsg)
	holding := m.inputBlocked()
	m.message = nil
	switch {
	case !holding && len(m.typeAhead) == 0:
		m.dispatchInput(msg)
	case key.String() == "ctrl+c", len(m.typeAhead) == maxTypeAhead, key.String() == "esc" && m.dialog != nil && len(m.typeAhead) == 0:
		m.cancelPending()
		if holding {
			m.close()
		} else if key.String() == "ctrl+c" {
			m.prompt.Cancel()
		}
	default:
		m.typeAhead = append(m.typeAhead, msg)
	}
}

// processTypeAhead brings the panes up to date, and takes the keys that have waited, each as if the user had waited too.
func (m *screen) processTypeAhead() {
	m.sync()
	for ; ; m.sync() {
		if m.inputBlocked() {
			m.waitingDialog = m.dialog
			break
		}
		if m.waitingDialog != nil && m.waitingDialog == m.dialog { // it was refused
			m.dropPending()
		}
		m.waitingDialog = nil
		if len(m.typeAhead) == 0 || m.viewPending {
			break
		}
		next := m.typeAhead[0]
		m.typeAhead = m.typeAhead[1:]
		if !m.dispatchInput(next) {
			break
		}
	}
	switch {
	case len(m.commands) == 0 && len(m.typeAhead) == 0 && !m.inputBlocked():
		m.waitIsLong = nil
	case m.waitIsLong == nil:
		overdue := new(bool)
		m.waitIsLong = overdue
		m.Loop.After(waitNoticeDelay, func() { *overdue = true })
	}
}

// waitLine says what is waiting, once that has gone on for long enough to notice.
func (m *screen) waitLine() ui.Line {
	if m.waitIsLong == nil || !*m.waitIsLong {
		return nil
	}
	text := ui.Later
	if n := len(m.typeAhead) + max(len(m.commands)-1, 0); n > 0 {
		text += ", with " + countNoun(n, "key") + " to follow"
	}
	return ui.Spaced(2, ui.Yellow.Text(text), ui.Hint("ctrl+c", "cancel"))
}

// dispatchInput gives a key or a paste to whatever has the focus, unless it has to wait.
func (m *screen) dispatchInput(msg tea.Msg) (taken bool) {
	m.editedAt = nil
	key, isKey := msg.(tea.KeyPressMsg)
	if isKey {
		switch found, refusal := ui.Press(m.keys(), key); {
		case refusal == ui.Later:
			m.typeAhead = slices.Insert(m.typeAhead, 0, msg)
			return false
		case refusal != "":
			m.setMessage(ui.Yellow, key.String()+": "+refusal)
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
		m.entities.editFilter(msg)
	case isKey:
		m.setMessage(ui.Muted, key.String()+" does nothing here; ? lists the keys")
	default:
		m.enterPrompt()
		m.prompt.Update(msg)
	}
	return true
}

// editing reports whether the next key is likely to be meant for the entity that is selected now.
func (s *session) editing() bool {
	return s.dragged.ID != "" || s.dialog != nil || len(s.typeAhead) > 0 || (s.editedAt != nil && s.Loop.Now().Sub(*s.editedAt) < time.Second)
}
