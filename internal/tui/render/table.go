package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// Text spells a result for a person, with no final newline.
func Text(result repl.Result) string {
	switch r := result.(type) {
	case repl.Value:
		if text, ok := r.Value.(string); ok {
			return Lines(text)
		}
		return Line(schema.Format(r.Value))
	case repl.Rows:
		return rows(r)
	case repl.Entity:
		return entity(r)
	case repl.Changes:
		lines := []string{Line(r.Title)}
		for _, c := range r.Changes {
			lines = append(lines, "  "+Change(c))
		}
		if r.Summary != "" {
			lines = append(lines, "  … "+Line(r.Summary))
		}
		return strings.Join(lines, "\n")
	case repl.Stop:
		return "stopped: " + Lines(r.Message)
	case repl.Saved:
		return "saved " + Lines(r.Path)
	case repl.Note:
		if r.Warning {
			return "warning: " + Lines(r.Text)
		}
		return Lines(r.Text)
	case repl.Text: // it may be code, which keeps its tabs
		parts := strings.Split(r.Text, "\t")
		for i, part := range parts {
			parts[i] = Lines(part)
		}
		return strings.Join(parts, "\t")
	}
	return ""
}

func rows(r repl.Rows) string {
	var cells [][]string
	if r.Record {
		for i, name := range r.Columns {
			cells = append(cells, []string{Line(name), Cell(r.Rows[0][i])})
		}
		return align(cells, nil)
	}
	header, numeric := make([]string, len(r.Columns)), make([]bool, len(r.Columns))
	for i, name := range r.Columns {
		header[i] = Line(name)
		numeric[i] = slices.ContainsFunc(r.Rows, func(row []any) bool { return row[i] != nil }) &&
			!slices.ContainsFunc(r.Rows, func(row []any) bool { return row[i] != nil && !isNumber(row[i]) })
	}
	cells = append(cells, header)
	cut := false
	for _, row := range r.Rows {
		line := make([]string, len(row))
		for i, v := range row {
			line[i] = listCell(v)
			if len(row) > 1 && !isText(v) && ansi.StringWidth(line[i]) > widestValue {
				line[i], cut = ansi.Truncate(line[i], widestValue, "…"), true
			}
		}
		cells = append(cells, line)
	}
	text := align(cells, numeric)
	if len(r.Rows) < r.Total {
		text += fmt.Sprintf("\n(%d of %d rows)", len(r.Rows), r.Total)
	}
	if cut {
		text += "\n(long values are cut; print shows one whole)"
	}
	return text
}

// widestValue is where a list or struct is cut, in a table with other columns.
const widestValue = 120

func isText(v any) bool {
	_, ok := v.(string)
	return ok
}

// listCell is [Cell], with a list of plain names unquoted.
func listCell(v any) string {
	items, ok := v.([]any)
	if !ok {
		return Cell(v)
	}
	words := make([]string, len(items))
	for i, item := range items {
		if words[i], ok = item.(string); !ok || !names.Bare(words[i]) {
			return Cell(v)
		}
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func isNumber(v any) bool {
	switch v.(type) {
	case int64, uint64, float64:
		return true
	}
	return false
}

// align lays out cells in columns, those marked in right against their right edge.
func align(cells [][]string, right []bool) string {
	var widths []int
	for _, row := range cells {
		widths = append(widths, make([]int, max(len(row)-len(widths), 0))...)
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(cells))
	for n, row := range cells {
		var b strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-ansi.StringWidth(cell))
			if i < len(right) && right[i] {
				b.WriteString(padding + cell + "  ")
			} else {
				b.WriteString(cell + padding + "  ")
			}
		}
		lines[n] = strings.TrimRight(b.String(), " ")
	}
	return strings.Join(lines, "\n")
}

func entity(e repl.Entity) string {
	var lines []string
	if e.Ref.ID != "" {
		title := e.Ref.ID
		if e.Ref.Name != "" {
			title += " " + names.Quote(e.Ref.Name)
		}
		if e.Ref.Dead {
			title += " (dead)"
		}
		lines = append(lines, Line(title))
	}
	var cells [][]string
	for _, c := range e.Components {
		row := []string{"  " + Line(names.Quote(c.Name)), Line(schema.Format(c.Value))}
		if c.Type.Kind == schema.KindStruct && len(c.Type.Fields) == 0 {
			row[1] = ""
		}
		var labels []string
		for _, path := range slices.Sorted(maps.Keys(c.Labels)) {
			labels = append(labels, strings.TrimSpace(strings.TrimPrefix(path, ".")+" "+c.Labels[path]))
		}
		if labels != nil {
			row[1] += "  // " + Line(strings.Join(labels, ", "))
		}
		if c.Problem != "" {
			row[1] += "  ! " + Line(c.Problem)
		}
		cells = append(cells, row)
	}
	if cells != nil {
		lines = append(lines, align(cells, nil))
	}
	if e.ReferrerCount > 0 {
		lines = append(lines, "referred to by")
	}
	for _, r := range e.Referrers {
		lines = append(lines, "  "+Line(strings.TrimSpace(r.Entity.String()+" "+r.Path)))
	}
	if more := e.ReferrerCount - len(e.Referrers); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}
