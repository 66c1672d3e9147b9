package transcript

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

// Opener connects to a fresh, empty, paused world. The caller closes the connection.
type Opener func(t *testing.T) repl.Conn

// replayFunc runs the commands in a file's text, and returns the text with their actual output.
type replayFunc func(t *testing.T, shell *repl.Shell, text string) string

// Files checks each transcript that a glob matches, as a subtest with its own world. Each subtest
// changes to an empty folder, so the test cannot be parallel.
func Files(t *testing.T, glob string, open Opener) { checkFiles(t, glob, open, Replay) }

// Pages is like [Files], but for Markdown pages. It runs a page's code blocks in order on one
// world: those marked ecs as scripts, and those marked ecs-session as transcripts.
func Pages(t *testing.T, glob string, open Opener) { checkFiles(t, glob, open, replayPage) }

func checkFiles(t *testing.T, glob string, open Opener, replay replayFunc) {
	t.Helper()
	paths, err := filepath.Glob(glob)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", glob, err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		t.Run(name, func(t *testing.T) { checkFile(t, path, open, replay) })
	}
}

func checkFile(t *testing.T, path string, open Opener, replay replayFunc) {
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
}

// codeBlockPattern matches a runnable Markdown code block, and captures its language and its body.
var codeBlockPattern = regexp.MustCompile("(?ms)^```(ecs|ecs-session)\n(.*?)^```$")

func replayPage(t *testing.T, shell *repl.Shell, page string) string {
	t.Helper()
	return codeBlockPattern.ReplaceAllStringFunc(page, func(block string) string {
		groups := codeBlockPattern.FindStringSubmatch(block)
		language, body := groups[1], groups[2]
		if language == "ecs-session" {
			return "```ecs-session\n" + Replay(t, shell, body) + "```"
		}
		if err := shell.RunScript(t.Context(), "block", body, func(repl.Result) {}); err != nil {
			t.Fatalf("%s\nin:\n%s", render.Error(err), block)
		}
		return block
	})
}
