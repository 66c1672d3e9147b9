package inspector

import (
	"image"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const tabGap = 2

func (m *screen) View() tea.View {
	c := ui.NewCanvas(m.size.X, m.size.Y)
	if m.size.X < 20 || m.size.Y < 7 {
		c.Say(ui.Muted, "too small; q quits")
	} else {
		m.draw(c)
	}
	v := c.View(&m.theme)
	v.AltScreen, v.MouseMode = true, tea.MouseModeCellMotion
	v.WindowTitle = ui.Plain.Text("ecsctl " + m.options.Target).String()
	return v
}

func (m *screen) draw(c ui.Canvas) {
	for _, s := range m.slots() {
		m.drawSlot(c, s)
	}
	if m.StatusErr != nil || m.dialog != nil {
		c.Sub(body(m.size)).Restyle(func(s *ui.Style) {
			s.Bold = false
			if s.Fg != ui.Faint {
				s.Fg = ui.Muted
			}
		})
	}
	if m.logOverlayRows > 0 {
		m.drawSlot(c, m.logOverlaySlot())
	}
	if m.dialog != nil {
		m.dialog.draw(c.Sub(m.dialogRect()))
	}
	m.drawHeading(c)
	m.drawBottom(c)
}

func (m *screen) hasFocus(id paneID) bool {
	if m.prompting {
		return id == logID
	}
	return id == m.focus
}

func (m *screen) drawSlot(c ui.Canvas, s slot) {
	id := m.frontPane(s)
	p, inside, focused := m.panes[id], c.Sub(s.Rectangle), m.hasFocus(id) && m.dialog == nil
	if !s.bare() {
		border := ui.Faint
		if focused {
			border = ui.Accent
		}
		inside = inside.Frame(border, ui.Spaced(tabGap, m.tabs(s)...), p.footer())
	}
	switch {
	case m.catalog.Key != "" || id == logID:
		p.draw(inside, focused && (id != mapID || !m.entities.search.typing))
	case m.catalog.Err != nil:
		inside.Say(ui.Red, link.Message(m.catalog.Err))
	}
}

// tabs returns the titles of a slot's panes, with only digits for those behind if room is short.
func (m *screen) tabs(s slot) []ui.Line {
	front, tabs := m.frontPane(s), make([]ui.Line, len(s.panes))
	for _, brief := range []bool{false, true} {
		for i, id := range s.panes {
			tabs[i] = tabTitle(id, m.hasFocus(id))
			switch {
			case id == front:
			case brief:
				tabs[i] = ui.Muted.Text(strconv.Itoa(int(id) + 1))
			default:
				tabs[i] = ui.Muted.Text(tabs[i].String())
			}
		}
		if ui.Spaced(tabGap, tabs...).Width() <= s.Dx()-4 {
			break
		}
	}
	return tabs
}

func tabTitle(id paneID, focused bool) ui.Line {
	color := ui.Plain
	if focused {
		color = ui.Accent
	}
	return ui.Spaced(1, ui.Muted.Text(strconv.Itoa(int(id)+1)), color.Bold(paneNames[id]))
}

func (m *screen) dialogRect() image.Rectangle {
	all, size := body(m.size), m.dialog.size()
	w, h := min(size.X, all.Dx()), min(size.Y, all.Dy())
	return ui.Rect((all.Dx()-w)/2, all.Min.Y+(all.Dy()-h)/3, w, h)
}

func (m *screen) drawHeading(c ui.Canvas) {
	status := m.Status
	var state, place, flags ui.Line
	switch {
	case link.IsDisconnected(m.StatusErr):
		state = ui.Red.Bold("○ stale")
	case m.StatusErr != nil:
		state = ui.Red.Bold("○ no answer")
	case !m.HasStatus:
		return
	case status.Stop != nil:
		state = ui.Orange.Bold("■ stopped")
	case status.Paused:
		state = ui.Yellow.Bold("■ paused ")
	default:
		state = ui.Green.Bold("▶ running")
	}
	if status.Paused && status.Next != "" {
		place = ui.Join(ui.Muted.Text("next "), ui.Plain.Text(status.Next))
	}
	switch {
	case status.ReadOnly:
		flags = ui.Magenta.Text("read-only")
	case m.unsaved():
		flags = ui.Orange.Text("unsaved")
	}
	clock := ui.Spaced(2, state, ui.Join(ui.Muted.Text("tick "), ui.Plain.Text(tickText(status.Tick))))
	target := ui.Plain.Bold(m.options.Target).Fit(max(c.W/4, 8))
	watched, count := watchIndicator(m.watcher), ui.Muted.Text(countNoun(status.Entities, "entity"))
	left, right := ui.Spaced(2, ui.Accent.Bold(" ecsctl"), target, clock, place), ui.Spaced(2, watched, flags, count)
	crowded := func() bool { return left.Width()+right.Width()+1 >= c.W }
	if crowded() {
		left = ui.Spaced(1, ui.Space(1), target, clock, place)[1:]
	}
	if crowded() && (m.watcher == nil || !m.watcher.Failed) {
		right = ui.Spaced(2, flags, count)
	} else if crowded() {
		left, right = ui.Join(ui.Space(1), clock), ui.Spaced(2, watched, flags)
	}
	c.Put(0, 0, left)
	if !crowded() {
		c.PutRight(0, ui.Join(right, ui.Space(1)))
	}
}

// drawBottom draws the prompt or the last message, and the hints.
func (m *screen) drawBottom(c ui.Canvas) {
	c = c.Sub(ui.Rect(1, 0, c.W-2, c.H))
	var under ui.Line
	switch progress := m.prompt.Progress(); {
	case m.prompting:
		rows, cursor := m.prompt.View(c.W, c.H/2)
		top := c.H - 1 - len(rows)
		for i, row := range rows {
			c.Put(0, top+i, row.Left(c.W))
		}
		c.SetCursor(cursor.X, top+cursor.Y)
		under = m.prompt.Footer(c.W)
	case m.entities.search.typing && m.frontPane(m.slotOf(entitiesID)) != entitiesID:
		if problem := m.entities.drawFilter(c.Sub(ui.Rect(0, c.H-2, c.W/2, 1))); problem != "" {
			c.Put(c.W/2, c.H-2, ui.Red.Text(problem))
		}
	case m.message != nil:
		c.Put(0, c.H-2, m.message)
	case link.IsDisconnected(m.StatusErr) && m.Conn.CanRedial():
		c.Put(0, c.H-2, ui.Red.Text("the game is gone; this is its last view, until it is back"))
	case m.StatusErr != nil:
		c.Put(0, c.H-2, ui.Red.Text(m.StatusErr.Error()))
	case progress != nil:
		c.Put(0, c.H-2, progress)
	}
	if m.entities.search.typing {
		under = m.entities.search.menu.Line(c.W)
	}
	if wait := m.waitLine(); wait != nil && !m.prompting {
		under = wait
	}
	if under != nil {
		c.Put(0, c.H-1, under)
		return
	}
	room := c.W
	if m.dialog == nil && !m.prompting && !m.entities.search.typing {
		room = c.PutRight(c.H-1, ui.Spaced(2, ui.Hint(":", "prompt"), ui.Hint("?", "help"), ui.Hint("q", "quit"))) - 2
	}
	c.Put(0, c.H-1, ui.Hints(m.keys(), room))
}
