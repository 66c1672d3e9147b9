package textfile

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Content writes a text, which need never be held whole. It may be called more than once.
type Content = func(io.Writer) error

// Text returns text as a [Content].
func Text(text string) Content {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	}
}

// Replace gives a file the content that write produces, gzipped if its name ends
// in .gz. Whatever fails, the file is either as it was or complete. It keeps its
// mode and, where that is allowed, its owner. A write-protected one is refused, and a symbolic link is followed.
func Replace(path string, write Content) error {
	zipped := strings.HasSuffix(strings.ToLower(path), ".gz")
	return replace(path, func(out io.Writer) error { return writeBuffered(out, zipped, write) }, func() error { return nil })
}

// diskFile is what a save needs of an [os.File].
type diskFile interface {
	io.WriteCloser
	Chmod(fs.FileMode) error
	Sync() error
}

// The calls that change the disk, which tests make fail.
var (
	openFile = func(path string, flag int, mode fs.FileMode) (diskFile, error) { return os.OpenFile(path, flag, mode) }
	rename   = os.Rename
)

// replace asks permit at the last moment.
func replace(path string, write Content, permit func() error) error {
	real, err := resolveLinks(path)
	if err == nil {
		err = writeAndRename(real, write, permit)
	}
	if err == nil {
		return nil
	}
	// These would name the temporary file.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func writeAndRename(path string, write Content, permit func() error) (err error) {
	mode := fs.FileMode(0o666)
	old, statErr := os.Stat(path)
	if statErr == nil {
		mode = old.Mode()
		if !mode.IsRegular() {
			return errors.New("it is not a regular file")
		}
		if mode&0o222 == 0 { // a rename would not mind
			return errors.New("it is write-protected; make it writable, or save under another name")
		}
	}
	dir := filepath.Dir(path)
	name := filepath.Join(dir, ".ecsctl-"+rand.Text()+".tmp")
	temp, err := openFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = temp.Close()
			_ = os.Remove(name)
		}
	}()
	if statErr == nil {
		keepOwner(name, old)
		if err := temp.Chmod(mode.Perm()); err != nil { // the umask may have taken bits away
			return err
		}
	}
	for _, step := range []func() error{
		func() error { return write(temp) }, temp.Sync, temp.Close, permit, func() error { return rename(name, path) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if d, err := openFile(dir, os.O_RDONLY, 0); err == nil {
		_ = d.Sync() // makes the rename durable, where directories can be synced
		_ = d.Close()
	}
	return nil
}

// resolveLinks follows symbolic links, even to a file that does not exist yet.
func resolveLinks(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path // Join would drop a ".." after a link
		}
	}
	return "", errors.New("it is a loop of symbolic links")
}

func writeBuffered(f io.Writer, zipped bool, write Content) error {
	buffered := bufio.NewWriterSize(f, 1<<16)
	if zipped {
		z := gzip.NewWriter(buffered)
		if err := write(z); err != nil {
			return err
		}
		if err := z.Close(); err != nil {
			return err
		}
	} else if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
