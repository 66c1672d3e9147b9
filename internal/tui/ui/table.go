package ui

import "github.com/ecsctl/ecsctl/internal/tui/table"

// Column describes one column of a [Table].
type Column struct {
	Title Line
	// Right aligns the title and the cells to the right.
	Right bool
	// Loose marks a column that is the first to shrink when the table is too wide.
	Loose bool
}

// Table aligns rows of styled cells in columns. It remembers the widest cell that each column has
// held, so that the columns do not jump about as values change.
type Table struct {
	layout table.Layout
}

// Reset forgets the remembered widths, so that the columns can shrink.
func (t *Table) Reset() { t.layout = nil }

// Lines returns the heading line followed by one line for each row, fitted to the given width.
func (t *Table) Lines(columns []Column, rows [][]Line, width int) []Line {
	if len(t.layout) != len(columns) {
		t.layout = make(table.Layout, len(columns))
	}
	heading := make([]Line, len(columns))
	for i, column := range columns {
		heading[i] = column.Title
		t.layout[i].AlignRight = column.Right
		t.layout[i].Flexible = column.Loose
	}
	rows = append([][]Line{heading}, rows...)

	for _, row := range rows {
		for i, cell := range row {
			t.layout.Grow(i, cell.Fit(width).Width())
		}
	}
	fitted := t.layout.Fit(width)

	lines := make([]Line, len(rows))
	for i, row := range rows {
		lines[i] = AlignRow(fitted, row)
	}
	return lines
}

// AlignRow returns the cells of a row as one line, with each cell cut or padded to fit its column.
func AlignRow(layout table.Layout, row []Line) Line {
	var line Line
	for i, cell := range row {
		if layout[i].Hidden {
			continue
		}
		cell = cell.Fit(layout[i].Width)
		before, after := layout.Padding(i, cell.Width())
		line = line.appendSpaces(before)
		line = append(line, cell...)
		line = line.appendSpaces(after)
	}
	return line
}
