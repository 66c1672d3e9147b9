package render

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/internal/tui/table"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// maxValueWidth is the width at which a list or struct is truncated in a table of several columns.
const maxValueWidth = 120

// formatRecord formats a single row vertically, with one column name and its value on each line.
func formatRecord(r repl.Rows) string {
	var rows [][]string
	for i, name := range r.Columns {
		rows = append(rows, []string{escape.Line(name), formatCell(r.Rows[0][i])})
	}
	return alignRows(make(table.Layout, 2), rows)
}

// Cells returns the text of every cell of a table, with the header as the first row. The layout has
// the alignment of each column, and no widths yet.
func Cells(r repl.Rows) (table.Layout, [][]string) {
	header := make([]string, len(r.Columns))
	layout := make(table.Layout, len(r.Columns))
	for i, name := range r.Columns {
		header[i] = escape.Line(name)
		layout[i].AlignRight = isNumericColumn(r.Rows, i)
	}

	rows := [][]string{header}
	for _, values := range r.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = formatTableCell(value)
		}
		rows = append(rows, row)
	}
	return layout, rows
}

// formatTable formats rows under a header, and ends with a note about anything that was left out.
func formatTable(r repl.Rows) string {
	layout, rows := Cells(r)
	truncated := false
	for n, values := range r.Rows {
		row := rows[n+1]
		for i, value := range values {
			_, isString := value.(string)
			if len(values) > 1 && !isString && ansi.StringWidth(row[i]) > maxValueWidth {
				row[i] = ansi.Truncate(row[i], maxValueWidth, "…")
				truncated = true
			}
		}
	}

	text := alignRows(layout, rows)
	if len(r.Rows) < r.Total {
		text += fmt.Sprintf("\n(%d of %d rows)", len(r.Rows), r.Total)
	}
	if truncated {
		text += "\n(long values are cut; print shows one whole)"
	}
	return text
}

// isNumericColumn reports whether a column holds at least one number, and otherwise only nils.
func isNumericColumn(rows [][]any, column int) bool {
	hasNumber := false
	for _, row := range rows {
		switch row[column].(type) {
		case nil:
		case int64, uint64, float64:
			hasNumber = true
		default:
			return false
		}
	}
	return hasNumber
}

// formatCell formats a value for a cell. A string has no quotes, and nil is empty.
func formatCell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return escape.Line(value)
	}
	return escape.Line(schema.Format(value))
}

// formatTableCell is like formatCell, but also drops the quotes in a list of plain names.
func formatTableCell(value any) string {
	items, isList := value.([]any)
	if !isList {
		return formatCell(value)
	}
	words := make([]string, len(items))
	for i, item := range items {
		word, isString := item.(string)
		if !isString || !names.Bare(word) {
			return formatCell(value)
		}
		words[i] = word
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// alignRows widens the columns of layout to hold every cell, and returns the rows as aligned lines.
func alignRows(layout table.Layout, rows [][]string) string {
	for _, row := range rows {
		for i, cell := range row {
			layout.Grow(i, ansi.StringWidth(cell))
		}
	}

	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			before, after := layout.Padding(i, ansi.StringWidth(cell))
			line.WriteString(strings.Repeat(" ", before))
			line.WriteString(cell)
			line.WriteString(strings.Repeat(" ", after))
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return strings.Join(lines, "\n")
}
