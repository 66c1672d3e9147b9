package prompt

import (
	"errors"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// This file shows tables, and has the prompt's one setting. As in psql, \x switches between grids
// and records.

// printTable prints a table, and remembers it for Ctrl-T.
func (m *Model) printTable(result repl.Rows) {
	m.lastTable = NewTable(result)
	if m.showsRecords {
		m.Print(m.lastTable.Records()...)
	} else {
		m.Print(m.lastTable.Grid()...)
	}
}

// TableKey returns a binding of the given keys that opens the last table.
func (m *Model) TableKey(keys string) ui.Binding {
	open := func() { m.OpenTable(m.lastTable) }
	return ui.Bind(keys, "open the last table, to scroll through it", open).
		Needs(ui.Unless(m.lastTable == nil, "no command has printed a table yet"))
}

// isRecordsCommand reports whether text is the command \x, which the prompt carries out itself.
func isRecordsCommand(text string) bool {
	words := strings.Fields(text)
	return len(words) > 0 && words[0] == `\x`
}

// switchRecords carries out \x, and returns the note that confirms it.
func (m *Model) switchRecords(text string) (repl.Note, error) {
	switch strings.ToLower(strings.Join(strings.Fields(text)[1:], " ")) {
	case "":
		m.showsRecords = !m.showsRecords
	case "on":
		m.showsRecords = true
	case "off":
		m.showsRecords = false
	default:
		return repl.Note{}, errors.New(`usage: \x [on | off]`)
	}
	if m.showsRecords {
		return repl.Note{Text: "tables now show each row as a record"}, nil
	}
	return repl.Note{Text: "tables now show each row on one line"}, nil
}
