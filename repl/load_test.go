package repl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
)

func TestLoad(t *testing.T) {
	path, err := filepath.Abs("testdata/files/load.txt")
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	files := map[string]string{
		"cut.json":   `{"format":"ecsctl-world","version":1,"entities":[{"id":`,
		"plain.json": `{"entities":[{"id":7,"health":{"hp":1},"mood":{"calm":true}}]}`,
		"wrong.json": `{"entities":[{"id":7,"health":{"hp":"high"}}]}`,
	}
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	transcript.Golden(t, path, transcript.Replay(t, &repl.Shell{Conn: openEmpty(t)}, string(text)))
}
