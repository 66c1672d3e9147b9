package textfile

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Content is a function that writes a file's text, so that the text need not be held in memory. It
// may be called more than once.
type Content = func(io.Writer) error

// Text returns text as a [Content].
func Text(text string) Content {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	}
}

// Replace atomically gives a file the content that write produces, gzipped if the file's name ends
// in .gz. After any failure, the file is either unchanged or complete.
//
// The file keeps its mode and, where the system allows, its owner. Replace follows symbolic links,
// and refuses a write-protected file.
func Replace(path string, write Content) error {
	gzipped := strings.HasSuffix(strings.ToLower(path), ".gz")
	return replace(path, func(out io.Writer) error { return writeBuffered(out, gzipped, write) }, nil)
}

// diskFile is the part of [os.File] that a save uses.
type diskFile interface {
	io.WriteCloser
	Chmod(fs.FileMode) error
	Sync() error
}

// These calls change the disk. They are variables so that tests can make them fail.
var (
	openFile = func(path string, flag int, mode fs.FileMode) (diskFile, error) { return os.OpenFile(path, flag, mode) }
	rename   = os.Rename
)

// replace atomically replaces the file at path. If beforeRename is not nil, it runs when the new
// content is on disk, and can cancel the replacement by returning an error. A lock keeps other
// writers out from that call until the rename.
func replace(path string, write Content, beforeRename func() error) error {
	resolved, err := resolveLinks(path)
	if err == nil {
		err = writeAndRename(resolved, write, beforeRename)
	}
	if err == nil {
		return nil
	}

	// Unwrap the errors that would show the name of the temporary file.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// writeAndRename writes a temporary file beside path, syncs it and renames it to path.
func writeAndRename(path string, write Content, beforeRename func() error) (err error) {
	mode := fs.FileMode(0o666)
	old, statErr := os.Stat(path)
	if statErr == nil {
		mode = old.Mode()
		if !mode.IsRegular() {
			return errors.New("it is not a regular file")
		}
		if mode&0o222 == 0 { // A rename would ignore the write protection.
			return errors.New("it is write-protected; make it writable, or save under another name")
		}
	}

	dir := filepath.Dir(path)
	tempPath := filepath.Join(dir, ".ecsctl-"+rand.Text()+".tmp")
	temp, err := openFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = temp.Close()
			_ = os.Remove(tempPath)
		}
	}()
	if statErr == nil {
		keepOwner(tempPath, old)
		if err := temp.Chmod(mode.Perm()); err != nil { // The umask may have cleared some bits.
			return err
		}
	}

	if err := write(temp); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	if err := temp.Close(); err != nil {
		return err
	}

	unlock, err := waitForLock(context.Background(), lockPathFor(path, ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if beforeRename != nil {
		if err := beforeRename(); err != nil {
			return err
		}
	}
	if err := rename(tempPath, path); err != nil {
		return err
	}
	syncDir(dir)
	return nil
}

// syncDir makes a rename in dir durable, on the systems that can sync a directory.
func syncDir(dir string) {
	if d, err := openFile(dir, os.O_RDONLY, 0); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}

// resolveLinks follows symbolic links, even to a file that does not exist yet.
func resolveLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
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

// writeBuffered calls write with a buffered writer to f, which compresses if gzipped is set.
func writeBuffered(f io.Writer, gzipped bool, write Content) error {
	buffered := bufio.NewWriterSize(f, 1<<16)
	if gzipped {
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
