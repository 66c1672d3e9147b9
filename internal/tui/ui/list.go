package ui

import "math"

// List tracks the cursor and the scroll position of a list. It holds no rows itself, so its owner
// needs to read only the visible rows of a very long list.
type List struct {
	Cursor int // the index of the selected row
	Top    int // the index of the first visible row
	Len    int // the number of rows in the list
	Height int // the number of rows that fit in the window
}

// Resize sets the number of rows and the height of the window, and keeps the cursor visible.
func (l *List) Resize(length, height int) {
	l.Len = length
	l.Height = max(height, 1)
	l.MoveTo(l.Cursor)
}

// MoveTo puts the cursor on the given row, or on the nearest one that exists, and scrolls as
// little as possible to show it.
func (l *List) MoveTo(row int) {
	l.Cursor = max(min(row, l.Len-1), 0)

	minTop := l.Cursor - l.Height + 1
	maxTop := min(l.Cursor, l.Len-l.Height)
	l.Top = max(min(max(l.Top, minTop), maxTop), 0)
}

// Visible returns the range [from, to) of the rows in the window.
func (l *List) Visible() (from, to int) { return l.Top, min(l.Top+l.Height, l.Len) }

// Motions returns the standard key bindings for moving through a list. The first two bindings are
// always "next row" and "previous row".
//
// Each binding calls move with the number of rows to move by, which is negative for moving up. The
// number may go past either end of the list, so move must clamp it. pageSize returns the number of
// rows in a page.
func Motions(pageSize func() int, move func(rows int)) []Binding {
	const allTheWay = math.MaxInt32
	halfPage := func() int { return (pageSize() + 1) / 2 }
	return []Binding{
		Bind("j down", "next row", func() { move(1) }),
		Bind("k up", "previous row", func() { move(-1) }),
		Bind("pgdown ctrl+f", "a page down", func() { move(pageSize()) }),
		Bind("pgup ctrl+b", "a page up", func() { move(-pageSize()) }),
		Bind("ctrl+d", "half a page down", func() { move(halfPage()) }),
		Bind("ctrl+u", "half a page up", func() { move(-halfPage()) }),
		Bind("g home", "first row", func() { move(-allTheWay) }),
		Bind("G end", "last row", func() { move(allTheWay) }),
	}
}
