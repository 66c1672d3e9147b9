package database

import (
	"context"
	"os"
	"strings"
)

// FileAddress returns the address of a SQLite file, given its absolute path.
func FileAddress(path string) string {
	host, _ := os.Hostname() // without one, the path must do
	return "sqlite " + host + " " + path
}

// Same reports whether target, however it is spelled, is the database at an address. One that cannot be reached is not.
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
