package transcript

import (
	"regexp"
	"strings"

	"github.com/ecsctl/ecsctl/repl"
)

// historySizePattern matches the memory in use, in the history field of a status.
var historySizePattern = regexp.MustCompile(`[\d.]+ \w*B of `)

// sourcePattern matches the line number of a Go system.
var sourcePattern = regexp.MustCompile(`\.go:\d+$`)

// mask replaces timings, line numbers, and values that depend on how a world is stored, with "…".
func mask(result repl.Result) repl.Result {
	switch r := result.(type) {
	case repl.Note:
		if strings.HasPrefix(r.Text, "took ") && !strings.HasPrefix(r.Text, "took back ") {
			return repl.Note{Text: "took …"}
		}
		r.Text = sourcePattern.ReplaceAllString(r.Text, ".go:…")
		return r
	case repl.Rows:
		maskRows(r)
	}
	return result
}

// maskRows masks the cells of r in place.
func maskRows(r repl.Rows) {
	for _, row := range r.Rows {
		for i, column := range r.Columns {
			switch {
			case (row[i] != nil && strings.HasSuffix(column, "_ms")) || column == "bytes":
				row[i] = "…"
			case column == "source":
				if text, ok := row[i].(string); ok {
					row[i] = sourcePattern.ReplaceAllString(text, ".go:…")
				}
			case r.Record && column == "backend":
				row[i] = "…"
			case r.Record && column == "history":
				row[i] = historySizePattern.ReplaceAllString(row[i].(string), "… of ")
			}
		}
	}
}
