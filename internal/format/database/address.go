package database

import (
	"context"
	"os"
	"strings"
)

// FileAddress returns the address of a SQLite file, given its absolute path. An address identifies
// a database to another process, which may be on another host.
func FileAddress(path string) string {
	host, _ := os.Hostname() // On failure, the path alone identifies the file.
	return "sqlite " + host + " " + path
}

// Same reports whether target, a path or URL in any spelling, is the database at address. It
// returns false if target cannot be reached.
func Same(ctx context.Context, address, target string) bool {
	if path, ok := strings.CutPrefix(address, FileAddress("")); ok {
		first, errA := os.Stat(path)
		second, errB := os.Stat(target)
		return errA == nil && errB == nil && os.SameFile(first, second)
	}
	if !IsURL(address) || !IsURL(target) || driver == nil {
		return false
	}
	found, err := driver.Locate(ctx, target)
	return err == nil && found == address
}
