// Package transcript tests the command language by replaying what a user typed
// and saw.
//
// In a transcript, a line that starts with "> " is typed at the prompt, and
// lines that start with ". " continue it. The other lines are the exact output,
// both results and errors. Blank lines before a prompt are ignored. Output that
// differs from run to run, such as a timing, is written as "…".
//
// Run the tests with -update to rewrite the output, and then read the diff.
package transcript

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

// exchangePattern matches one command with its output. It captures the typed lines, and the blank
// lines that follow the output.
var exchangePattern = regexp.MustCompile(`(?m)` +
	`^(> .*\n(?:\.(?: .*)?\n)*)` + // the prompt line and its continuations
	`(?:\n*(?:[^>\n]|>[^ \n]).*\n)*` + // the output, up to the next prompt
	`(\n*)`)

// Check replays a transcript on conn, and fails the test if the output differs.
func Check(t *testing.T, conn repl.Conn, text string) {
	t.Helper()
	got := Replay(t, &repl.Shell{Conn: conn}, text)
	if d := diff.Diff("want", []byte(text), "got", []byte(got)); d != nil {
		t.Errorf("%s", d)
	}
}

// Replay runs the commands of a transcript, and returns the transcript with their actual output.
func Replay(t *testing.T, shell *repl.Shell, text string) string {
	t.Helper()
	preamble, _, hasPrompt := strings.Cut("\n"+text, "\n> ")
	if !hasPrompt || strings.TrimSpace(preamble) != "" || !strings.HasSuffix(text, "\n") {
		t.Fatalf("a transcript starts with \"> \" and ends with a newline:\n%s", text)
	}
	return exchangePattern.ReplaceAllStringFunc(text, func(exchange string) string {
		groups := exchangePattern.FindStringSubmatch(exchange)
		typed, blankLines := groups[1], groups[2]
		return typed + runCommand(t, shell, stripPrompts(typed)) + blankLines
	})
}

// stripPrompts returns the command in the typed lines, without the "> " or ". " that starts each.
func stripPrompts(typed string) string {
	var lines []string
	for line := range strings.Lines(typed) {
		line = strings.TrimSuffix(line, "\n")
		promptLen := min(len("> "), len(line)) // An empty continuation line is only a dot.
		lines = append(lines, line[promptLen:])
	}
	return strings.Join(lines, "\n")
}

// runCommand returns what a command prints. Output that is not empty ends in exactly one newline.
func runCommand(t *testing.T, shell *repl.Shell, command string) string {
	var out strings.Builder
	printer := &render.Printer{Out: &out, Err: &out}
	err := shell.Run(t.Context(), command, func(r repl.Result) { printer.Print(mask(r)) })
	if err != nil {
		fmt.Fprintln(&out, "error:", render.Error(err))
	}
	output := strings.TrimRight(out.String(), "\n")
	if output == "" {
		return ""
	}
	return output + "\n"
}
