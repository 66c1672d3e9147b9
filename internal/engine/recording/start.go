package recording

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Restart implements [engine.Seeker]. It loads the starting world, and returns it as a delta.
func (s *Session) Restart(ctx context.Context) (delta engine.Delta, err error) {
	text, err := s.file.World()
	if err != nil {
		return delta, err
	}
	options := core.DefaultOptions()
	options.IDs = s.ids
	scratch := core.New(options)
	err = scratch.Do(ctx, func() error {
		stream := func(tx *journal.Tx) error { return worldfile.Stream(tx, bytes.NewReader(text)) }
		read := func(tx *journal.Tx) error { return worldfile.Read(tx, text) }
		if scratch.Load(ctx, stream) != nil {
			if err := scratch.Load(ctx, read); err != nil {
				return recfile.Damaged(fmt.Errorf("its starting world: %w", err))
			}
		}
		return scratch.View(ctx, func(tx *journal.Tx) error {
			delta = s.startDelta(tx)
			return nil
		})
	})
	return delta, err
}

// startDelta returns the delta that replaces a world with the one that tx sees.
func (s *Session) startDelta(tx *journal.Tx) engine.Delta {
	meta := tx.Meta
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
