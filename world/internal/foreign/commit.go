package foreign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// Commit implements [backend.Backend]. Once it has begun to write, cancelling does not stop it.
func (b *Backend) Commit() error {
	ctx, writes := context.WithoutCancel(b.ctx), b.writes()
	if len(writes) > 0 {
		if done, err := b.source.Apply(ctx, writes); err != nil {
			return fmt.Errorf("the game refused %s: %w%s", b.describe(writes[done]), err, b.putBack(ctx, writes[:done], writes[done]))
		}
	}
	b.born = slices.DeleteFunc(b.born, b.staged)
	b.Rollback()
	return nil
}

// Rollback implements [backend.Backend].
func (b *Backend) Rollback() {
	for _, e := range b.born {
		id, _ := b.ids.ID(e)
		_, _ = b.source.Apply(context.WithoutCancel(b.ctx), []Write{{ID: id}}) // if the game insists, it keeps an empty entity
	}
	if len(b.edits)+len(b.born) > 0 {
		b.listed = time.Time{}
	}
	if len(b.edits)+len(b.born) > 0 || b.seen != nil && b.seen.stale {
		b.Expire() // the game may have acted on what it was told
	}
	b.edits, b.born = nil, nil
	b.own.Rollback()
}

// staged reports whether e is alive in this transaction.
func (b *Backend) staged(e schema.Entity) bool {
	n, slot := column.Locate(e)
	return b.Entities().Page(n).Has(slot)
}

// writes lists what was staged, with the changes that are hardest to take back last.
func (b *Backend) writes() []Write {
	var sets, removals, despawns []Write
	for _, edit := range b.edits {
		changed := edit.before.Diff(edit.page)
		for slot := range changed.Slots() {
			e := column.EntityAt(edit.page.N, slot)
			id, _ := b.ids.ID(e)
			switch w := (Write{ID: id, Component: edit.component, Old: edit.before, New: edit.page, Slot: slot}); {
			case edit.component == entities && !edit.page.Has(slot):
				despawns = append(despawns, Write{ID: id})
			case edit.component == entities:
			case edit.page.Has(slot):
				sets = append(sets, w)
			case b.staged(e):
				removals = append(removals, w)
			}
		}
	}
	return slices.Concat(sets, removals, despawns)
}

// putBack takes back the writes made and whatever the failed one did, and words those that stay.
func (b *Backend) putBack(ctx context.Context, made []Write, failed Write) string {
	const most = 20
	if !failed.Despawns() {
		made = append(slices.Clip(made), failed)
	}
	var stay []string
	var undo []Write
	for _, w := range slices.Backward(made) {
		switch {
		case w.Despawns():
			stay = append(stay, b.describe(w))
		case !slices.Contains(b.born, b.ids.Living(w.ID)) || w.New.Layout.Resource:
			w.Old, w.New, w.Back = w.New, w.Old, true
			undo = append(undo, w)
		}
	}
	for len(undo) > 0 {
		done, err := b.source.Apply(ctx, undo)
		if err == nil {
			break
		}
		if w := undo[done]; !errors.Is(err, ErrDead) {
			w.Old, w.New = w.New, w.Old
			stay = append(stay, b.describe(w))
		}
		undo = undo[done+1:]
	}
	if len(stay) == 0 {
		return "; nothing was changed"
	}
	if len(stay) > most {
		stay = append(stay[:most], fmt.Sprintf("and %d more", len(stay)-most))
	}
	return "; all was put back except " + strings.Join(stay, ", ")
}

func (b *Backend) describe(w Write) string {
	if !w.Despawns() && w.New.Layout.Resource {
		return "setting " + names.Quote(w.New.Layout.Name)
	}
	entity := b.ids.Format(b.ids.Handle(w.ID))
	switch {
	case w.Despawns():
		return "despawning " + entity
	case !w.New.Has(w.Slot):
		return "removing " + names.Quote(w.New.Layout.Name) + " from " + entity
	case !w.Old.Has(w.Slot):
		return "adding " + names.Quote(w.New.Layout.Name) + " to " + entity
	}
	return "setting " + names.Quote(w.New.Layout.Name) + " on " + entity
}
