package link

import (
	"context"

	"github.com/ecsctl/ecsctl/repl"
)

// File follows whether a world differs from the file that it came from.
type File struct {
	// Path is empty if there is no such file.
	Path    string
	version uint64
}

// OpenFile takes the world to be as the file has it.
func OpenFile(ctx context.Context, conn repl.Conn, path string) File {
	if path == "" {
		return File{}
	}
	status, _ := conn.Status(ctx) // without it, the world counts as changed
	return File{path, status.Version}
}

// RecordSaves takes note of any save to the file among some results.
func (f *File) RecordSaves(results []repl.Result) {
	for _, result := range results {
		if saved, ok := result.(repl.Saved); ok && saved.Home {
			f.version = saved.Version
		}
	}
}

// Unsaved reports whether the world has changed since it was read or saved.
func (f *File) Unsaved(status repl.Status) bool {
	return f.Path != "" && !status.ReadOnly && status.Version != f.version
}
