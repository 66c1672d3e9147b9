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

// Replace gives a file the content that write produces, gzipped if its name ends
// in .gz. Whatever fails, the file is either as it was or complete. It keeps its
// mode, and a symbolic link is followed.
func Replace(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err // its path is the temporary file's
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(io.Writer) error) (err error) {
	zipped := strings.HasSuffix(strings.ToLower(path), ".gz")
	if path, err = resolve(path); err != nil {
		return err
	}
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	dir := filepath.Dir(path)
	temp, err := os.OpenFile(filepath.Join(dir, ".ecsctl-"+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = temp.Close()
			_ = os.Remove(temp.Name())
		}
	}()
	if statErr == nil {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := fill(temp, zipped, write); err != nil {
		return err
	}
	if err := errors.Join(temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync() // makes the rename durable, where directories can be synced
		_ = d.Close()
	}
	return nil
}

// resolve follows symbolic links, even to a file that does not exist yet.
func resolve(path string) (string, error) {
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

func fill(f io.Writer, zipped bool, write func(io.Writer) error) error {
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
