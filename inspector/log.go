package inspector

import (
	"image"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

const maxLogLines = 5000

// logPane shows the commands that were typed or given by key, with their results.
type logPane struct {
	lines []prompt.Output
	// tableKey returns a binding of the given keys that opens the last table.
	tableKey func(keys string) ui.Binding
	// printResult appends a result as the prompt would, so that a table never wraps.
	printResult func(repl.Result)
	// linesBelow is the number of lines below the window. It is 0 when the log shows its end.
	linesBelow int
	size       image.Point
}

// print appends lines of plain text.
func (p *logPane) print(lines ...ui.Line) { p.printOutput(prompt.Plain(lines...)...) }

// printOutput appends lines. If the user has scrolled up, the window stays where it is.
func (p *logPane) printOutput(lines ...prompt.Output) {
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
	sameText := func(logged prompt.Output, line ui.Line) bool { return slices.Equal(logged.Line, line) }
	return slices.EqualFunc(p.lines[max(len(p.lines)-len(lines), 0):], lines, sameText)
}

// lastLine returns the last line that has any text, or nil.
func (p *logPane) lastLine() ui.Line {
	for _, line := range slices.Backward(p.lines) {
		if len(line.Line) > 0 {
			return line.Line
		}
	}
	return nil
}

// lastCommand returns the last command and its output.
func (p *logPane) lastCommand() []prompt.Output {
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
		rows += len(line.Rows(p.size.X - 2))
	}
	return len(p.lines)
}

func (p *logPane) click(image.Point) {}

func (p *logPane) keys() []ui.Binding {
	return []ui.Binding{
		p.tableKey("enter right ctrl+t").Hinted("table"),
		ui.Bind("ctrl+l", "clear the log", p.clear).Hinted("clear"),
	}
}

func (p *logPane) footer() ui.Line {
	switch {
	case p.linesBelow > 0:
		return ui.Muted.Text(formatCount(p.linesBelow) + " more ↓")
	case overflows(p.lastCommand(), p.size):
		return ui.Muted.Text("pgup for more")
	}
	return nil
}

// overflows reports whether lines take more rows than a window of the given size has.
func overflows(lines []prompt.Output, size image.Point) bool {
	rows := 0
	for _, line := range lines {
		rows += len(line.Rows(size.X - 2))
		if rows > size.Y {
			return true
		}
	}
	return false
}

func (p *logPane) draw(c ui.Canvas, _ bool) {
	if len(p.lines) == 0 {
		c.DrawMessage(ui.Muted, "Commands and their results show here, also those given by key. At the prompt, try help.")
	}
	var rows []ui.Line
	var top prompt.Output
	for i := len(p.lines) - p.linesBelow - 1; i >= 0 && len(rows) < c.H; i-- {
		top = p.lines[i]
		rows = append(top.Rows(c.W-2), rows...)
	}
	rows = rows[max(len(rows)-c.H, 0):]
	if top.Header != nil && len(rows) > 1 {
		// The window starts in the middle of a table, whose header stays in view.
		rows[0] = top.Header.Rows(c.W - 2)[0]
	}
	for y, row := range rows {
		c.Put(1, y, row)
	}
}
