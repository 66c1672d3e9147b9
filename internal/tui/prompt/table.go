package prompt

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/table"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

const (
	// minCutWidth is the width below which a column is not cut. A table that is still too wide loses
	// its last columns instead, since a shorter piece of a value says too little.
	minCutWidth = 10
	// maxHeadingWidth is the width up to which a column's heading is never cut.
	maxHeadingWidth = 20
)

// Table is a result with rows and columns. It is laid out each time that it is shown, for the width
// that is available then.
type Table struct {
	// Advice tells the user how to see what a grid leaves out.
	Advice string

	header []ui.Line
	rows   [][]ui.Line
	// total is the number of rows that matched, which may be more than the table holds.
	total int
	// isRecord is set for a result that is always shown as one record, such as that of info.
	isRecord bool

	// whole is the layout in which no cell is cut.
	whole table.Layout
	// fitted caches the layout for fittedWidth.
	fitted      table.Layout
	fittedWidth int
}

// NewTable returns the table of a result.
func NewTable(result repl.Rows) *Table {
	layout, cells := render.Cells(result)
	t := &Table{
		Advice:   `ctrl+t scrolls the table, \x shows records`,
		total:    result.Total,
		isRecord: result.Record,
		whole:    layout,
	}
	for column, name := range cells[0] {
		t.header = append(t.header, ui.Muted.Bold(name))
		t.whole.Grow(column, t.header[column].Width())
	}
	for _, texts := range cells[1:] {
		row := make([]ui.Line, len(texts))
		for column, text := range texts {
			row[column] = colorLines(text, func(_ int, line string) ui.Line { return HighlightValue(line) })[0]
			t.whole.Grow(column, row[column].Width())
		}
		t.rows = append(t.rows, row)
	}
	for column, heading := range t.header {
		t.whole[column].MinWidth = max(min(heading.Width(), maxHeadingWidth), minCutWidth)
		if t.whole[column].AlignRight {
			t.whole[column].MinWidth = max(t.whole[column].MinWidth, t.widestValue(column)) // A cut number would mislead.
		}
	}
	return t
}

func (t *Table) widestValue(column int) (width int) {
	for _, row := range t.rows {
		width = max(width, row[column].Width())
	}
	return width
}

// Whole returns the header and the rows with nothing cut, and the position at which each column starts.
func (t *Table) Whole() (header ui.Line, rows []ui.Line, columnStarts []int) {
	for _, row := range t.rows {
		rows = append(rows, ui.AlignRow(t.whole, row))
	}
	return ui.AlignRow(t.whole, t.header), rows, t.whole.Starts()
}

// Count says how many rows the table has, and how many matched if that is more.
func (t *Table) Count() string {
	if len(t.rows) < t.total {
		return fmt.Sprintf("%d of %d rows", len(t.rows), t.total)
	}
	return names.Count(len(t.rows), "row")
}

// Grid returns the table as a header and one line for each row. The lines never wrap. They are cut
// to fit, and a note at the end says so.
func (t *Table) Grid() []Output {
	if t.isRecord {
		return t.Records()
	}
	header := t.gridLine(t.header)
	lines := []Output{header}
	for _, row := range t.rows {
		line := t.gridLine(row)
		line.Header = &header
		lines = append(lines, line)
	}
	return append(lines, Output{Line: t.countNote(), layOut: t.notes})
}

func (t *Table) gridLine(cells []ui.Line) Output {
	return Output{
		Line: ui.AlignRow(t.whole, cells),
		layOut: func(width int) []ui.Line {
			return []ui.Line{ui.AlignRow(t.layoutFor(width), cells).TrimRight().Fit(width)}
		},
	}
}

func (t *Table) layoutFor(width int) table.Layout {
	if t.fitted == nil || t.fittedWidth != width {
		t.fitted = t.whole.FitLeading(width)
		t.fittedWidth = width
	}
	return t.fitted
}

// countNote returns the note about rows that the table lacks, or nil if it has them all.
func (t *Table) countNote() ui.Line {
	if len(t.rows) >= t.total {
		return nil
	}
	return ui.Muted.Text("(" + t.Count() + ")")
}

// notes returns the lines that say what a grid of the given width leaves out.
func (t *Table) notes(width int) []ui.Line {
	var lines []ui.Line
	if note := t.countNote(); note != nil {
		lines = note.Wrap(width)
	}

	hidden := 0
	isCut := false
	for i, column := range t.layoutFor(width) {
		switch {
		case column.Hidden:
			hidden++
		case column.Width < t.whole[i].Width:
			isCut = true
		}
	}
	switch {
	case hidden > 0:
		return append(lines, ui.Muted.Text("("+names.Count(hidden, "more column")+"; "+t.Advice+")").Wrap(width)...)
	case isCut:
		return append(lines, ui.Muted.Text("(cut to fit; "+t.Advice+")").Wrap(width)...)
	}
	return lines
}

// Records returns each row as a record, with one column's name and whole value on each line.
func (t *Table) Records() []Output {
	if len(t.rows) == 0 {
		return Plain(ui.Muted.Text("(0 rows)"))
	}
	nameWidth := 0
	for _, name := range t.header {
		nameWidth = max(nameWidth, name.Width())
	}

	var lines []Output
	for i, row := range t.rows {
		if !t.isRecord {
			rule := strings.Repeat("─", nameWidth)
			lines = append(lines, Plain(ui.Faint.Text(fmt.Sprintf("%s  row %d", rule, i+1)))...)
		}
		for column, value := range row {
			lines = append(lines, recordLine(t.header[column].Left(nameWidth), value))
		}
	}
	if note := t.countNote(); note != nil {
		lines = append(lines, Plain(note)...)
	}
	return lines
}

// recordLine returns a name and its value. A long value continues under its own start.
func recordLine(name, value ui.Line) Output {
	label := ui.Join(name, ui.Space(table.Gap))
	whole := ui.Join(label, value)
	layOut := func(width int) []ui.Line {
		indent := label.Width()
		if width-indent < minCutWidth {
			return whole.Wrap(width)
		}
		rows := value.Wrap(width - indent)
		prefix := label
		for i, row := range rows {
			rows[i] = ui.Join(prefix, row)
			prefix = ui.Space(indent)
		}
		return rows
	}
	return Output{Line: whole, layOut: layOut}
}
