// Package overwrite guards against saves that would destroy a file by mistake. Commands call
// [Check] before they write a world file, unless the user forces the write.
package overwrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// kindByExtension describes the file extensions that do not belong to a world file.
var kindByExtension = map[string]string{
	".ecs":    "a script",
	".csv":    "a table",
	".db":     "a database",
	".sqlite": "a database",
}

// Check returns an error if writing text, a world file, to path is likely to be a mistake. The flag
// isOrigin says that the world was loaded from path. Check refuses:
//   - a name that suggests another kind of file, unless isOrigin is set;
//   - replacing anything but a valid world file, since a damaged one may be the only trace of a bug;
//   - replacing a world that has entities with an empty one, unless isOrigin is set.
func Check(path string, text textfile.Content, isOrigin bool) error {
	kind := kindByExtension[strings.ToLower(filepath.Ext(path))]
	if path == "-" {
		kind = "standard output"
	}
	if kind != "" && !isOrigin {
		return fmt.Errorf("%s is the name of %s, and a world is saved as JSON; end the name in .json or .json.gz", path, kind)
	}

	info, err := os.Stat(path)
	hasNoContent := err == nil && (info.Size() == 0 || !info.Mode().IsRegular())
	if hasNoContent || errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	old := core.New(core.DefaultOptions())
	if err := savefile.Validate(old, path); err != nil {
		return fmt.Errorf("will not overwrite a file that is not a sound world unless forced: %w", err)
	}
	if !isWorldFile(old) {
		return fmt.Errorf("will not overwrite %s, which is in another format, with ecsctl's own unless forced", path)
	}
	if !isOrigin && !isEmpty(old) && holdsEmptyWorld(text) {
		return fmt.Errorf("will not overwrite %s with a world that has no entities unless forced", path)
	}
	return nil
}

// holdsEmptyWorld reports whether text is a world file with no entities.
func holdsEmptyWorld(text textfile.Content) bool {
	var buffer cappedBuffer
	if text(&buffer) != nil {
		return false
	}
	w := core.New(core.DefaultOptions())
	return savefile.Load(w, &buffer.text) == nil && isEmpty(w)
}

// maxEmptyWorldSize is the size of the largest text that is tested for being an empty world. A
// larger one is slow to load, and is unlikely to be saved by mistake.
const maxEmptyWorldSize = 1 << 20

// cappedBuffer is a writer that fails rather than hold more than maxEmptyWorldSize bytes.
type cappedBuffer struct{ text bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxEmptyWorldSize {
		return 0, bytes.ErrTooLarge
	}
	return b.text.Write(p)
}

// isWorldFile reports whether w was loaded from a file in ecsctl's own format.
func isWorldFile(w *core.World) bool {
	w.LockState()
	defer w.Unlock()
	return w.Origin().IsWorldFile()
}

func isEmpty(w *core.World) (empty bool) {
	_ = w.GameView(func(tx *journal.Tx) error { // Counting cannot fail.
		empty = tx.Len(tx.Entities()) == 0
		return nil
	})
	return empty
}
