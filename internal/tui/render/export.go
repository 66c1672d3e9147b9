package render

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/sheet"
	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// tabulate converts a result to columns and rows, the form that the JSON and CSV formats share.
func tabulate(result repl.Result) (columns []string, rows [][]any) {
	switch r := result.(type) {
	case repl.Rows:
		return r.Columns, r.Rows
	case repl.Entity:
		return []string{"id", "name", "dead", "components", "referrers"}, [][]any{entityRow(r)}
	case repl.Changes:
		for _, c := range r.Changes {
			row := []any{c.Op, nilIfZero(c.Entity), nilIfZero(c.Entity.Name), nilIfZero(c.Path), c.Old, c.New}
			rows = append(rows, row)
		}
		return []string{"op", "entity", "name", "path", "old", "new"}, rows
	case repl.Stop:
		row := []any{nilIfZero(int64(r.Break)), nilIfZero(r.System), nilIfZero(r.Entity), r.Message}
		return []string{"break", "system", "entity", "message"}, [][]any{row}
	}
	return []string{"text"}, [][]any{{Text(result)}}
}

func entityRow(e repl.Entity) []any {
	components := &schema.Object{}
	for _, c := range e.Components {
		components = components.With(c.Name, c.Value)
	}
	referrers := []any{}
	for _, r := range e.Referrers {
		referrers = append(referrers, &schema.Object{
			Keys:   []any{"entity", "path"},
			Values: []any{nilIfZero(r.Entity), r.Path},
		})
	}
	return []any{nilIfZero(schema.Ref{ID: e.Ref.ID}), nilIfZero(e.Ref.Name), e.Ref.Dead, components, referrers}
}

func nilIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// formatJSON formats a single value as itself, and any other result as one object for each row.
func formatJSON(result repl.Result) string {
	if single, ok := result.(repl.Value); ok {
		return string(appendJSON(nil, single.Value)) + "\n"
	}

	columns, rows := tabulate(result)
	keys := make([]any, len(columns))
	for i, name := range columns {
		keys[i] = name
	}
	var out []byte
	for _, row := range rows {
		out = appendJSON(out, &schema.Object{Keys: keys, Values: row})
		out = append(out, '\n')
	}
	return string(out)
}

// appendJSON appends the JSON of a value to dst. It also escapes bidirectional marks, which JSON
// allows but which would reorder the line on a terminal.
func appendJSON(dst []byte, value any) []byte {
	encoded := codec.Encoder{Plain: true}.Append(nil, nil, value)
	for _, r := range string(encoded) {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r) {
			dst = fmt.Appendf(dst, `\u%04x`, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// formatCSV formats a single value as one cell, and any other result as a header and rows. It
// leaves out a header that repeats the last one, so that the results of a loop form one table.
func (p *Printer) formatCSV(result repl.Result) string {
	var records [][]string
	if single, ok := result.(repl.Value); ok {
		records = append(records, p.withTarget(p.Target, []string{csvCell(single.Value)}))
	} else {
		columns, rows := tabulate(result)
		if columns != nil && !slices.Equal(columns, p.csvHeader) {
			p.csvHeader = columns
			records = append(records, p.withTarget("target", csvRecord(columns)))
		}
		for _, row := range rows {
			records = append(records, p.withTarget(p.Target, csvRecord(row)))
		}
	}

	var out strings.Builder
	_ = csv.NewWriter(&out).WriteAll(records) // Writing to a Builder cannot fail.
	return out.String()
}

// withTarget puts cell at the start of a record, if p has a column for the target.
func (p *Printer) withTarget(cell string, record []string) []string {
	if p.Target == "" {
		return record
	}
	return slices.Insert(record, 0, csvCell(cell))
}

func csvRecord[T any](values []T) []string {
	record := make([]string, len(values))
	for i, value := range values {
		record[i] = csvCell(value)
	}
	return record
}

// csvCell formats a value so that a spreadsheet cannot take it for a formula. Text that starts like
// a formula gets a leading apostrophe, and an entity's id loses its @.
func csvCell(value any) string {
	switch value := value.(type) {
	case string:
		return sheet.Text(escape.Lines(value))
	case schema.Ref:
		return csvCell(strings.TrimPrefix(value.ID, "@"))
	case []any, *schema.Object:
		return string(appendJSON(nil, value))
	}
	return formatCell(value)
}
