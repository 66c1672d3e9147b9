package render

import (
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// Text formats a result for a person to read, with no final newline.
func Text(result repl.Result) string {
	switch r := result.(type) {
	case repl.Value:
		if text, ok := r.Value.(string); ok {
			return escape.Lines(text)
		}
		return escape.Line(schema.Format(r.Value))
	case repl.Rows:
		if r.Record {
			return formatRecord(r)
		}
		return formatTable(r)
	case repl.Entity:
		return formatEntity(r)
	case repl.Changes:
		return formatChanges(r)
	case repl.Stop:
		return "stopped: " + escape.Lines(r.Message)
	case repl.Saved:
		return "saved " + escape.Lines(r.Path)
	case repl.Note:
		if r.Warning {
			return "warning: " + escape.Lines(r.Text)
		}
		return escape.Lines(r.Text)
	case repl.Text:
		return escapeKeepingTabs(r.Text)
	}
	return ""
}

// escapeKeepingTabs escapes text that may be source code, whose indentation must survive.
func escapeKeepingTabs(text string) string {
	parts := strings.Split(text, "\t")
	for i, part := range parts {
		parts[i] = escape.Lines(part)
	}
	return strings.Join(parts, "\t")
}
