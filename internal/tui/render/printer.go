package render

import (
	"fmt"
	"io"

	"github.com/ecsctl/ecsctl/repl"
)

// Format is an output format for results.
type Format string

// The output formats.
const (
	Table Format = "table" // aligned text for a person to read
	JSON  Format = "json"  // one object for each row, one to a line
	CSV   Format = "csv"
)

// Printer writes results to Out in a format. It writes confirmations and warnings to Err as plain
// text, so that Out can be piped to another program.
type Printer struct {
	Out    io.Writer
	Err    io.Writer
	Format Format
	// Target, if set, fills a first column in CSV, which tells apart the rows of several worlds.
	Target string

	writeErr error
	// csvHeader is the header of the last table that was printed as CSV.
	csvHeader []string
}

// Failure returns the first error that occurred in writing to Out.
func (p *Printer) Failure() error { return p.writeErr }

// Print prints one result.
func (p *Printer) Print(result repl.Result) {
	switch result.(type) {
	case repl.Note, repl.Saved:
		_, _ = fmt.Fprintln(p.Err, Text(result))
		return
	}

	var text string
	switch p.Format {
	case JSON:
		p.warnIfIncomplete(result)
		text = formatJSON(result)
	case CSV:
		p.warnIfIncomplete(result)
		text = p.formatCSV(result)
	default:
		text = Text(result) + "\n"
	}

	_, err := io.WriteString(p.Out, text)
	if p.writeErr == nil {
		p.writeErr = err
	}
}

// warnIfIncomplete prints a warning if a result omits rows, since JSON and CSV cannot say so.
func (p *Printer) warnIfIncomplete(result repl.Result) {
	switch r := result.(type) {
	case repl.Changes:
		if r.Summary != "" {
			p.Print(repl.Note{Text: "not every change is listed; " + r.Summary, Warning: true})
		}
	case repl.Rows:
		if len(r.Rows) < r.Total {
			text := fmt.Sprintf("only %d of %d rows; use limit and offset", len(r.Rows), r.Total)
			p.Print(repl.Note{Text: text, Warning: true})
		}
	}
}
