package interp

import (
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
)

// parseSave reads "save [FILE] [force]".
func parseSave(p *parser) checker {
	var f syntax.File
	if !p.AtEnd() {
		f = p.File()
	}
	force := p.Clause("force")
	if !force && f.Path != "" && strings.EqualFold(f.Text(), "force") {
		// In "save force", the word is not the name of a file.
		f = syntax.File{}
		force = true
	}
	if err := database.Check(f.Path); err != nil {
		p.Fail(f.Span, "%w", err)
	}
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: ForSave, Force: force})
	return checkerWithFile(f, func(r *runner, path string) error {
		return r.afterTx(func() error {
			// The session's lock has no budget. With one, a large world could never be saved.
			return r.session.locked(r.ctx, func() error { return r.emitSnapshot(path, force) })
		})
	})
}

// emitSnapshot gives the client the world to write to path. The caller holds the lock.
func (r *runner) emitSnapshot(path string, force bool) error {
	state := r.world.State()
	snapshot := message.Snapshot{
		Path:     path,
		Force:    force,
		Version:  state.Version,
		Database: state.Database,
		Origin:   r.world.Origin(),
	}
	if r.request.Streams {
		snapshot.Encoder = r.session
	} else {
		var text strings.Builder
		if err := worldfile.Save(r.ctx, r.world, &text); err != nil {
			return err
		}
		snapshot.World = text.String()
	}
	r.emit(snapshot)
	return nil
}
