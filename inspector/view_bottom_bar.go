package inspector

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// drawBottomBar draws the last two rows of the screen. The upper row holds the prompt, the filter
// or a message, and the lower row holds the key hints or something that replaces them.
func (m *screen) drawBottomBar(c ui.Canvas) {
	c = c.Sub(ui.Rect(1, 0, c.W-2, c.H))
	messageRow := c.H - bottomBarRows
	hintRow := c.H - 1

	switch {
	case m.prompting:
		m.drawPrompt(c, messageRow)
	case m.entities.search.typing && m.frontPane(m.slotOf(entitiesID)) != entitiesID:
		// The pane that normally shows the filter is behind another tab.
		problem := m.entities.drawFilter(c.Sub(ui.Rect(0, messageRow, c.W/2, 1)))
		c.Put(c.W/2, messageRow, ui.Red.Text(problem))
	default:
		c.Put(0, messageRow, m.messageLine())
	}

	if line := m.hintReplacement(c.W); line != nil {
		c.Put(0, hintRow, line)
	} else {
		m.drawHints(c, hintRow)
	}
}

// drawPrompt draws the prompt so that it ends on lastRow. A long command grows upwards, over at
// most half of the screen.
func (m *screen) drawPrompt(c ui.Canvas, lastRow int) {
	rows, cursor := m.prompt.View(c.W, c.H/2)
	top := lastRow + 1 - len(rows)
	for i, row := range rows {
		c.Put(0, top+i, row.Left(c.W))
	}
	c.SetCursor(cursor.X, top+cursor.Y)
}

// messageLine returns the latest message, a connection error or the progress of a running command,
// in that order of priority.
func (m *screen) messageLine() ui.Line {
	switch {
	case m.message != nil:
		return m.message
	case link.IsDisconnected(m.StatusErr) && m.Conn.CanRedial():
		return ui.Red.Text("the game is gone; this is its last view, until it is back")
	case m.StatusErr != nil:
		return ui.Red.Text(m.StatusErr.Error())
	}
	return m.prompt.Progress()
}

// hintReplacement returns the wait notice, completion menu or progress line that takes the place of
// the key hints. It returns nil if the hints should show.
func (m *screen) hintReplacement(width int) ui.Line {
	waitNotice := m.waitLine()
	switch {
	case waitNotice != nil && !m.prompting:
		return waitNotice
	case m.entities.search.typing:
		return m.entities.search.menu.Line(width)
	case m.prompting:
		if footer := m.prompt.Footer(width); footer != nil {
			return footer
		}
		return m.presentNotice()
	}
	return nil
}

// presentNotice warns that the prompt does not follow the panes into the past. It returns nil while
// the panes show the present.
func (m *screen) presentNotice() ui.Line {
	moment := m.Moment()
	if moment == nil {
		return nil
	}
	prefix := fmt.Sprintf("at %d", moment.TickUnderWay())
	if moment.Step > 0 {
		prefix += fmt.Sprintf(" step %d", moment.Step)
	}
	return ui.Yellow.Text("commands run in the present; to read the past, start with: " + prefix)
}

// drawHints draws the hints for the active keys. The hints for the global keys are on the right,
// unless a dialog or a text field takes those keys.
func (m *screen) drawHints(c ui.Canvas, row int) {
	const gap = 2
	width := c.W
	if m.dialog == nil && !m.prompting && !m.entities.search.typing && !m.entity.search.typing {
		global := ui.Spaced(gap, ui.Hint(":", "prompt"), ui.Hint("?", "help"), ui.Hint("q", "quit"))
		width = c.PutRight(row, global) - gap
	}
	c.Put(0, row, ui.Hints(m.keys(), width))
}
