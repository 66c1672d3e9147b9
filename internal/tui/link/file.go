package link

import (
	"context"

	"github.com/ecsctl/ecsctl/repl"
)

// File tracks whether a world differs from the file that it was loaded from.
type File struct {
	// Path is empty if the world did not come from a file.
	Path string
	// version is the world's version when it was last loaded or saved.
	version uint64
	// OpenedUnsaved is set if the world differed from the file at the start, and has not been saved.
	OpenedUnsaved bool
}

// OpenFile starts tracking a world that has just been loaded from path.
func OpenFile(ctx context.Context, conn repl.Conn, path string) File {
	if path == "" {
		return File{}
	}
	status, _ := conn.Status(ctx) // on an error the version is 0, so the world counts as unsaved
	return File{Path: path, version: status.Version}
}

// RecordSaves marks the world as saved if any of the results reports a save to its own file.
func (f *File) RecordSaves(results []repl.Result) {
	for _, result := range results {
		if saved, ok := result.(repl.Saved); ok && saved.Home {
			f.version = saved.Version
			f.OpenedUnsaved = false
		}
	}
}

// Unsaved reports whether the world has changed since it was loaded or saved.
func (f *File) Unsaved(status repl.Status) bool {
	return f.Path != "" && !status.ReadOnly && (f.OpenedUnsaved || status.Version != f.version)
}
