//go:build unix

package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAWriteProtectedFileStays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bug.json")
	if err := os.WriteFile(path, []byte("old"), 0o400); err != nil {
		t.Fatal(err)
	}
	err := Replace(path, Text("new"))
	if text, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "write-protected") || string(text) != "old" {
		t.Errorf("got %v, and the file has %q", err, text)
	}
}

func TestAFileKeepsItsOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "save.json")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	if err := Replace(path, Text("new")); err != nil {
		t.Fatal(err)
	}
	var now syscall.Stat_t
	if err := syscall.Stat(path, &now); err != nil || now.Uid != 1234 || now.Gid != 5678 {
		t.Errorf("it belongs to %d:%d (%v)", now.Uid, now.Gid, err)
	}
}
