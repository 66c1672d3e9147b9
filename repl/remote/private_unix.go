//go:build unix

package remote

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// defaultDirectory depends on no variable, which a game started from an editor might not share with a terminal.
func defaultDirectory() string { return fmt.Sprintf("/tmp/ecsctl-%d", os.Geteuid()) }

func makePrivate(dir string) error { return os.Mkdir(dir, 0o700) }

func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	switch stat, ok := info.Sys().(*syscall.Stat_t); {
	case !info.IsDir():
		return errors.New("it is a link or a file")
	case !ok || int(stat.Uid) != os.Geteuid():
		return errors.New("another user owns it")
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("its mode is %04o, not 0700", info.Mode().Perm())
	}
	return nil
}
