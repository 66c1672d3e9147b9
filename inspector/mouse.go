package inspector

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// slotAt returns the slot at a place on the screen.
func (m *screen) slotAt(at image.Point) (slot, bool) {
	for _, s := range append([]slot{m.logOverlaySlot()}, m.slots()...) {
		if at.In(s.Rectangle) {
			return s, true
		}
	}
	return slot{}, false
}

func (m *screen) handleClick(msg tea.MouseClickMsg) {
	at := image.Pt(msg.X, msg.Y)
	if msg.Button != tea.MouseLeft || m.inputBlocked() || len(m.typeAhead) > 0 {
		return
	}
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
	id := m.frontPane(s)
	if at.Y == s.Min.Y && !s.bare() {
		x := s.Min.X + 2
		for i, tab := range m.tabs(s) {
			if at.X >= x && at.X < x+tab.Width() {
				id = s.panes[i]
			}
			x += tab.Width() + tabGap
		}
	}
	m.leavePrompt()
	m.entities.search.typing = false
	m.focusPane(id)
	if at.In(s.inside()) {
		m.panes[id].click(at.Sub(s.inside().Min))
	}
}

func (m *screen) handleWheel(msg tea.MouseWheelMsg) {
	var by int
	arrow := tea.KeyDown
	switch msg.Button {
	case tea.MouseWheelDown:
		by = 1
	case tea.MouseWheelUp:
		by, arrow = -1, tea.KeyUp
	default:
		return
	}
	if m.inputBlocked() || len(m.typeAhead) > 0 { // the keys that wait are meant for what is selected
		return
	}
	if m.dialog != nil {
		ui.Press(m.dialog.keys(), tea.KeyPressMsg{Code: arrow})
	} else if s, ok := m.slotAt(image.Pt(msg.X, msg.Y)); ok && (m.frontPane(s) != timelineID || m.focus == timelineID) {
		m.panes[m.frontPane(s)].move(by)
	}
}
