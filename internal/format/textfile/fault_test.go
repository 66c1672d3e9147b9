package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// faultyDisk records the file system calls of a save, and makes one of them fail.
type faultyDisk struct {
	calls      []string
	failAt     int    // the number of the call that fails, counted from 1
	beforeCall func() // runs before each call
}

func (d *faultyDisk) call(name string) error {
	d.beforeCall()
	d.calls = append(d.calls, name)
	if len(d.calls) == d.failAt {
		return syscall.ENOSPC
	}
	return nil
}

func (d *faultyDisk) install(t *testing.T) {
	realOpen, realRename := openFile, rename
	t.Cleanup(func() { openFile, rename = realOpen, realRename })
	openFile = func(path string, flag int, mode fs.FileMode) (diskFile, error) {
		if err := d.call("open"); err != nil {
			return nil, err
		}
		f, err := realOpen(path, flag, mode)
		return faultyFile{f, d}, err
	}
	rename = func(from, to string) error {
		if err := d.call("rename"); err != nil {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
		}
		return realRename(from, to)
	}
}

type faultyFile struct {
	diskFile
	*faultyDisk
}

func (f faultyFile) Write(p []byte) (int, error) {
	if err := f.call("write"); err != nil {
		n, _ := f.diskFile.Write(p[:len(p)/2])
		return n, err
	}
	return f.diskFile.Write(p)
}

func (f faultyFile) Chmod(m fs.FileMode) error {
	return errors.Join(f.call("chmod"), f.diskFile.Chmod(m))
}
func (f faultyFile) Sync() error  { return f.call("sync") }
func (f faultyFile) Close() error { return errors.Join(f.call("close"), f.diskFile.Close()) }

func openForRewrite(path string) (*File, error) {
	data, err := os.ReadFile(path)
	source, _ := NewSource(bytes.NewReader(data))
	source.File.Path = path
	return source.File, errors.Join(err, source.Stream(drain))
}

func drain(in *bufio.Reader) error {
	_, err := io.Copy(io.Discard, in)
	return err
}

func TestEveryCallFailsInTurn(t *testing.T) {
	const old = "old"
	fresh := strings.Repeat("0123456789", 20_000)
	inPieces := func(out io.Writer) error {
		for piece := range slices.Chunk([]byte(fresh), 1000) {
			if _, err := out.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}
	for name, save := range map[string]func(*File) error{
		"a.json":    func(f *File) error { return Replace(f.Path, inPieces) },
		"a.json.gz": func(f *File) error { return Replace(f.Path, inPieces) },
		"back.json": func(f *File) error { return f.Rewrite(inPieces, false) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, name)
			holds := func(want ...string) {
				if text, err := Read(path); err != nil || !slices.Contains(want, string(text)) {
					t.Fatalf("the file holds %d bytes, %v", len(text), err)
				}
			}
			d := &faultyDisk{beforeCall: func() { holds(old, fresh) }}
			d.install(t)
			d.failAt = 1
			for ; ; d.failAt++ {
				d.calls = nil
				written := os.WriteFile(path, []byte(old), 0o600)
				f, err := openForRewrite(path)
				if err := errors.Join(written, err); err != nil {
					t.Fatal(err)
				}
				err = save(f)
				if at := slices.Index(d.calls, "rename"); at >= 0 && at+1 < d.failAt {
					holds(fresh)
					if err != nil {
						t.Fatalf("it failed after the rename: %v", err)
					}
				} else {
					holds(old)
					if !errors.Is(err, syscall.ENOSPC) || strings.Contains(err.Error(), ".tmp") {
						t.Fatalf("%v gave %v", d.calls, err)
					}
				}
				if left, _ := os.ReadDir(dir); len(left) != 1 {
					t.Fatalf("%v left %v", d.calls, left)
				}
				if d.failAt > len(d.calls) {
					break
				}
			}
			if got := strings.Join(slices.Compact(d.calls), " "); got != "open chmod write sync close rename open sync close" {
				t.Errorf("a save is: %s", got)
			}
		})
	}
}

func TestAChangeDuringASaveIsNoticed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	put := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	put("one")
	f, err := openForRewrite(path)
	if err != nil {
		t.Fatal(err)
	}
	put("one")
	if err := f.Rewrite(Text("two"), false); err != nil {
		t.Errorf("the same bytes count as a change: %v", err)
	}
	d := &faultyDisk{}
	d.beforeCall = func() {
		if slices.Contains(d.calls, "write") {
			put("six")
		}
	}
	d.install(t)
	err = f.Rewrite(Text("ten"), false)
	if text, _ := Read(path); !errors.Is(err, ErrChanged) || string(text) != "six" {
		t.Errorf("got %v, and the file holds %s", err, text)
	}
}

func TestInflatedSizeIsBounded(t *testing.T) {
	defer func(real int64) { maxGunzipSize = real }(maxGunzipSize)
	maxGunzipSize = 1 << 20
	for _, size := range []int{0, 100, 1 << 19, 1 << 20, 1<<20 + 1} {
		var data bytes.Buffer
		want, z := bytes.Repeat([]byte{' '}, size), gzip.NewWriter(&data)
		if _, err := z.Write(want); errors.Join(err, z.Close()) != nil {
			t.Fatal(err)
		}
		source, _ := NewSource(bytes.NewReader(data.Bytes()))
		if err := source.Stream(drain); (err != nil) != (size > 1<<20) {
			t.Errorf("streaming %d bytes gave %v", size, err)
		}
		text, err := source.ReadAll()
		ok := err == nil && bytes.Equal(text, want)
		if size > 1<<20 {
			ok = err != nil && strings.Contains(err.Error(), "1 MiB at most")
		}
		if !ok {
			t.Errorf("%d bytes gave %d, %v", size, len(text), err)
		}
	}
}
