package render

import (
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/repl"
)

// excerptContext is how many characters of a command are shown on each side of an error.
const excerptContext = 60

// Error formats an error. For the error of a command, the second line quotes the command and the
// third underlines the faulty part.
func Error(err error) string {
	commandErr, ok := errors.AsType[*repl.Error](err)
	if !ok {
		return escape.Lines(err.Error())
	}
	headline, details, _ := strings.Cut(escape.Lines(commandErr.Error()), "\n")
	before, faulty, after := excerpt(commandErr)
	indent := strings.Repeat(" ", ansi.StringWidth(before))
	carets := strings.Repeat("^", max(ansi.StringWidth(faulty), 1))

	lines := []string{
		headline,
		"  " + before + faulty + after,
		"  " + indent + carets,
		details,
	}
	return strings.TrimSuffix(strings.Join(lines, "\n"), "\n")
}

// excerpt splits the source line of an error around the faulty part, and shortens each long piece.
func excerpt(err *repl.Error) (before, faulty, after string) {
	line := []rune(strings.ReplaceAll(err.Text, "\t", " "))
	from := min(max(err.Column-1, 0), len(line))
	to := min(from+max(err.Length, 0), len(line))

	before = escape.Line(string(line[max(from-excerptContext, 0):from]))
	if from > excerptContext {
		before = "…" + before
	}
	faulty = ansi.Truncate(escape.Line(string(line[from:to])), 2*excerptContext, "…")
	after = escape.Line(string(line[to:min(to+excerptContext, len(line))]))
	if to+excerptContext < len(line) {
		after += "…"
	}
	return before, faulty, after
}
