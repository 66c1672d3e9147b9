package target

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/save"
)

// fileKind is a world file, or a game's own save file, loaded into memory.
var fileKind = kind{
	forms:     []string{"a world file"},
	recognize: func(context.Context, string) match { return matchFallback },
	open:      openFile,
	suggest:   func(name string) string { return withExtension(name, ".json", ".json.gz") },
}

func openFile(_ context.Context, path string) (*Target, error) {
	if err := checkFileTarget(path); err != nil {
		return nil, err
	}
	w := newWorld()
	if err := save.LoadFile(w, path); err != nil {
		return nil, err
	}
	t := newLocal(path, w)
	t.SavePath = path
	return t, nil
}

// IsGameSave reports whether path is the file that the target was loaded from, and that file is
// in a game's own format. Writing a world file over it would leave the game unable to load it.
func (t *Target) IsGameSave(path string) bool {
	if t.SavePath == "" {
		return false
	}
	w := (*core.World)(t.world)
	w.LockState()
	defer w.Unlock()
	origin := w.Origin()
	return origin != nil && !origin.IsWorldFile() && origin.Is(path)
}

// HasUnsavedChanges reports whether the target has a SavePath and has been edited since lastSave.
// A nil lastSave means that the world has not been saved since it was loaded.
func (t *Target) HasUnsavedChanges(lastSave *repl.Saved) bool {
	if t.SavePath == "" {
		return false
	}
	w := (*core.World)(t.world)
	w.LockState()
	defer w.Unlock()
	if len(w.History().Entries()) == 0 {
		return false
	}
	return lastSave == nil || lastSave.Version != w.State().Version
}
