//go:build !unix

package textfile

import "io/fs"

// keepOwner does nothing on systems that have no Unix owners.
func keepOwner(string, fs.FileInfo) {}
