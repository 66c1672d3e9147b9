package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// Format is a way to print results.
type Format string

// The formats.
const (
	Table Format = "table"
	JSON  Format = "json" // one object per row per line
	CSV   Format = "csv"
)

// Printer sends results to Out, and confirmations and warnings to Err.
type Printer struct {
	Out, Err io.Writer
	Format   Format

	failure error
}

// Failure returns the first error in writing a result.
func (p *Printer) Failure() error { return p.failure }

// Print prints one result.
func (p *Printer) Print(result repl.Result) {
	switch result.(type) {
	case repl.Note, repl.Saved:
		_, _ = fmt.Fprintln(p.Err, Text(result))
		return
	}
	text := Text(result) + "\n"
	if p.Format == JSON || p.Format == CSV {
		if changes, ok := result.(repl.Changes); ok && changes.Summary != "" {
			p.Print(repl.Note{Text: "not every change is listed; " + changes.Summary, Warning: true})
		}
		if rows, ok := result.(repl.Rows); ok && len(rows.Rows) < rows.Total {
			p.Print(repl.Note{Text: fmt.Sprintf("only %d of %d rows; use limit and offset", len(rows.Rows), rows.Total), Warning: true})
		}
		switch v, bare := result.(repl.Value); {
		case bare && p.Format == JSON:
			text = string(appendJSON(nil, v.Value)) + "\n"
		case bare:
			text = asCSV(nil, [][]any{{v.Value}})
		case p.Format == JSON:
			text = asJSON(tabulate(result))
		default:
			text = asCSV(tabulate(result))
		}
	}
	_, err := io.WriteString(p.Out, text)
	if p.failure == nil {
		p.failure = err
	}
}

func orNil[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

// tabulate returns any result as rows.
func tabulate(result repl.Result) (columns []string, rows [][]any) {
	switch r := result.(type) {
	case repl.Rows:
		return r.Columns, r.Rows
	case repl.Entity:
		components, referrers := &schema.Object{}, []any{}
		for _, c := range r.Components {
			components = components.With(c.Name, c.Value)
		}
		for _, from := range r.Referrers {
			referrers = append(referrers, &schema.Object{Keys: []any{"entity", "path"}, Values: []any{orNil(from.Entity), from.Path}})
		}
		return []string{"id", "name", "dead", "components", "referrers"},
			[][]any{{orNil(schema.Ref{ID: r.Ref.ID}), orNil(r.Ref.Name), r.Ref.Dead, components, referrers}}
	case repl.Changes:
		for _, c := range r.Changes {
			rows = append(rows, []any{c.Op, orNil(c.Entity), orNil(c.Entity.Name), orNil(c.Path), c.Old, c.New})
		}
		return []string{"op", "entity", "name", "path", "old", "new"}, rows
	case repl.Stop:
		return []string{"break", "system", "entity", "message"}, [][]any{{orNil(int64(r.Break)), orNil(r.System), orNil(r.Entity), r.Message}}
	}
	return []string{"text"}, [][]any{{Text(result)}}
}

// appendJSON also escapes the marks that would reorder a line on a terminal.
func appendJSON(dst []byte, v any) []byte {
	for _, r := range string(codec.Encoder{Plain: true}.Append(nil, nil, v)) {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r) {
			dst = fmt.Appendf(dst, `\u%04x`, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

func asJSON(columns []string, rows [][]any) string {
	keys := make([]any, len(columns))
	for i, name := range columns {
		keys[i] = name
	}
	var out []byte
	for _, row := range rows {
		out = append(appendJSON(out, &schema.Object{Keys: keys, Values: row}), '\n')
	}
	return string(out)
}

func asCSV(columns []string, rows [][]any) string {
	var records [][]string
	if columns != nil {
		records = append(records, nil)
	}
	for _, name := range columns {
		records[0] = append(records[0], csvCell(name))
	}
	for _, row := range rows {
		record := make([]string, len(row))
		for i, v := range row {
			record[i] = csvCell(v)
		}
		records = append(records, record)
	}
	var out strings.Builder
	_ = csv.NewWriter(&out).WriteAll(records) // a Builder cannot fail
	return out.String()
}

// csvCell keeps a spreadsheet from reading text as a formula, by an apostrophe
// in front. An entity is its bare id for the same reason.
func csvCell(v any) string {
	switch v := v.(type) {
	case string:
		text := Lines(v)
		if trimmed := strings.TrimLeft(text, " \n"); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
			return "'" + text
		}
		return text
	case schema.Ref:
		return csvCell(strings.TrimPrefix(v.ID, "@"))
	case []any, *schema.Object:
		return string(appendJSON(nil, v))
	}
	return Cell(v)
}
