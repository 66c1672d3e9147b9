package external

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Rollback implements [backend.Backend].
func (b *Backend) Rollback() {
	changed := len(b.edits)+len(b.spawned) > 0
	b.despawnUnused() // If the game refuses a despawn, it is left with an empty entity.
	if changed {
		b.listing.takenAt = time.Time{}
	}
	// The game may have reacted to the writes, or have run while a background read yielded.
	if changed || (b.cache != nil && b.cache.stale) {
		b.Invalidate()
	}
	b.edits = nil
	b.local.Rollback()
}

// despawnUnused despawns the entities in b.spawned. It returns the ids of those that
// the game would not despawn.
func (b *Backend) despawnUnused() (remaining []uint64) {
	var unwanted []Write
	for _, e := range b.spawned {
		id, _ := b.ids.ID(e)
		unwanted = append(unwanted, Write{ID: id})
	}
	for i, err := range b.applyAll(unwanted) {
		if err != nil && !errors.Is(err, ErrDead) {
			remaining = append(remaining, unwanted[i].ID)
		}
	}
	b.spawned = nil
	return remaining
}

// revert undoes the writes of a failed commit, which the game has applied in whole or in part. It
// returns the end of the commit's error message, which lists the changes that remain.
func (b *Backend) revert(applied []Write) string {
	var remaining []string
	var reverts []Write
	spawned := b.spawnedIDs()
	for _, w := range slices.Backward(applied) {
		switch {
		case w.IsDespawn():
			remaining = append(remaining, b.describe(w))
		case !isForNewEntity(w, spawned):
			w.Old, w.New = w.New, w.Old
			w.Revert = true
			reverts = append(reverts, w)
		}
	}

	for i, err := range b.applyAll(reverts) {
		if err != nil && !errors.Is(err, ErrDead) {
			original := reverts[i]
			original.Old, original.New = original.New, original.Old
			remaining = append(remaining, b.describe(original))
		}
	}
	for _, id := range b.despawnUnused() {
		remaining = append(remaining, "spawning "+b.ids.Format(b.ids.Handle(id)))
	}
	return describeRemaining(remaining)
}

// describeRemaining words the list of changes that a failed commit could not revert.
func describeRemaining(changes []string) string {
	const maxListed = 20
	if len(changes) == 0 {
		return "; nothing was changed"
	}
	if len(changes) > maxListed {
		changes = append(changes[:maxListed], fmt.Sprintf("and %d more", len(changes)-maxListed))
	}
	return "; all was put back except " + strings.Join(changes, ", ")
}
