package inspector

import (
	"image"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const (
	// A terminal narrower than minScreenWidth, or shorter than minScreenHeight, shows only a notice.
	minScreenWidth  = 20
	minScreenHeight = 7

	// tabGap is the number of spaces between the titles of two tabs.
	tabGap = 2
)

// View draws the whole screen for Bubble Tea.
func (m *screen) View() tea.View {
	c := ui.NewCanvas(m.size.X, m.size.Y)
	if m.size.X < minScreenWidth || m.size.Y < minScreenHeight {
		c.DrawMessage(ui.Muted, "too small; q quits")
	} else {
		m.draw(c)
	}

	view := c.View(&m.theme)
	view.AltScreen = true
	view.MouseMode = tea.MouseModeCellMotion
	view.WindowTitle = ui.Plain.Text("ecsctl " + m.options.Target).String()
	return view
}

// draw draws the layers of the screen from back to front.
func (m *screen) draw(c ui.Canvas) {
	for _, s := range m.slots() {
		m.drawSlot(c, s)
	}
	if m.StatusErr != nil || m.dialog != nil {
		c.Sub(body(m.layoutSize())).Restyle(dimStyle)
	}
	if m.logOverlayRows > 0 {
		m.drawSlot(c, m.logOverlaySlot())
	}
	if m.dialog != nil {
		m.dialog.draw(c.Sub(m.dialogRect()))
	}
	m.drawHeader(c)
	if m.showsTour() {
		m.tour.draw(c.Sub(ui.Rect(0, c.H-bottomBarRows-1, c.W, 1)), m.focus)
	}
	m.drawBottomBar(c)
}

// dimStyle greys out a style, for panes that are out of date or behind a dialog.
func dimStyle(s *ui.Style) {
	s.Bold = false
	if s.Fg != ui.Faint {
		s.Fg = ui.Muted
	}
}

// hasFocus reports whether a pane is shown as focused. While the prompt is open, that is the log.
func (m *screen) hasFocus(id paneID) bool {
	if m.prompting {
		return id == logID
	}
	return id == m.focus
}

// drawSlot draws the border and the tabs of a slot, and the pane that is in front.
func (m *screen) drawSlot(c ui.Canvas, s slot) {
	id := m.frontPane(s)
	front := m.panes[id]
	focused := m.hasFocus(id) && m.dialog == nil

	area := c.Sub(s.Rectangle)
	if !s.bare() {
		borderColor := ui.Faint
		if focused {
			borderColor = ui.Accent
		}
		footer := paneFooter(m.freshness[id], m.Status.Paused, front.footer(), s.Dx())
		area = area.Frame(borderColor, ui.Spaced(tabGap, m.tabs(s)...), footer)
	}

	// Every pane but the log needs the catalog.
	catalogLoaded := m.catalog.Key != ""
	switch {
	case catalogLoaded || id == logID:
		typingOverMap := id == mapID && m.entities.search.typing
		front.draw(area, focused && !typingOverMap)
	case m.catalog.Err != nil:
		area.DrawMessage(ui.Red, link.Message(m.catalog.Err))
	}
}

// tabs returns the titles of a slot's panes. If they do not all fit, the panes that are not in
// front show only their digits.
func (m *screen) tabs(s slot) []ui.Line {
	const cornersAndPadding = 4
	full := m.tabTitles(s, func(id paneID) string { return id.digit() + " " + paneNames[id] })
	if ui.Spaced(tabGap, full...).Width() <= s.Dx()-cornersAndPadding {
		return full
	}
	return m.tabTitles(s, paneID.digit)
}

// tabTitles returns a title for each pane of a slot. The panes that are not in front are labelled
// by backLabel.
func (m *screen) tabTitles(s slot, backLabel func(paneID) string) []ui.Line {
	front := m.frontPane(s)
	titles := make([]ui.Line, len(s.panes))
	for i, id := range s.panes {
		if id == front {
			titles[i] = tabTitle(id, m.hasFocus(id))
		} else {
			titles[i] = ui.Muted.Text(backLabel(id))
		}
	}
	return titles
}

// tabTitle returns the title of a pane that is in front, such as "1 Entities".
func tabTitle(id paneID, focused bool) ui.Line {
	color := ui.Plain
	if focused {
		color = ui.Accent
	}
	return ui.Spaced(1, ui.Muted.Text(id.digit()), color.Bold(paneNames[id]))
}

// digit returns the key that focuses the pane.
func (id paneID) digit() string { return strconv.Itoa(int(id) + 1) }

// dialogRect returns the place of the open dialog. It is centred horizontally, with a third of the
// spare rows above it.
func (m *screen) dialogRect() image.Rectangle {
	area := body(m.layoutSize())
	wanted := m.dialog.size()
	width := min(wanted.X, area.Dx())
	height := min(wanted.Y, area.Dy())
	x := (area.Dx() - width) / 2
	y := area.Min.Y + (area.Dy()-height)/3
	return ui.Rect(x, y, width, height)
}
