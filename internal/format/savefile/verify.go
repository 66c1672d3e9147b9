package savefile

// This file checks a write-back before it reaches the disk. It loads the new text into a scratch
// world, and compares that world with the one that is being saved.

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// inScratchWorld loads the input into a world of its own, and calls use with that world.
func inScratchWorld(ctx context.Context, in *gamesave.Input, use func(savedWorld) error) error {
	scratch := core.New(core.DefaultOptions())
	return scratch.Do(ctx, func() error {
		var save gamesave.Save
		err := scratch.Load(ctx, func(tx *journal.Tx) (err error) {
			save, _, err = loadGameSave(tx, in)
			return err
		})
		if err != nil {
			return fmt.Errorf("the new text would not open again (%s)", err.Error())
		}
		return scratch.View(ctx, func(tx *journal.Tx) error { return use(savedWorld{tx, save}) })
	})
}

// savedWorld is a world together with the save that it was loaded from.
type savedWorld struct {
	tx   *journal.Tx
	save gamesave.Save
}

// entities yields 0, which has the resources, and then each living entity.
func (w savedWorld) entities(yield func(schema.Entity) bool) {
	for e := range w.tx.Meta.NextID {
		if (e == 0 || w.tx.Alive(e)) && !yield(e) {
			return
		}
	}
}

// hash returns a hash of what the file stores of e.
func (w savedWorld) hash(seed maphash.Seed, e schema.Entity) uint64 {
	var buffer [512]byte
	text := buffer[:0]
	for _, v := range w.values(e) {
		text = appendKey(text, v.Name)
		text = w.appendComponent(text, v)
	}
	return maphash.Bytes(seed, text)
}

// sortedHashes returns the hash of every entity.
func (w savedWorld) sortedHashes(seed maphash.Seed) []uint64 {
	hashes := make([]uint64, 0, w.tx.Len(w.tx.Entities())+1)
	for e := range w.entities {
		hashes = append(hashes, w.hash(seed, e))
	}
	slices.Sort(hashes)
	return hashes
}

// A fingerprint identifies a world up to the order of its entities. That order may change, since
// entities without an id are numbered anew on each load.
type fingerprint struct {
	seed   maphash.Seed
	hashes []uint64
}

func (w savedWorld) fingerprint() fingerprint {
	seed := maphash.MakeSeed()
	return fingerprint{seed, w.sortedHashes(seed)}
}

func (f fingerprint) matches(w savedWorld) bool {
	return slices.Equal(f.hashes, w.sortedHashes(f.seed))
}

// explainDifference returns an error that names a difference between two worlds.
func explainDifference(want, got savedWorld) error {
	seed := maphash.MakeSeed()
	wantHashes := want.sortedHashes(seed)
	gotHashes := got.sortedHashes(seed)
	if len(wantHashes) != len(gotHashes) {
		return fmt.Errorf("the new text would open with %s, and not %d", names.Count(len(gotHashes)-1, "entity"), len(wantHashes)-1)
	}

	lost, hasLost := want.firstNotIn(gotHashes, seed)
	gained, hasGained := got.firstNotIn(wantHashes, seed)
	if !hasLost || !hasGained {
		return errors.New("the new text would open with other entities")
	}
	return explainValues(want, lost, got, got.withID(want.save.Reference(want.tx, lost), gained))
}

// firstNotIn returns the first entity whose hash is not among the sorted hashes.
func (w savedWorld) firstNotIn(hashes []uint64, seed maphash.Seed) (schema.Entity, bool) {
	for e := range w.entities {
		if _, found := slices.BinarySearch(hashes, w.hash(seed, e)); !found {
			return e, true
		}
	}
	return 0, false
}

// withID returns the entity that has the given id in the file, or fallback if there is none.
func (w savedWorld) withID(id any, fallback schema.Entity) schema.Entity {
	for e := range w.entities {
		if id != nil && schema.Equal(w.save.Reference(w.tx, e), id) {
			return e
		}
	}
	return fallback
}

// explainValues returns an error that names the first value in which two entities differ.
func explainValues(want savedWorld, wanted schema.Entity, got savedWorld, found schema.Entity) error {
	subject := "the resource"
	if wanted != 0 {
		subject = want.tx.Label(wanted)
	}
	wantValues := want.values(wanted)
	gotValues := got.values(found)
	for _, v := range slices.Concat(wantValues, gotValues) {
		before := want.textOf(wantValues, v.Name)
		after := got.textOf(gotValues, v.Name)
		if before != after {
			return fmt.Errorf("%s %s is %.60s, but would be read back as %.60s", subject, names.Quote(v.Name), before, after)
		}
	}
	return fmt.Errorf("%s would be read back differently", subject)
}

// textOf returns the canonical text of the value that has the given name, or "absent".
func (w savedWorld) textOf(values []gamesave.Value, name string) string {
	i := slices.IndexFunc(values, func(v gamesave.Value) bool { return v.Name == name })
	if i < 0 {
		return "absent"
	}
	return string(w.appendComponent(nil, values[i]))
}
