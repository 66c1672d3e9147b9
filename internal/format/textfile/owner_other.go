//go:build !unix

package textfile

import "io/fs"

func keepOwner(string, fs.FileInfo) {}
