// Package overwrite decides where a world file may be written without force.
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

// kindByExtension says what a name stands for, by its ending, if that is not a world file.
var kindByExtension = map[string]string{".ecs": "a script", ".csv": "a table", ".db": "a database", ".sqlite": "a database"}

// Check refuses to write the world text under a misleading name, or over
// anything but a sound world: a damaged one may be all that is left of a bug.
// An empty world may replace one with entities only if it came from that file.
func Check(path string, text textfile.Content, cameFrom bool) error {
	kind := kindByExtension[strings.ToLower(filepath.Ext(path))]
	if path == "-" {
		kind = "standard output"
	}
	if kind != "" && !cameFrom {
		return fmt.Errorf("%s is the name of %s, and a world is saved as JSON; end the name in .json or .json.gz", path, kind)
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && (info.Size() == 0 || !info.Mode().IsRegular())) {
		return nil
	}
	old := core.New(core.DefaultOptions())
	if err := savefile.Skim(old, path); err != nil {
		return fmt.Errorf("will not overwrite a file that is not a sound world unless forced: %w", err)
	}
	if !isWorldFile(old) {
		return fmt.Errorf("will not overwrite %s, which is in another format, with ecsctl's own unless forced", path)
	}
	var start cappedBuffer
	if fresh := core.New(core.DefaultOptions()); !cameFrom && !isEmpty(old) && text(&start) == nil && savefile.Load(fresh, &start.text) == nil && isEmpty(fresh) {
		return fmt.Errorf("will not overwrite %s with a world that has no entities unless forced", path)
	}
	return nil
}

// cappedBuffer refuses the text of a large world, which is no slip, and is slow to load.
type cappedBuffer struct{ text bytes.Buffer }

func (s *cappedBuffer) Write(p []byte) (int, error) {
	if s.text.Len()+len(p) > 1<<20 {
		return 0, bytes.ErrTooLarge
	}
	return s.text.Write(p)
}

func isWorldFile(w *core.World) bool {
	w.LockState()
	defer w.Unlock()
	return w.Origin().IsWorldFile()
}

func isEmpty(w *core.World) (empty bool) {
	_ = w.GameView(func(tx *journal.Tx) error { // counting cannot fail
		empty = tx.Len(tx.Entities()) == 0
		return nil
	})
	return empty
}
