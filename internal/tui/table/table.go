// Package table computes the layout of a table: the width of each column and the padding around
// each cell. It works on widths alone, so that it serves both the plain text of package render and
// the styled lines of package ui.
package table

import "slices"

const (
	// Gap is the number of spaces between two columns.
	Gap = 2
	// minWidth is the width below which [Layout.Fit] does not shrink an ordinary column.
	minWidth = 6
	// minFlexibleWidth is the width below which a shrunken flexible column is hidden.
	minFlexibleWidth = 4
)

// Column is the layout of one column.
type Column struct {
	Width      int
	AlignRight bool
	// MinWidth is the width below which [Layout.FitLeading] does not shrink the column.
	MinWidth int
	// Flexible marks a column that shrinks before the others do, and may disappear.
	Flexible bool
	// Hidden is set by [Layout.Fit] on a column that is empty or has no room.
	Hidden bool
}

// Layout is the columns of a table, from left to right.
type Layout []Column

// Grow widens a column, if necessary, to hold a cell of the given width.
func (l Layout) Grow(column, cellWidth int) {
	l[column].Width = max(l[column].Width, cellWidth)
}

// Fit returns a copy of l that is at most width wide, if that is possible. It shrinks the flexible
// columns first, and then the widest of the others.
func (l Layout) Fit(width int) Layout {
	fitted := slices.Clone(l)
	for fitted.width() > width {
		i := fitted.nextToShrink()
		if i < 0 {
			break
		}
		fitted[i].Width--
	}

	for i, column := range fitted {
		tooNarrow := column.Flexible && column.Width < min(minFlexibleWidth, l[i].Width)
		fitted[i].Hidden = column.Width == 0 || tooNarrow
	}
	return fitted
}

// FitLeading returns a copy of l that shows as many of its first columns as fit in width, and hides
// the rest. It shrinks the widest columns first, and none below its MinWidth. The first column is
// never hidden.
func (l Layout) FitLeading(width int) Layout {
	// Each column that has room starts at its least width.
	fitted := slices.Clone(l)
	spare := width + Gap
	for i := range fitted {
		fitted[i].Width = min(l[i].Width, l[i].MinWidth, width)
		needed := Gap + fitted[i].Width
		fitted[i].Hidden = i > 0 && (fitted[i-1].Hidden || needed > spare)
		if !fitted[i].Hidden {
			spare -= needed
		}
	}

	// The spare cells go one at a time to the narrowest column that is still cut.
	for range spare {
		narrowest := -1
		for i, column := range fitted {
			isCut := !column.Hidden && column.Width < l[i].Width
			if isCut && (narrowest < 0 || column.Width < fitted[narrowest].Width) {
				narrowest = i
			}
		}
		if narrowest < 0 {
			break
		}
		fitted[narrowest].Width++
	}
	return fitted
}

// Starts returns the position at which each column starts, in a layout that hides none.
func (l Layout) Starts() []int {
	starts := make([]int, len(l))
	for i := 1; i < len(l); i++ {
		starts[i] = starts[i-1] + l[i-1].Width + Gap
	}
	return starts
}

// width returns the total width of the columns that are not empty, with the gaps between them.
func (l Layout) width() int {
	total := -Gap
	for _, column := range l {
		if column.Width > 0 {
			total += Gap + column.Width
		}
	}
	return total
}

// nextToShrink returns the index of the column that should lose a cell next, or -1 if none can.
func (l Layout) nextToShrink() int {
	best := -1
	for i, column := range l {
		canShrink := column.Width > minWidth || (column.Flexible && column.Width > 0)
		if canShrink && (best < 0 || column.shrinksBefore(l[best])) {
			best = i
		}
	}
	return best
}

// shrinksBefore reports whether c should shrink before a column to its left.
func (c Column) shrinksBefore(left Column) bool {
	if c.Flexible != left.Flexible {
		return c.Flexible
	}
	return c.Width >= left.Width
}

// Padding returns the number of spaces to put before and after a cell that fits its column. The
// spaces before the cell include the gap that separates it from the previous visible column.
func (l Layout) Padding(column, cellWidth int) (before, after int) {
	if slices.ContainsFunc(l[:column], func(c Column) bool { return !c.Hidden }) {
		before = Gap
	}
	spare := l[column].Width - cellWidth
	if l[column].AlignRight {
		return before + spare, 0
	}
	return before, spare
}
