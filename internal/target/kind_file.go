package target

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/repl"
)

// fileKind is a world file, or a game's own save file, loaded into memory.
var fileKind = kind{
	forms:     []Form{{"save.json", "a world file, or another game's save"}},
	recognize: func(context.Context, string) match { return matchFallback },
	open:      openFile,
	suggest:   func(name string) string { return withExtension(name, ".json", ".json.gz") },
}

func openFile(ctx context.Context, path string) (*Target, error) {
	if err := checkFileTarget(path); err != nil {
		return nil, err
	}
	tuneGarbageCollector(path)
	w := newWorld()
	options := fileOptionsFrom(ctx)
	notices, err := savefile.LoadFile((*core.World)(w), path, options.Save)
	if err != nil {
		return nil, err
	}
	t := newLocal(path, w)
	t.SavePath = path
	for _, notice := range notices {
		t.AddNote(ctx, repl.Note{Text: path + ": " + notice.Text, Warning: notice.Warning})
	}
	return t, nil
}

// AddNote adds to the target's Notes, and prints the note if the context says how.
func (t *Target) AddNote(ctx context.Context, note repl.Note) {
	t.Notes = append(t.Notes, note)
	if show := fileOptionsFrom(ctx).Print; show != nil {
		show(note)
	}
}

// tuneGarbageCollector makes the collector run more often if the file is large. By default the heap
// grows to twice the live data. A loaded file holds few pointers, so the extra cycles are cheap.
func tuneGarbageCollector(path string) {
	const (
		largeFile = 16 << 20
		gcPercent = 10
	)
	info, err := os.Stat(path)
	if err == nil && info.Size() > largeFile && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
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
