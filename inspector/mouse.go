package inspector

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// slotAt returns the slot at a point on the screen.
func (m *screen) slotAt(at image.Point) (slot, bool) {
	for _, s := range append([]slot{m.logOverlaySlot()}, m.slots()...) {
		if at.In(s.Rectangle) {
			return s, true
		}
	}
	return slot{}, false
}

// ignoresMouse reports whether keys are waiting for the world. They are meant for the current
// selection, which the mouse must not change.
func (m *screen) ignoresMouse() bool { return m.inputBlocked() || len(m.typeAhead) > 0 }

func (m *screen) handleClick(msg tea.MouseClickMsg) {
	if msg.Button != tea.MouseLeft || m.ignoresMouse() {
		return
	}
	at := image.Pt(msg.X, msg.Y)
	if m.dialog != nil {
		if p, ok := m.dialog.(*picker); ok && m.dialog != m.staleDialog {
			p.click(at.Sub(m.dialogRect().Min))
		}
		return
	}

	s, ok := m.slotAt(at)
	if !ok {
		return
	}
	id := m.paneAt(s, at)
	m.leavePrompt()
	m.entities.search.typing = false
	m.entity.search.typing = false
	m.focusPane(id)
	if at.In(s.inside()) {
		m.panes[id].click(at.Sub(s.inside().Min))
	}
}

// paneAt returns the pane whose tab is at a point in a slot, or else the slot's front pane.
func (m *screen) paneAt(s slot, at image.Point) paneID {
	if at.Y == s.Min.Y && !s.bare() {
		x := s.Min.X + 2
		for i, tab := range m.tabs(s) {
			if at.X >= x && at.X < x+tab.Width() {
				return s.panes[i]
			}
			x += tab.Width() + tabGap
		}
	}
	return m.frontPane(s)
}

func (m *screen) handleWheel(msg tea.MouseWheelMsg) {
	var rows int
	var arrow rune
	switch msg.Button {
	case tea.MouseWheelDown:
		rows = 1
		arrow = tea.KeyDown
	case tea.MouseWheelUp:
		rows = -1
		arrow = tea.KeyUp
	default:
		return
	}
	if m.ignoresMouse() {
		return
	}
	if m.dialog != nil {
		ui.Press(m.dialog.keys(), tea.KeyPressMsg{Code: arrow})
		return
	}

	s, ok := m.slotAt(image.Pt(msg.X, msg.Y))
	if !ok {
		return
	}
	// Moving along the timeline pauses the world, so the wheel does that only with the focus there.
	if id := m.frontPane(s); id != timelineID || m.focus == timelineID {
		m.panes[id].move(rows)
	}
}
