package interp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
)

// This file has the commands on checkpoints: checkpoint, restore, checkpoints and drop checkpoint.

// maxCheckpoints limits the checkpoints of one world.
const maxCheckpoints = 100

// parseCheckpoint reads "checkpoint NAME".
func parseCheckpoint(p *parser) checker {
	name := p.Name("a name for the checkpoint")
	return fixedChecker(func(r *runner) error {
		return r.afterTxLocked(func() error { return r.takeCheckpoint(name.Value) })
	})
}

func (r *runner) takeCheckpoint(name string) error {
	all := r.interp.checkpoints
	_, replaces := all[name]
	if !replaces && len(all) >= maxCheckpoints {
		return fmt.Errorf("a world may have %d checkpoints; drop checkpoint frees one", maxCheckpoints)
	}
	taken, err := r.world.TakeCheckpoint(r.ctx)
	if err != nil {
		return err
	}
	bytes := taken.Image.Bytes()
	for other, c := range all {
		if other != name {
			bytes += c.Image.Bytes()
		}
	}
	if limit := r.limits().Memory; limit > 0 && bytes > limit {
		return fmt.Errorf("the game allows checkpoints %s in all; drop checkpoint frees one", budget.FormatBytes(limit))
	}

	all[name] = taken
	verb := "made"
	if replaces {
		verb = "replaced"
	}
	return r.view(func() error {
		r.note("%s checkpoint %s %s", verb, names.Quote(name), r.position())
		return nil
	})
}

// findCheckpoint returns the exact name of the checkpoint that a user means.
func (r *runner) findCheckpoint(name syntax.Name) (string, error) {
	known := slices.Sorted(maps.Keys(r.interp.checkpoints))
	i, err := names.Resolve("checkpoint", name.Value, known)
	if err != nil {
		return "", name.Wrap(err)
	}
	return known[i], nil
}

// parseRestore reads "restore NAME".
func parseRestore(p *parser) checker {
	name := p.Name("a checkpoint")
	return fixedChecker(func(r *runner) error {
		return r.afterTxLocked(func() error { return r.restoreCheckpoint(name) })
	})
}

func (r *runner) restoreCheckpoint(name syntax.Name) error {
	found, err := r.findCheckpoint(name)
	if err != nil {
		return err
	}
	restored, err := r.world.RestoreCheckpoint(r.ctx, r.interp.checkpoints[found])
	if err != nil {
		return err
	}
	r.world.Pause(r.session.holder)
	return r.view(func() error {
		r.note("restored checkpoint %s; paused %s", names.Quote(found), r.position())
		r.reportUnrestored(restored)
		return nil
	})
}

// reportUnrestored tells the user what going back has left as it was.
func (r *runner) reportUnrestored(restored core.Restored) {
	if reason := r.lacks(capability.FullRewind); reason != "" && !restored.WholeGame {
		r.note("%s", reason)
		if paths := r.opaquePathsInUse(); paths != nil {
			r.note("%s, so a change there stays", describeOpaque(paths))
		}
	}
	if restored.Spawned > 0 {
		r.warn("not restored: the game still has %s spawned since", names.Count(restored.Spawned, "entity"))
	}
	if restored.Despawned > 0 {
		r.warn("not restored: %s that the game has despawned since", names.Count(restored.Despawned, "entity"))
	}
	if restored.HistoryLost {
		r.warn("history no longer leads up to this point, so it starts again here")
	}
	if restored.Components != nil {
		r.warn("not fully restored, because of a change of definition since: %s", strings.Join(restored.Components, ", "))
	}
}

// parseDropCheckpoint reads the rest of "drop checkpoint NAME".
func parseDropCheckpoint(p *parser) checker {
	name := p.Name("the checkpoint")
	return fixedChecker(func(r *runner) error {
		if r.readOnly() {
			return errReadOnly
		}
		found, err := r.findCheckpoint(name)
		if err == nil {
			delete(r.interp.checkpoints, found)
			r.note("dropped checkpoint %s", names.Quote(found))
		}
		return err
	})
}

func listCheckpoints(r *runner) message.Rows {
	rows := message.Rows{Columns: []string{"checkpoint", "tick", "entities"}}
	for _, name := range slices.Sorted(maps.Keys(r.interp.checkpoints)) {
		image := r.interp.checkpoints[name].Image
		rows.Rows = append(rows.Rows, []any{name, image.Meta.Tick, int64(image.Entities())})
	}
	return rows
}
