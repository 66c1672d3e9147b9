//go:build unix

package textfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a new file the owner and group of the old, as far as this user may.
func keepOwner(path string, old fs.FileInfo) {
	if was, ok := old.Sys().(*syscall.Stat_t); ok && os.Lchown(path, int(was.Uid), int(was.Gid)) != nil {
		_ = os.Lchown(path, -1, int(was.Gid))
	}
}
