// Package transcript tests the command language by replaying what a user typed
// and saw.
//
// In a transcript, a line that starts with "> " is typed at the prompt, and
// lines that start with ". " continue it. The rest is the exact output, results
// and errors alike, apart from blank lines in front of a prompt. What differs
// from run to run, such as a timing, reads "…".
//
// Run the tests with -update to rewrite the output, and then read the diff.
package transcript

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

// Opener connects to a fresh, empty, paused world. The caller closes the connection.
type Opener func(t *testing.T) repl.Conn

var update = flag.Bool("update", false, "rewrite transcripts and golden files")

// Files checks each transcript that a glob matches, as a subtest with a world of
// its own. It changes to an empty folder, so the test cannot be parallel.
func Files(t *testing.T, glob string, open Opener) { each(t, glob, open, Replay) }

// Pages is [Files] for Markdown. It runs the blocks of a page in order on one
// world: those marked ecs as scripts, and those marked ecs-session as transcripts.
func Pages(t *testing.T, glob string, open Opener) { each(t, glob, open, replayPage) }

// Check replays a transcript on conn, and fails the test if the output differs.
func Check(t *testing.T, conn repl.Conn, text string) {
	t.Helper()
	if d := diff.Diff("want", []byte(text), "got", []byte(Replay(t, &repl.Shell{Conn: conn}, text))); d != nil {
		t.Errorf("%s", d)
	}
}

// Golden fails the test unless the file holds text. With -update it writes the file.
func Golden(t *testing.T, path, text string) {
	t.Helper()
	old, _ := os.ReadFile(path) // a missing file differs
	d := diff.Diff(path, old, "now", []byte(text))
	switch {
	case d == nil:
	case !*update:
		t.Errorf("%s\nIf the change is right, run this test with -update.", d)
	default:
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func each(t *testing.T, glob string, open Opener, replay func(*testing.T, *repl.Shell, string) string) {
	t.Helper()
	paths, err := filepath.Glob(glob)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", glob, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), func(t *testing.T) {
			path, err := filepath.Abs(path)
			if err != nil {
				t.Fatal(err)
			}
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			conn := open(t)
			defer conn.Close()
			t.Chdir(t.TempDir())
			Golden(t, path, replay(t, &repl.Shell{Conn: conn}, string(text)))
		})
	}
}

// exchange matches what is typed, the output, and the blank lines that follow.
var exchange = regexp.MustCompile(`(?m)^(> .*\n(?:\.(?: .*)?\n)*)(?:\n*(?:[^>\n]|>[^ \n]).*\n)*(\n*)`)

// Replay types the commands of a transcript, and returns it with the output that they gave.
func Replay(t *testing.T, shell *repl.Shell, text string) string {
	t.Helper()
	if lead, _, found := strings.Cut("\n"+text, "\n> "); !found || strings.TrimSpace(lead) != "" || !strings.HasSuffix(text, "\n") {
		t.Fatalf("a transcript starts with \"> \" and ends with a newline:\n%s", text)
	}
	return exchange.ReplaceAllStringFunc(text, func(old string) string {
		parts := exchange.FindStringSubmatch(old)
		var typed []string
		for line := range strings.Lines(parts[1]) {
			typed = append(typed, strings.TrimSuffix(line[min(2, len(line)-1):], "\n"))
		}
		var out strings.Builder
		printer := &render.Printer{Out: &out, Err: &out}
		if err := shell.Run(t.Context(), strings.Join(typed, "\n"), func(r repl.Result) { printer.Print(mask(r)) }); err != nil {
			fmt.Fprintln(&out, "error:", render.Error(err))
		}
		output := strings.TrimRight(out.String(), "\n")
		if output != "" {
			output += "\n"
		}
		return parts[1] + output + parts[2]
	})
}

var fence = regexp.MustCompile("(?ms)^```(ecs|ecs-session)\n(.*?)^```$")

func replayPage(t *testing.T, shell *repl.Shell, page string) string {
	t.Helper()
	return fence.ReplaceAllStringFunc(page, func(block string) string {
		parts := fence.FindStringSubmatch(block)
		if parts[1] == "ecs-session" {
			return "```ecs-session\n" + Replay(t, shell, parts[2]) + "```"
		}
		if err := shell.RunScript(t.Context(), "block", parts[2], func(repl.Result) {}); err != nil {
			t.Fatalf("%s\nin:\n%s", render.Error(err), block)
		}
		return block
	})
}

var historyBytes = regexp.MustCompile(`[\d.]+ \w*B of `)

// mask hides timings, and what depends on how a world is stored.
func mask(result repl.Result) repl.Result {
	switch r := result.(type) {
	case repl.Note:
		if strings.HasPrefix(r.Text, "took ") && !strings.HasPrefix(r.Text, "took back ") {
			return repl.Note{Text: "took …"}
		}
	case repl.Rows:
		for _, row := range r.Rows {
			for i, name := range r.Columns {
				switch {
				case row[i] != nil && strings.HasSuffix(name, "_ms"), r.Record && name == "backend":
					row[i] = "…"
				case r.Record && name == "history":
					row[i] = historyBytes.ReplaceAllString(row[i].(string), "… of ")
				}
			}
		}
	}
	return result
}
