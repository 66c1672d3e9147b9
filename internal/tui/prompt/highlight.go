package prompt

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// Text being typed is seldom whole, so colours go by patterns and not by the parser.
var token = regexp.MustCompile(`//.*|@?"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|@[\pL\d_$]*|\d[\w]*(?:\.\d+)?|[\pL_$][\pL\d_$]*|\s+|.`)

var (
	constants = strings.Fields("true false nil self outer NaN Inf")
	clauses   = strings.Fields(`where to from like as order group by having limit offset asc desc force since when on
		before after every always parallel reads writes resource in not and or else`)
)

// Highlight colours one line of a command.
func Highlight(line string) ui.Line { return highlight(line, true) }

// HighlightValue colours an expression or a result.
func HighlightValue(line string) ui.Line { return highlight(line, false) }

func highlight(line string, commands bool) (out ui.Line) {
	if commands && strings.HasPrefix(strings.TrimSpace(line), "#") {
		return ui.Muted.Text(line)
	}
	first, previous := commands, ""
	for _, at := range token.FindAllStringIndex(line, -1) {
		text, after, style := line[at[0]:at[1]], line[at[1]:], ui.Style{}
		switch c := text[0]; {
		case strings.TrimSpace(text) == "":
			out, previous = append(out, ui.Plain.Text(text)...), " "
			continue
		case strings.HasPrefix(text, "//"):
			style.Fg = ui.Muted
		case c == '@':
			style.Fg = ui.Cyan
		case c == '"' || c == '\'':
			style.Fg = ui.Green
		case (c >= '0' && c <= '9') || slices.Contains(constants, text):
			style.Fg = ui.Orange
		case first && commandWord.MatchString(text+after):
			style = ui.Style{Fg: ui.Accent, Bold: true}
		case commands && previous != "." && slices.Contains(clauses, text) && !strings.HasPrefix(after, ":"):
			style.Fg = ui.Magenta
		}
		out = append(out, ui.Text(style, text)...)
		first, previous = commands && (text == ";" || (text == "{" && previous == " ")), text
	}
	return out
}

var commandWord = regexp.MustCompile(`^[a-zA-Z]+($|;|\s+($|[^-+*/<>=&|\s]))`)

// Underline marks the place of an error in the line that it is about.
func Underline(line ui.Line, text string, failure *repl.Error) ui.Line {
	runes := []rune(text)
	from := min(max(failure.Column-1, 0), len(runes))
	start := ui.Plain.Text(string(runes[:from])).Width()
	end := start + max(ui.Plain.Text(string(runes[from:min(from+failure.Length, len(runes))])).Width(), 1)
	line = ui.Join(line, ui.Space(1))
	place := line.Cut(start, end).With(func(s *ui.Style) { s.Fg, s.Underline = ui.Red, true })
	return ui.Join(line.Cut(0, start), place, line.Cut(end, line.Width()))
}

// Echo returns a command as it is shown above its results.
func Echo(text string) (lines []ui.Line) {
	for i, line := range strings.Split(secret.Hide(text), "\n") {
		lines = append(lines, ui.Join(marker(i), Highlight(line)))
	}
	return lines
}

func marker(line int) ui.Line {
	if line == 0 {
		return ui.Accent.Bold("› ")
	}
	return ui.Faint.Text("· ")
}

// Result returns a result in colour.
func Result(result repl.Result) []ui.Line {
	paint := func(_ int, line string) ui.Line { return HighlightValue(line) }
	all := func(color ui.Color) { paint = func(_ int, line string) ui.Line { return color.Text(line) } }
	switch r := result.(type) {
	case repl.Note:
		all(ui.Muted)
		if r.Warning {
			all(ui.Yellow)
		}
	case repl.Saved:
		all(ui.Muted)
	case repl.Stop:
		all(ui.Yellow)
	case repl.Text:
		all(ui.Plain)
	case repl.Rows, repl.Changes:
		rows, _ := r.(repl.Rows)
		paint = func(i int, line string) ui.Line {
			if i == 0 && !rows.Record {
				return ui.Muted.Bold(line)
			}
			return HighlightValue(line)
		}
	}
	return paintLines(strings.ReplaceAll(render.Text(result), "\t", "    "), paint)
}

// Error returns an error in colour, with its place underlined.
func Error(err error) []ui.Line {
	_, placed := errors.AsType[*repl.Error](err)
	return paintLines(render.Error(err), func(i int, line string) ui.Line {
		if placed && i == 1 {
			return Highlight(line)
		}
		return ui.Red.Text(line)
	})
}

func paintLines(text string, paint func(int, string) ui.Line) (lines []ui.Line) {
	// longest is the most of one line that is shown.
	const longest = 10_000
	for i, line := range strings.Split(text, "\n") {
		if len(line) > longest {
			cut := strings.ToValidUTF8(line[:longest], "")
			lines = append(lines, ui.Join(paint(i, cut), ui.Muted.Text("… (cut short; ecsctl run prints it all)")))
		} else {
			lines = append(lines, paint(i, line))
		}
	}
	return lines
}
