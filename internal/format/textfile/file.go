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
	checksum uint64 // of the file's bytes when they were last read or written
}

// Describe returns the File for the present content of path.
func Describe(path string) (*File, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	source, err := NewSource(in)
	if err != nil {
		return nil, err
	}
	source.File.Path = path
	_, err = source.ReadAll()
	return source.File, err
}

// Is reports whether writing to path would replace f.
func (f *File) Is(path string) bool {
	own := CanonicalPath(f.Path)
	other := CanonicalPath(path)
	if own == other {
		return true
	}
	if !strings.EqualFold(own, other) {
		return false
	}

	// The paths differ only in case, which some file systems ignore.
	ownInfo, _ := os.Stat(own)
	otherInfo, _ := os.Stat(other)
	return os.SameFile(ownInfo, otherInfo)
}

// CanonicalPath makes path absolute and resolves its symbolic links, as far as it can.
func CanonicalPath(path string) string {
	if resolved, err := resolveLinks(path); err == nil {
		path = resolved
	}
	if filepath.IsAbs(path) {
		return path
	}
	dir, _ := os.Getwd() // On failure, the path stays relative.
	dir, _ = filepath.EvalSymlinks(dir)
	return filepath.Join(dir, path)
}

// Rewrite is like [Replace], but keeps the file's encoding. Unless force is set, it returns
// [ErrChanged] if the file has changed since f last read or wrote it.
func (f *File) Rewrite(text Content, force bool) error {
	var sum maphash.Hash
	sum.SetSeed(hashSeed)
	encode := func(out io.Writer) error { return f.encoding.write(out, text) }
	write := func(out io.Writer) error {
		return writeBuffered(io.MultiWriter(out, &sum), f.encoding.gzipped, encode)
	}
	beforeRename := f.checkUnchanged
	if force {
		beforeRename = nil
	}

	if err := replace(f.Path, write, beforeRename); err != nil {
		return err
	}
	f.checksum = sum.Sum64()
	return nil
}

// checkUnchanged returns [ErrChanged] if the file on disk no longer has f's checksum. It compares
// content because timestamps are coarse, and touching a file is not a change. A deleted file
// passes, since writing it loses nothing.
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
