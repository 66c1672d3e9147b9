package textfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := textfile.Read(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.20q, %v; want %q", path, got, err, want)
	}
}

func TestDecode(t *testing.T) {
	for _, data := range []string{
		"a😀",
		"\ufeffa😀",
		"\xff\xfea\x00\x3d\xd8\x00\xde", // UTF-16LE
		"\xfe\xff\x00a\xd8\x3d\xde\x00", // UTF-16BE
		"a\x00\x3d\xd8\x00\xde",         // UTF-16LE without a byte-order mark
	} {
		if got, err := textfile.Decode([]byte(data)); err != nil || string(got) != "a😀" {
			t.Errorf("%q gave %q, %v", data, got, err)
		}
	}
	for data, want := range map[string]string{
		"\xff\xfea":                     "half a character",
		"\xff\xfe\x3d\xd8":              "bad UTF-16 text at byte 2",
		"\xff\xfe\xfd\xff\xfd\xdca\x00": "bad UTF-16 text at byte 4",
		"\xff\xfe\x00\x00a\x00\x00\x00": "not text in UTF-8 or UTF-16",
		"\x1f\x8bnot gzipped":           "bad gzip data",
	} {
		if _, err := textfile.Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave error %v, want %s", data, err, want)
		}
	}
}

func TestDecodeKeepsAReplacementCharacter(t *testing.T) {
	got, err := textfile.Decode([]byte("\xff\xfea\x00\xfd\xff"))
	if err != nil || string(got) != "a\ufffd" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReplaceIsAtomic(t *testing.T) {
	for _, name := range []string{"a.json", "a.json.gz"} {
		dir := t.TempDir()
		path, full := filepath.Join(dir, name), errors.New("the disk is full")
		must(t, textfile.Replace(path, textfile.Text("old")))
		err := textfile.Replace(path, func(out io.Writer) error {
			must(t, textfile.Text(strings.Repeat("new", 1<<16))(out))
			wantText(t, path, "old")
			return full
		})
		if entries, _ := os.ReadDir(dir); !errors.Is(err, full) || len(entries) != 1 {
			t.Errorf("a failed write gave %v, and left %v", err, entries)
		}
		wantText(t, path, "old")
		must(t, textfile.Replace(path, textfile.Text("new")))
		wantText(t, path, "new")
		if raw, _ := os.ReadFile(path); (string(raw) != "new") != strings.HasSuffix(name, ".gz") {
			t.Errorf("%s holds %q", name, raw)
		}
	}
}

func TestReplaceKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and links need a privilege")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.Symlink("target", link))
	must(t, textfile.Replace(link, textfile.Text("first")))
	wantText(t, target, "first")
	must(t, os.Chmod(target, 0o640))
	must(t, textfile.Replace(link, textfile.Text("second")))
	wantText(t, target, "second")
	if info, err := os.Stat(target); err != nil || info.Mode() != 0o640 {
		t.Errorf("the target is now %v, %v", info, err)
	}
}

func TestReplaceNamesTheUsersPath(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "missing", "a.json")} {
		err := textfile.Replace(path, textfile.Text("new"))
		if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("got error %v", err)
		}
	}
}
