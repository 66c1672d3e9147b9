package prompt

import (
	"errors"
	"strings"

	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// maxLineBytes is the length at which a line of output is truncated.
const maxLineBytes = 10_000

// Output is one line of output. It takes as many rows of the screen as its width calls for.
type Output struct {
	// Line is the whole text, as a screen of any width would show it.
	ui.Line
	// Header is the header of the table in which this line is a row, or nil.
	Header *Output
	// layOut fits a line of a table to a width. It is nil for plain text.
	layOut func(width int) []ui.Line
}

// Plain returns lines of text as output that wraps.
func Plain(lines ...ui.Line) []Output {
	output := make([]Output, len(lines))
	for i, line := range lines {
		output[i].Line = line
	}
	return output
}

// IsPlain reports whether o is plain text, and not a part of a table.
func (o Output) IsPlain() bool { return o.layOut == nil }

// Rows returns the rows of the screen that o takes at the given width. There may be none.
func (o Output) Rows(width int) []ui.Line {
	if o.IsPlain() {
		return o.Wrap(width)
	}
	return o.layOut(width)
}

// LayOut returns the rows of the screen that all the lines take at the given width.
func LayOut(lines []Output, width int) []ui.Line {
	var rows []ui.Line
	for _, line := range lines {
		rows = append(rows, line.Rows(width)...)
	}
	return rows
}

// Echo returns a command as it is shown above its results, with any passwords hidden.
func Echo(text string) []ui.Line {
	var lines []ui.Line
	for i, line := range strings.Split(secret.Hide(text), "\n") {
		lines = append(lines, ui.Join(promptSymbol(i), Highlight(line)))
	}
	return lines
}

// promptSymbol returns the prefix of a command's line, given the index of that line.
func promptSymbol(lineIndex int) ui.Line {
	if lineIndex == 0 {
		return ui.Accent.Bold("› ")
	}
	return ui.Faint.Text("· ")
}

// Result returns the text of a result, in colour.
func Result(result repl.Result) []ui.Line {
	text := strings.ReplaceAll(render.Text(result), "\t", "    ")
	return colorLines(text, func(i int, line string) ui.Line {
		return colorResultLine(result, i == 0, line)
	})
}

func colorResultLine(result repl.Result, isFirst bool, line string) ui.Line {
	switch r := result.(type) {
	case repl.Note:
		if r.Warning {
			return ui.Yellow.Text(line)
		}
		return ui.Muted.Text(line)
	case repl.Saved:
		return ui.Muted.Text(line)
	case repl.Stop:
		return ui.Yellow.Text(line)
	case repl.Text:
		return ui.Plain.Text(line)
	case repl.Rows:
		if isFirst && !r.Record { // A record has no header.
			return ui.Muted.Bold(line)
		}
	case repl.Changes:
		if isFirst {
			return ui.Muted.Bold(line)
		}
	}
	return HighlightValue(line)
}

// Error returns the text of an error in red, except that the command it quotes is highlighted.
func Error(err error) []ui.Line {
	_, quotesCommand := errors.AsType[*repl.Error](err)
	return colorLines(render.Error(err), func(i int, line string) ui.Line {
		if quotesCommand && i == 1 {
			return Highlight(line)
		}
		return ui.Red.Text(line)
	})
}

// colorLines splits text into lines, truncates the very long ones, and colours each with colorLine.
func colorLines(text string, colorLine func(index int, line string) ui.Line) []ui.Line {
	var lines []ui.Line
	for i, line := range strings.Split(text, "\n") {
		if len(line) <= maxLineBytes {
			lines = append(lines, colorLine(i, line))
			continue
		}
		start := strings.ToValidUTF8(line[:maxLineBytes], "")
		notice := ui.Muted.Text("… (cut short; ecsctl run prints it all)")
		lines = append(lines, ui.Join(colorLine(i, start), notice))
	}
	return lines
}
