package recording

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Restart implements [engine.Seeker]. It loads a keyframe, and returns it as a delta.
func (s *Session) Restart(ctx context.Context, position int) (delta engine.Delta, err error) {
	options := core.DefaultOptions()
	options.IDs = s.ids
	scratch := core.New(options)
	err = scratch.Do(ctx, func() error {
		if err := s.load(ctx, scratch, position); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		return scratch.View(ctx, func(tx *journal.Tx) error {
			delta = s.startDelta(tx, position)
			return nil
		})
	})
	return delta, err
}

// load fills an empty world from the keyframe at a position. It streams the text if it can.
func (s *Session) load(ctx context.Context, w *core.World, position int) error {
	in, err := s.openKeyframe(position)
	if err != nil {
		return err
	}
	if w.Load(ctx, func(tx *journal.Tx) error { return worldfile.Stream(tx, in) }) == nil {
		return nil
	}

	in, err = s.openKeyframe(position)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	err = w.Load(ctx, func(tx *journal.Tx) error { return worldfile.Read(tx, text) })
	if err != nil && position == 0 {
		return recfile.Damaged(fmt.Errorf("its starting world: %w", err))
	}
	return err
}

// openKeyframe returns the world file of a keyframe. That of the start is in the recording itself.
func (s *Session) openKeyframe(position int) (io.Reader, error) {
	if position > 0 {
		return s.keyframes.open(position)
	}
	text, err := s.file.World()
	return bytes.NewReader(text), err
}

// startDelta returns the delta that replaces a world with the one that tx sees.
func (s *Session) startDelta(tx *journal.Tx, position int) engine.Delta {
	meta := tx.Meta
	meta.Replayed = position
	markReplayed(meta.Systems)
	if !s.index.hasNextID {
		meta.NextID = backend.Unissued
	}
	delta := engine.Delta{
		Reset: true,
		Meta: func(m *journal.Meta) error {
			*m = meta
			return nil
		},
	}

	s.layouts = map[string]*column.Layout{}
	for _, t := range tx.Tables() {
		s.layouts[t.Name] = t.Layout
		delta.Define = append(delta.Define, t.Layout)
	}
	for _, t := range append([]*journal.Table{tx.Entities()}, tx.Tables()...) {
		for n, ok := tx.Seek(t, 0); ok; n, ok = tx.Seek(t, n+1) {
			delta.Chunks = append(delta.Chunks, engine.WholePage(tx.Page(t, n)))
		}
	}
	for _, name := range tx.AllNames() {
		delta.Names = append(delta.Names, engine.Name{Entity: tx.Named(name), Name: name})
	}
	return delta
}
