package external

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// errSkipped is the outcome of a write that was not tried, as an earlier one had failed.
var errSkipped = errors.New("it was not tried")

// Commit implements [backend.Backend]. Once it has begun to write, cancelling does not stop it.
func (b *Backend) Commit() error {
	stages := b.writes()
	if err := b.vet(stages); err != nil {
		return err
	}
	var touched []Write
	late, born := map[uint64]bool{}, b.bornIDs()
	for _, writes := range stages {
		var failure error
		failures := 0
		for i, err := range b.apply(writes) {
			_, whole := errors.AsType[RefusedError](err)
			_, unanswered := errors.AsType[UnconfirmedError](err)
			switch w := writes[i]; {
			case err == nil:
				touched = append(touched, w)
			case errors.Is(err, errSkipped):
			case errors.Is(err, ErrDead) && b.distant != nil: // as if it had died just afterwards
				late[w.ID] = late[w.ID] || !w.Despawns()
			case whole && b.distant != nil && !w.Despawns() && !w.New.Layout.Resource && born[w.ID] && !w.New.Built(w.Slot):
				b.leaveOut(w, err)
			default:
				failures++
				switch {
				case failure != nil:
				case unanswered:
					failure = fmt.Errorf("the game did not answer %s, and may have made it or crashed on it: %w", b.describe(w), err)
				default:
					failure = fmt.Errorf("the game refused %s: %w", b.describe(w), err)
				}
				if !whole && (!w.Despawns() || b.distant != nil) {
					touched = append(touched, w)
				}
			}
		}
		if failures > 1 {
			failure = fmt.Errorf("%w; %d more failed", failure, failures-1)
		}
		if failure != nil {
			b.remarks = nil
			return fmt.Errorf("%w%s", failure, b.putBack(touched))
		}
	}
	maps.DeleteFunc(late, func(_ uint64, missed bool) bool { return !missed })
	if len(late) > 0 {
		b.remarks = append(b.remarks, names.Count(len(late), "entity")+" died before the edit reached the game")
	}
	b.born = slices.DeleteFunc(b.born, b.staged)
	b.Rollback()
	return nil
}

// Warn adds to [Backend.Remarks].
func (b *Backend) Warn(text string) { b.remarks = append(b.remarks, text) }

// Warnings implements [backend.Foreign].
func (b *Backend) Warnings() []string { return b.remarks }

// apply returns the outcome of each write.
func (b *Backend) apply(writes []Write) []error {
	ctx := context.WithoutCancel(b.ctx)
	if len(writes) == 0 {
		return nil
	} else if b.distant != nil {
		return b.distant.Apply(ctx, writes)
	}
	outcomes := make([]error, len(writes))
	if done, err := b.source.Apply(ctx, writes); err != nil {
		for i := done; i < len(writes); i++ {
			outcomes[i], err = err, errSkipped
		}
	}
	return outcomes
}

// applyAll is apply that goes on past a failure.
func (b *Backend) applyAll(writes []Write) []error {
	outcomes := b.apply(writes)
	from := 0
	for {
		skipped := slices.Index(outcomes[from:], errSkipped)
		if skipped < 0 {
			return outcomes
		}
		from += skipped
		copy(outcomes[from:], b.apply(writes[from:]))
	}
}

// vet refuses what a distant game must not be sent. A new entity is still made
// if it only lacks what cannot be written, or a part of what undo is bringing back.
func (b *Backend) vet(stages [][]Write) error {
	if b.distant == nil || len(b.edits) == 0 {
		return nil
	}
	born := b.bornIDs()
	for stage, writes := range stages {
		faults, err := b.distant.Validate(b.ctx, writes)
		if err != nil {
			return err
		}
		stages[stage] = nil
		for i, w := range writes {
			switch unwritable, is := errors.AsType[UnwritableError](faults[i]); {
			case faults[i] == nil:
				stages[stage] = append(stages[stage], w)
			case w.Despawns() || w.New.Layout.Resource || !born[w.ID] || (!is && w.New.Built(w.Slot)):
				return fmt.Errorf("%s is refused: %w", b.describe(w), faults[i])
			case !unwritable.Derived || w.New.Built(w.Slot):
				b.leaveOut(w, faults[i])
			}
		}
	}
	return nil
}

func (b *Backend) leaveOut(w Write, why error) {
	if remark := fmt.Sprintf("%s was left out: %v", names.Quote(w.New.Layout.Name), why); !slices.Contains(b.remarks, remark) {
		b.remarks = append(b.remarks, remark)
	}
}

func (b *Backend) bornIDs() map[uint64]bool {
	born := map[uint64]bool{}
	for _, e := range b.born {
		id, _ := b.ids.ID(e)
		born[id] = true
	}
	return born
}

// unspawn despawns the entities that were made for this transaction, and returns those that stay.
func (b *Backend) unspawn() (stay []uint64) {
	var unwanted []Write
	for _, e := range b.born {
		id, _ := b.ids.ID(e)
		unwanted = append(unwanted, Write{ID: id})
	}
	for _, id := range b.spares {
		unwanted = append(unwanted, Write{ID: id})
	}
	for i, err := range b.applyAll(unwanted) {
		if err != nil && !errors.Is(err, ErrDead) {
			stay = append(stay, unwanted[i].ID)
		}
	}
	b.born, b.spares = nil, nil
	return stay
}

// Rollback implements [backend.Backend].
func (b *Backend) Rollback() {
	changed := len(b.edits)+len(b.born) > 0
	b.unspawn() // if the game insists, it keeps an empty entity
	if changed {
		b.listed = time.Time{}
	}
	if changed || (b.seen != nil && b.seen.stale) {
		b.Invalidate() // the game may have acted on what it was told
	}
	b.edits = nil
	b.own.Rollback()
}

// staged reports whether e is alive in this transaction.
func (b *Backend) staged(e schema.Entity) bool {
	n, slot := column.Locate(e)
	return b.Entities().Page(n).Has(slot)
}

// writes lists what was staged, in stages, with the changes that are hardest to take back last.
func (b *Backend) writes() [][]Write {
	var sets, removals, despawns []Write
	for _, edit := range b.edits {
		changed := edit.before.Diff(edit.page)
		for slot := range changed.Slots() {
			e := column.EntityAt(edit.page.N, slot)
			id, _ := b.ids.ID(e)
			w := (Write{ID: id, Component: edit.component, Old: edit.before, New: edit.page, Slot: slot})
			switch {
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
	return [][]Write{sets, removals, despawns}
}

// putBack takes back the writes that the game has made, in whole or in part, and words those that stay.
func (b *Backend) putBack(made []Write) string {
	const most = 20
	var stay []string
	var undo []Write
	born := b.bornIDs()
	for _, w := range slices.Backward(made) {
		switch {
		case w.Despawns():
			stay = append(stay, b.describe(w))
		case !born[w.ID] || w.New.Layout.Resource:
			w.Old, w.New, w.Back = w.New, w.Old, true
			undo = append(undo, w)
		}
	}
	for i, err := range b.applyAll(undo) {
		w := undo[i]
		if err != nil && !errors.Is(err, ErrDead) {
			w.Old, w.New = w.New, w.Old
			stay = append(stay, b.describe(w))
		}
	}
	for _, id := range b.unspawn() {
		stay = append(stay, "spawning "+b.ids.Format(b.ids.Handle(id)))
	}
	if b.distant != nil && slices.ContainsFunc(undo, func(w Write) bool { return !w.New.Has(w.Slot) && !w.New.Layout.Resource }) {
		stay = append(stay, "any components that the game added as required ones")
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
