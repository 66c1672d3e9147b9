package interp

import (
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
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
	if p.pastBlocks > 0 && f.Path == "" && f.Expr == nil {
		p.Fail(p.word, "inside at, save needs the name of a file")
	}
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: ForSave, Force: force})
	return checkerWithFile(f, func(r *runner, path string) error {
		return r.afterTx(func() error { return r.save(message.Snapshot{Path: path, Force: force}) })
	})
}

// worldCopy is a world that has been copied, and can be encoded without the lock.
type worldCopy interface {
	message.Encoder
	// Bytes estimates the memory that the copy took.
	Bytes() int
}

// save gives the client the world to write. The time budget does not apply, because a large world
// could then never be saved.
func (r *runner) save(snapshot message.Snapshot) error {
	copies := message.CopiesFrom(r.ctx)
	if copies != nil && copies.Release == nil {
		release, err := r.world.ReserveCopy(r.ctx)
		if err != nil {
			return err
		}
		copies.Release = release
	}

	snapshot.Recording = r.request.Recordings && recfile.HasExtension(snapshot.Path)
	var copied worldCopy
	err := r.session.locked(r.ctx, func() (err error) {
		state := r.world.State()
		snapshot.Database = state.Database
		snapshot.Origin = r.world.Origin()
		if r.moment == nil { // A save of the past leaves the present unsaved.
			snapshot.Version = state.Version
		}
		if snapshot.Recording {
			copied, err = r.copyRecording()
			return err
		}
		if r.request.Streams {
			return nil
		}
		if err := r.world.SettleTypes(r.ctx); err != nil {
			return err
		}
		return r.viewWorld(func(tx *journal.Tx) error {
			copied, err = worldfile.CopyOf(tx)
			return err
		})
	})
	if err != nil {
		return err
	}

	switch {
	case r.request.Streams && snapshot.Recording:
		snapshot.Encoder = copied
	case r.request.Streams:
		snapshot.Encoder = r.session
	case copies != nil:
		copies.Encoders = append(copies.Encoders, copied)
		r.resultBytes += copied.Bytes()
	default:
		var text strings.Builder
		if err := copied.Encode(r.ctx, &text); err != nil {
			return err
		}
		snapshot.World = text.String()
	}
	r.emit(snapshot)
	return nil
}
