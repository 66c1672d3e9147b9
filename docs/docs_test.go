// Package docs_test runs the examples in the manual.
package docs_test

import (
	"path"
	"path/filepath"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestExamples(t *testing.T) {
	atTheTop, _ := filepath.Glob("../*.md")
	for _, glob := range append(atTheTop, "*.md") {
		transcript.Pages(t, glob, func(t *testing.T) repl.Conn {
			if path.Base(t.Name()) == "bevy" {
				t.Skip("package bevy runs it, on a game")
			}
			w := world.New()
			w.Pause()
			return transcript.Open(t, w, repl.Options{})
		})
	}
}
