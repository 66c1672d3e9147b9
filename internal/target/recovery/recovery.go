// Package recovery keeps the unsaved edits of an open file in a recovery file, so that they survive
// a crash, a signal or a closed terminal. Package target starts an [Autosaver] for an interactive
// session, and the next session calls [Find].
//
// A recovery file holds the text that a save would write. It lies in the state folder, and its name
// is ORIGINAL-SESSION-BASELINE.EXT:
//
//	ORIGINAL  a hash of the path of the file that was opened
//	SESSION   a random id; the session holds a lock file of this name for as long as it lives
//	BASELINE  a hash of the content that the edits were made to, or noBaseline
package recovery

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/statedir"
)

// noBaseline marks a recovery file that must not replace its original, because the original's format
// could not hold the world. Such a file is in ecsctl's own format.
const noBaseline = "none"

// File is a recovery file whose session has ended.
type File struct {
	Path string
	// Time is when the file was last written.
	Time time.Time

	original string
	session  string
	baseline string
}

// Find returns the recovery files of the file at original, newest first. It leaves out those of
// sessions that are still running.
func Find(original string) []File {
	dir, err := statedir.Path("recovery")
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // The folder is missing until there is a recovery file.
	wanted := hashPath(original)

	var found []File
	for _, entry := range entries {
		parts := strings.Split(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())), "-")
		if len(parts) != 3 || parts[0] != wanted {
			continue
		}
		info, err := entry.Info()
		if err != nil || isRunning(dir, parts[1]) {
			continue
		}
		found = append(found, File{
			Path:     filepath.Join(dir, entry.Name()),
			Time:     info.ModTime(),
			original: original,
			session:  parts[1],
			baseline: parts[2],
		})
	}
	slices.SortFunc(found, func(a, b File) int { return b.Time.Compare(a.Time) })
	return found
}

// IsInOriginalFormat reports whether the original's format could hold the edits.
func (f File) IsInOriginalFormat() bool { return f.baseline != noBaseline }

// CanReplaceOriginal reports whether f is in the format of its original, and the original has not
// changed since the edits were made.
func (f File) CanReplaceOriginal() bool {
	return f.IsInOriginalFormat() && f.baseline == hashContent(f.original)
}

// Discard deletes the recovery file.
func (f File) Discard() error { return os.Remove(f.Path) }

func lockSession(dir, session string) (unlock func(), ok bool) {
	return textfile.TryLock(filepath.Join(dir, session+".lock"))
}

func isRunning(dir, session string) bool {
	unlock, ok := lockSession(dir, session)
	if ok {
		unlock()
	}
	return !ok
}

func hashPath(path string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(textfile.CanonicalPath(path))))
}

// hashContent returns a hash of a file's bytes, or noBaseline if it cannot be read.
func hashContent(path string) string {
	in, err := os.Open(path)
	if err != nil {
		return noBaseline
	}
	defer in.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, in); err != nil {
		return noBaseline
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
