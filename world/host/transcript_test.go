package host_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
)

func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no transcripts", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			inBothModes(t, loopVariants[name], func(t *testing.T, r *fixture) {
				path, _ := filepath.Abs(path)
				text, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				t.Chdir(t.TempDir())
				transcript.Golden(t, path, transcript.Replay(t, &repl.Shell{Conn: r.conn}, string(text)))
			})
		})
	}
}
