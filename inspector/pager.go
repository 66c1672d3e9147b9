package inspector

import (
	"image"

	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const minPagerTextWidth = 30

// pager is a dialog that scrolls through text that may be too long for the screen.
type pager struct {
	title string
	lines []prompt.Output
	// textWidth is the width at which no line needs wrapping.
	textWidth int
	close     func()

	// rows holds the lines, laid out for the width of the viewport.
	rows []ui.Line
	// viewport scrolls through the plain text of rows. The pager draws the visible rows itself,
	// because a canvas takes styled lines and not escape sequences.
	viewport viewport.Model
}

func newPager(title string, lines []prompt.Output, onClose func()) *pager {
	textWidth := max(ui.Plain.Text(title).Width(), minPagerTextWidth)
	for _, line := range lines {
		textWidth = max(textWidth, line.Width())
	}
	p := &pager{
		title:     title,
		lines:     lines,
		textWidth: textWidth,
		close:     onClose,
		viewport:  viewport.New(),
	}
	p.wrap(textWidth)
	return p
}

// wrap fills the viewport with the lines. Text wraps at the given width, and a table is cut to fit it.
func (p *pager) wrap(width int) {
	p.rows = prompt.LayOut(p.lines, width)
	text := make([]string, len(p.rows))
	for i, row := range p.rows {
		text[i] = row.String()
	}
	p.viewport.SetWidth(width)
	p.viewport.SetContentLines(text)
}

// resize fits the viewport to a text area of the given size.
func (p *pager) resize(width, height int) {
	p.viewport.SetHeight(height)
	if width != p.viewport.Width() {
		p.wrap(width)
	}
	p.scroll(0) // A taller viewport may now reach past the last row.
}

func (p *pager) scroll(rows int) { p.viewport.SetYOffset(p.viewport.YOffset() + rows) }

func (p *pager) size() image.Point {
	return image.Pt(dialogMargins+p.textWidth, borderSize+len(p.rows))
}

func (p *pager) draw(c ui.Canvas) { p.drawText(c) }

// drawText draws the dialog, and returns the canvas of the text inside its frame.
func (p *pager) drawText(c ui.Canvas) ui.Canvas {
	p.resize(c.W-dialogMargins, c.H-borderSize)
	top := p.viewport.YOffset()
	bottom := min(top+p.viewport.Height(), len(p.rows))

	var footer ui.Line
	if below := len(p.rows) - bottom; below > 0 {
		footer = ui.Muted.Text(formatCount(below) + " more ↓")
	}
	c = box(c, p.title, footer)
	for y, row := range p.rows[top:bottom] {
		c.Put(0, y, row)
	}
	return c
}

func (p *pager) keys() []ui.Binding {
	motions := ui.Motions(func() int { return p.viewport.Height() }, p.scroll)
	motions[0].Hint = "down"
	motions[1].Hint = "up"
	return append(motions, ui.Bind("esc q enter ? ctrl+c", "close", p.close).Hinted("close"))
}

func (p *pager) input(tea.Msg) {}
