package transcript

import (
	"flag"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite transcripts and golden files")

// Golden fails the test unless the file holds text. With -update, it writes the file instead.
func Golden(t *testing.T, path, text string) {
	t.Helper()
	want, _ := os.ReadFile(path) // A missing file counts as empty.
	d := diff.Diff(path, want, "now", []byte(text))
	if d == nil {
		return
	}
	if !*update {
		t.Errorf("%s\nIf the change is right, run this test with -update.", d)
		return
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
