package inspector

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const (
	// maxTypeAhead is how many keys can wait. Any more must come from a key that is held down, so
	// they are all dropped.
	maxTypeAhead = 256
	// waitNoticeDelay is how long a wait for the world lasts before the screen mentions it.
	waitNoticeDelay = 400 * time.Millisecond
)

// inputBlocked reports whether the meaning of the next key depends on a reply from the world.
func (m *screen) inputBlocked() bool {
	if p, ok := m.dialog.(*picker); ok && p.eager {
		return true
	}
	hasCallback := func(c queuedCommand) bool { return c.done != nil }
	return m.cancelAwait != nil || slices.ContainsFunc(m.commands, hasCallback)
}

// receiveInput handles a key or a paste now, or buffers it until the world has answered.
func (m *screen) receiveInput(msg tea.Msg) {
	key, _ := msg.(tea.KeyPressMsg)
	blocked := m.inputBlocked()
	interrupt := key.String() == "ctrl+c"
	closesDialog := key.String() == "esc" && m.dialog != nil && len(m.typeAhead) == 0

	m.message = nil
	switch {
	case !blocked && len(m.typeAhead) == 0:
		m.dispatchInput(msg)
	case interrupt || closesDialog || len(m.typeAhead) == maxTypeAhead:
		m.cancelPending()
		if blocked {
			m.closeDialog()
		} else if interrupt {
			m.prompt.Cancel()
		}
	default:
		m.typeAhead = append(m.typeAhead, msg)
	}
}

// processTypeAhead syncs the panes, and dispatches the buffered keys that can now be handled. Each
// key has the effect that it would have had if the user had waited for the screen.
func (m *screen) processTypeAhead() {
	m.sync()
	for m.dispatchBuffered() {
		m.sync()
	}
	m.updateWaitTimer()
}

// dispatchBuffered dispatches the oldest buffered key, and reports whether it could.
func (m *screen) dispatchBuffered() bool {
	if m.inputBlocked() {
		m.waitingDialog = m.dialog
		return false
	}
	if m.waitingDialog != nil && m.waitingDialog == m.dialog {
		// The dialog is still open after its reply, so the world refused its input.
		m.dropPending()
	}
	m.waitingDialog = nil

	if len(m.typeAhead) == 0 || m.viewPending {
		return false
	}
	next := m.typeAhead[0]
	m.typeAhead = m.typeAhead[1:]
	return m.dispatchInput(next)
}

// updateWaitTimer starts the timer of the wait notice when a wait begins, and clears the notice
// when the wait ends.
func (m *screen) updateWaitTimer() {
	waiting := len(m.commands) > 0 || len(m.typeAhead) > 0 || m.inputBlocked()
	switch {
	case !waiting:
		m.waitIsLong = nil
	case m.waitIsLong == nil:
		isLong := new(bool)
		m.waitIsLong = isLong
		m.Loop.After(waitNoticeDelay, func() { *isLong = true })
	}
}

// waitLine returns the notice that the inspector is waiting for the world, or nil if no wait has
// lasted long enough to mention.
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

// dispatchInput gives a key or a paste to whatever has the focus. If the key's binding must wait
// for the world, it puts the key back at the front of the buffer and returns false.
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
	case m.entity.search.typing:
		m.entity.editSearch(msg)
	case isKey:
		m.setMessage(ui.Muted, key.String()+" does nothing here; ? lists the keys")
	default:
		m.enterPrompt()
		m.prompt.Update(msg)
	}
	return true
}

// editing reports whether the next key is likely to be meant for the entity that is selected now. A
// breakpoint must not change the selection then.
func (s *session) editing() bool {
	justEdited := s.editedAt != nil && s.Loop.Now().Sub(*s.editedAt) < time.Second
	return justEdited || s.dragged.ID != "" || s.dialog != nil || len(s.typeAhead) > 0
}
