package textfile

import (
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrChanged is the error of [File.Rewrite] for a file that someone else has written.
var ErrChanged = errors.New("it has changed on disk since it was opened")

var hashSeed = maphash.MakeSeed()

// File remembers how a file was encoded and what it held, in order to write it back.
type File struct {
	Path     string
	encoding fileEncoding
	checksum uint64 // of its bytes, when last read or written
}

// Is reports whether writing to path would replace f.
func (f *File) Is(path string) bool {
	place := func(path string) string {
		if real, err := resolveLinks(path); err == nil {
			path = real
		}
		dir, _ := os.Getwd() // without it, relative paths are compared as they are
		dir, _ = filepath.EvalSymlinks(dir)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return path
	}
	a, b := place(f.Path), place(path)
	if a == b || !strings.EqualFold(a, b) {
		return a == b
	}
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// Rewrite is [Replace] in the encoding that the file came in. Unless forced, it
// refuses with [ErrChanged] to replace what it has not seen.
func (f *File) Rewrite(text Content, force bool) error {
	var sum maphash.Hash
	sum.SetSeed(hashSeed)
	err := replace(f.Path, func(out io.Writer) error {
		return writeBuffered(io.MultiWriter(out, &sum), f.encoding.gzipped, func(out io.Writer) error { return f.encoding.write(out, text) })
	}, func() error {
		if force {
			return nil
		}
		return f.checkUnchanged()
	})
	if err == nil {
		f.checksum = sum.Sum64()
	}
	return err
}

// checkUnchanged goes by content, since clocks are coarse and a touch is no change. A file that is gone has nothing to lose.
func (f *File) checkUnchanged() error {
	now, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer now.Close()
	var sum maphash.Hash
	sum.SetSeed(hashSeed)
	if _, err = io.Copy(&sum, now); err == nil && sum.Sum64() != f.checksum {
		return ErrChanged
	}
	return err
}
