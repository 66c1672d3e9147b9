package inspector

import (
	"image"
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// tableViewer is a dialog that scrolls through a whole table in both directions. The header stays
// in view, and so does the first column if it is narrow. The inline prompt shows it too.
type tableViewer struct {
	table *prompt.Table
	close func()

	header       ui.Line
	rows         []ui.Line
	columnStarts []int

	// showsRecords is set while each row is shown as a record.
	showsRecords bool
	// records holds the lines of the records, wrapped to the window's width. It is nil until needed.
	records []ui.Line

	// window is the size of the area inside the frame.
	window image.Point
	// offset is how many cells the table has scrolled to the left, and how many rows up.
	offset image.Point
}

func newTableViewer(table *prompt.Table, onClose func()) *tableViewer {
	v := &tableViewer{table: table, close: onClose}
	v.header, v.rows, v.columnStarts = table.Whole()
	return v
}

// size asks for the whole screen.
func (v *tableViewer) size() image.Point { return image.Pt(math.MaxInt32, math.MaxInt32) }

func (v *tableViewer) input(tea.Msg) {}

func (v *tableViewer) keys() []ui.Binding {
	inGrid := ui.Unless(v.showsRecords, "records do not scroll sideways")
	motions := ui.Motions(v.visibleRows, v.scrollDown)
	motions[0].Hint = "down"
	motions[1].Hint = "up"
	return slices.Concat(
		[]ui.Binding{
			ui.Bind("right l", "the next column", v.scrollRight).Needs(inGrid).Hinted("right"),
			ui.Bind("left h", "the previous column", v.scrollLeft).Needs(inGrid).Hinted("left"),
		},
		motions,
		[]ui.Binding{
			ui.Bind("x", "show each row as a record, or on one line", v.switchRecords).Hinted("records"),
			ui.Bind("esc q ctrl+t ctrl+c", "close", v.close).Hinted("close"),
		},
	)
}

func (v *tableViewer) switchRecords() {
	v.showsRecords = !v.showsRecords
	v.offset = image.Point{}
}

// body returns the lines that scroll up and down.
func (v *tableViewer) body() []ui.Line {
	if !v.showsRecords {
		return v.rows
	}
	if v.records == nil {
		v.records = prompt.LayOut(v.table.Records(), v.window.X)
	}
	return v.records
}

// visibleRows returns how many lines of the body fit in the window.
func (v *tableViewer) visibleRows() int {
	if v.showsRecords {
		return max(v.window.Y, 1)
	}
	return max(v.window.Y-1, 1)
}

func (v *tableViewer) scrollDown(rows int) {
	lastTop := len(v.body()) - v.visibleRows()
	v.offset.Y = max(v.offset.Y+min(rows, lastTop-v.offset.Y), 0)
}

// pinnedWidth returns the width of the first column with its gap, if that column stays in view.
// Otherwise it returns 0.
func (v *tableViewer) pinnedWidth() int {
	if len(v.columnStarts) < 2 || v.columnStarts[1] > v.window.X/3 {
		return 0
	}
	return v.columnStarts[1]
}

// maxStep returns the most cells that one key scrolls by, so that no part of a wide column is skipped.
func (v *tableViewer) maxStep() int { return max(v.window.X-v.pinnedWidth()-1, 1) }

func (v *tableViewer) hasMoreOnRight() bool { return v.offset.X+v.window.X < v.header.Width() }

func (v *tableViewer) scrollRight() {
	if !v.hasMoreOnRight() {
		return
	}
	step := v.maxStep()
	edge := v.pinnedWidth() + v.offset.X
	for _, start := range v.columnStarts {
		if start > edge {
			step = min(step, start-edge)
		}
	}
	v.offset.X += step
}

func (v *tableViewer) scrollLeft() {
	step := min(v.maxStep(), v.offset.X)
	edge := v.pinnedWidth() + v.offset.X
	for _, start := range v.columnStarts {
		if start < edge {
			step = min(step, edge-start)
		}
	}
	v.offset.X -= step
}

// visiblePart returns the part of a line of the grid that is in the window.
func (v *tableViewer) visiblePart(line ui.Line) ui.Line {
	pinned := v.pinnedWidth()
	part := ui.Join(line.Cut(0, pinned), line.Cut(pinned+v.offset.X, line.Width()))
	return part.TrimRight().Fit(v.window.X)
}

// scrolledHeader returns the header. If the window starts inside a wide column, the name of that
// column moves along, so that it stays in view.
func (v *tableViewer) scrolledHeader() ui.Line {
	edge := v.pinnedWidth() + v.offset.X
	next, isAtStart := slices.BinarySearch(v.columnStarts, edge)
	if isAtStart || next == 0 {
		return v.header
	}
	end := v.header.Width()
	if next < len(v.columnStarts) {
		end = v.columnStarts[next]
	}
	name := v.header.Cut(v.columnStarts[next-1], end).TrimRight()
	return ui.Join(v.header.Cut(0, edge), name.Left(end-edge), v.header.Cut(end, v.header.Width()))
}

func (v *tableViewer) resize(window image.Point) {
	if window.X != v.window.X {
		v.records = nil
		v.offset.X = 0
	}
	v.window = window
	v.scrollDown(0) // A taller window may now reach past the last row.
}

// footer says in which directions there is more to see.
func (v *tableViewer) footer() ui.Line {
	var parts []ui.Line
	if below := len(v.body()) - v.offset.Y - v.visibleRows(); below > 0 {
		parts = append(parts, ui.Muted.Text(formatCount(below)+" more ↓"))
	}
	if v.offset.X > 0 {
		parts = append(parts, ui.Muted.Text("← more"))
	}
	if !v.showsRecords && v.hasMoreOnRight() {
		parts = append(parts, ui.Muted.Text("more →"))
	}
	return ui.Spaced(2, parts...)
}

func (v *tableViewer) draw(c ui.Canvas) {
	v.resize(image.Pt(max(c.W-dialogMargins, 1), c.H-borderSize))
	c = box(c, v.table.Count(), v.footer())
	if !v.showsRecords {
		c.Put(0, 0, v.visiblePart(v.scrolledHeader()))
		c = c.Below(1)
	}
	lines := v.body()[v.offset.Y:]
	for y, line := range lines[:min(len(lines), v.visibleRows())] {
		if !v.showsRecords {
			line = v.visiblePart(line)
		}
		c.Put(0, y, line)
	}
}
