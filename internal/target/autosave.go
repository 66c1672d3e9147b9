package target

import (
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/target/recovery"
)

// Autosave starts to keep the target's unsaved edits in a recovery file. It returns nil if the
// target is not a file.
func (t *Target) Autosave() (*recovery.Autosaver, error) {
	if t.SavePath == "" || !t.isLocal() || t.AutoSaves {
		return nil, nil
	}
	return recovery.Start((*core.World)(t.world), t.SavePath)
}

// Restore turns a target that was opened from a recovery file into the file at original, with those
// edits unsaved. It goes on keeping them, as [Target.Autosave] does.
func (t *Target) Restore(from recovery.File, original string) (*recovery.Autosaver, error) {
	t.Name = original
	t.SavePath = original
	return recovery.Resume((*core.World)(t.world), from)
}
