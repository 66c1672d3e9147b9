//go:build unix

package socketdir

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// defaultDirectory returns the socket directory. It reads no environment variable such as TMPDIR,
// because a game started from an editor may not have the same value as the terminal.
func defaultDirectory() string { return fmt.Sprintf("/tmp/ecsctl-%d", os.Geteuid()) }

// makePrivate creates a directory that only this user can enter.
func makePrivate(dir string) error { return os.Mkdir(dir, 0o700) }

// checkPrivate returns an error unless dir is a real directory that only this user can enter.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.IsDir():
		return errors.New("it is a link or a file")
	case !ok || int(stat.Uid) != os.Geteuid():
		return errors.New("another user owns it")
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("its mode is %04o, not 0700", info.Mode().Perm())
	}
	return nil
}
