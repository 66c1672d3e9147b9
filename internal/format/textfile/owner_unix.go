//go:build unix

package textfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives the file at path the owner and group of old. If this user may not change the
// owner, it tries to change the group alone.
func keepOwner(path string, old fs.FileInfo) {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if !ok {
		return
	}
	if err := os.Lchown(path, int(stat.Uid), int(stat.Gid)); err != nil {
		_ = os.Lchown(path, -1, int(stat.Gid))
	}
}
