//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
)

// fencedBlockPattern matches a Markdown code block. It captures the language, the file name that may
// follow the language, and the body.
var fencedBlockPattern = regexp.MustCompile("(?ms)^```([\\w-]+) ?(\\S*)\n(.*?)^```$")

// TestCookbook follows the cookbook's shell recipes, in order and in one folder. It writes each code
// block that has a file name to that file, and replays each block that is marked console.
// The tests of package docs run the recipes for the prompt.
func TestCookbook(t *testing.T) {
	const path = "../../docs/cookbook.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s := newSandbox(t)
	s.env = append(s.env, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))

	replayed := fencedBlockPattern.ReplaceAllStringFunc(string(page), func(block string) string {
		groups := fencedBlockPattern.FindStringSubmatch(block)
		language, file, body := groups[1], groups[2], groups[3]
		if language == "console" {
			return "```console\n" + replayConsole(s, body) + "```"
		}
		if file != "" {
			if err := os.WriteFile(filepath.Join(s.dir, file), []byte(body), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		return block
	})
	transcript.Golden(t, path, replayed)
}

// replayConsole runs the lines that start with "$ " in a shell, and returns them with their actual
// output. A command must fail if it prints an error, and succeed otherwise.
func replayConsole(s *sandbox, text string) string {
	s.Helper()
	var replayed strings.Builder
	for line := range strings.Lines(text) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if !isCommand {
			continue
		}
		out, err := s.adopt(exec.Command("sh", "-c", command)).CombinedOutput()
		printedError := strings.Contains(string(out), "error: ")
		if printedError != (err != nil) {
			s.Errorf("%sreturned %v, and printed:\n%s", line, err, out)
		}
		fmt.Fprintf(&replayed, "%s%s", line, out)
	}
	return replayed.String()
}
