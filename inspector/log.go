package inspector

import (
	"image"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const maxLogLines = 5000

// logPane shows the commands that were typed or given by key, with their results.
type logPane struct {
	lines []ui.Line
	// linesBelow is the number of lines below the window. It is 0 when the log shows its end.
	linesBelow int
	size       image.Point
}

// print appends lines. If the user has scrolled up, the window stays where it is.
func (p *logPane) print(lines ...ui.Line) {
	p.lines = append(p.lines, lines...)
	if p.linesBelow > 0 {
		p.linesBelow += len(lines)
	}
	p.lines = p.lines[max(len(p.lines)-maxLogLines, 0):]
	p.move(0) // keeps the window within the lines that remain
}

func (p *logPane) scrollToEnd() { p.linesBelow = 0 }

func (p *logPane) clear() {
	p.lines = nil
	p.linesBelow = 0
}

func (p *logPane) endsWith(lines []ui.Line) bool {
	return slices.EqualFunc(p.lines[max(len(p.lines)-len(lines), 0):], lines, slices.Equal)
}

// lastCommand returns the last command and its output.
func (p *logPane) lastCommand() []ui.Line {
	for i, line := range slices.Backward(p.lines) {
		if strings.HasPrefix(line.String(), "› ") {
			return p.lines[i:]
		}
	}
	return p.lines
}

func (p *logPane) sync(size image.Point) { p.size = size }

func (p *logPane) move(rows int) {
	maxBelow := len(p.lines) - p.firstPageLines()
	p.linesBelow = max(min(p.linesBelow-rows, maxBelow), 0)
}

// firstPageLines returns how many lines fill the window when it is scrolled to the top.
func (p *logPane) firstPageLines() int {
	rows := 0
	for i, line := range p.lines {
		if rows >= p.size.Y {
			return i
		}
		rows += len(line.Wrap(p.size.X - 2))
	}
	return len(p.lines)
}

func (p *logPane) click(image.Point) {}

func (p *logPane) keys() []ui.Binding {
	return []ui.Binding{ui.Bind("ctrl+l", "clear the log", p.clear).Hinted("clear")}
}

func (p *logPane) footer() ui.Line {
	switch {
	case p.linesBelow > 0:
		return ui.Muted.Text(formatCount(p.linesBelow) + " more ↓")
	case len(p.lastCommand()) > p.size.Y:
		return ui.Muted.Text("pgup for more")
	}
	return nil
}

func (p *logPane) draw(c ui.Canvas, _ bool) {
	if len(p.lines) == 0 {
		c.DrawMessage(ui.Muted, "Commands and their results show here, also those given by key. At the prompt, try help.")
	}
	var rows []ui.Line
	for i := len(p.lines) - p.linesBelow - 1; i >= 0 && len(rows) < c.H; i-- {
		rows = append(p.lines[i].Wrap(c.W-2), rows...)
	}
	for y, row := range rows[max(len(rows)-c.H, 0):] {
		c.Put(1, y, row)
	}
}
