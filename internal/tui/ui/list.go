package ui

import "math"

// List is a cursor in some rows, and the window that shows them.
type List struct {
	Cursor, Top int
	Len, Height int
}

// Resize sets the number of rows and the height of the window.
func (l *List) Resize(length, height int) {
	l.Len, l.Height = length, max(height, 1)
	l.MoveTo(l.Cursor)
}

// MoveTo puts the cursor on a row, or the nearest, and scrolls to show it.
func (l *List) MoveTo(row int) {
	l.Cursor = max(min(row, l.Len-1), 0)
	l.Top = max(min(max(l.Top, l.Cursor-l.Height+1), l.Cursor, l.Len-l.Height), 0)
}

// Visible returns the range of rows in the window.
func (l *List) Visible() (from, to int) { return l.Top, min(l.Top+l.Height, l.Len) }

// Motions returns the keys that move through rows. by gets the distance, and
// page says how far a page is.
func Motions(page func() int, by func(rows int)) []Binding {
	const far = math.MaxInt32
	return []Binding{
		Bind("j down", "next row", func() { by(1) }),
		Bind("k up", "previous row", func() { by(-1) }),
		Bind("pgdown ctrl+f", "a page down", func() { by(page()) }),
		Bind("pgup ctrl+b", "a page up", func() { by(-page()) }),
		Bind("ctrl+d", "half a page down", func() { by((page() + 1) / 2) }),
		Bind("ctrl+u", "half a page up", func() { by(-(page() + 1) / 2) }),
		Bind("g home", "first row", func() { by(-far) }),
		Bind("G end", "last row", func() { by(far) }),
	}
}

// Column is a column of a [Table].
type Column struct {
	Title Line
	Right bool
	// Loose marks a column that takes what width is left, and is the first to give it up.
	Loose bool
}

// Table lines up rows of cells. Its columns grow to fit but never shrink by
// themselves, so that changing values do not make them jump.
type Table struct {
	widths []int
}

// Reset lets the columns shrink.
func (t *Table) Reset() { t.widths = nil }

// Lines returns the heading and then the rows, at most width wide.
func (t *Table) Lines(columns []Column, rows [][]Line, width int) []Line {
	if len(t.widths) != len(columns) {
		t.widths = make([]int, len(columns))
	}
	heading := make([]Line, len(columns))
	for i, c := range columns {
		heading[i] = c.Title
	}
	rows = append([][]Line{heading}, rows...)
	for _, row := range rows {
		for i, cell := range row {
			t.widths[i] = max(t.widths[i], cell.Fit(width).Width())
		}
	}
	widths := squeeze(t.widths, columns, width)
	lines := make([]Line, len(rows))
	for n, row := range rows {
		cells := make([]Line, len(row))
		for i, cell := range row {
			switch {
			case columns[i].Loose && widths[i] < min(4, t.widths[i]):
			case columns[i].Right:
				cells[i] = cell.Right(widths[i])
			default:
				cells[i] = cell.Left(widths[i])
			}
		}
		lines[n] = Spaced(columnGap, cells...)
	}
	return lines
}

const columnGap = 2

// squeeze narrows the loose columns, and then the widest, until all fit.
func squeeze(wanted []int, columns []Column, width int) []int {
	const narrowest = 6
	widths := append([]int(nil), wanted...)
	for {
		excess, victim := -width-columnGap, -1
		for i, w := range widths {
			if w == 0 {
				continue
			}
			excess += w + columnGap
			switch loose := columns[i].Loose; {
			case !loose && w <= narrowest:
			case victim < 0, loose && !columns[victim].Loose, loose == columns[victim].Loose && w >= widths[victim]:
				victim = i
			}
		}
		if excess <= 0 || victim < 0 {
			return widths
		}
		widths[victim]--
	}
}
