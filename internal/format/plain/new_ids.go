package plain

// This file chooses the ids of new entities, and spells ids as the file does.

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// encodeID returns an id as a JSON value.
func (f *File) encodeID(id string) string {
	if f.isInteger(id) && !f.quotedIDs {
		return id + f.idFraction
	}
	return jsondoc.Quote(id)
}

// newID returns the id for an entity that the file did not have. In a file of text ids, that is the
// entity's name, which may be empty. Negative ids count down, unless the entity's name gives one.
func (f *File) newID(tx *journal.Tx, e schema.Entity) string {
	switch {
	case f.hasOnlyNegativeIDs() && tx.Name(e) == "":
		return strconv.FormatInt(f.lowestID-1-int64(e-f.ids.Next()), 10)
	case f.hasOnlyTextIDs():
		return tx.Name(e)
	}
	return strconv.FormatUint(f.ids.ID(e), 10)
}

// checkNewID returns an error if the id of a new entity is unlike the ids that the game wrote.
func (w *writer) checkNewID(r *row) error {
	label := w.tx.Label(r.Entity)
	switch {
	case !w.hasOnlyTextIDs():
	case w.hasOnlyNegativeIDs() && !isNegativeID(r.id):
		return fmt.Errorf("its ids are negative numbers, which serve as names, so %s must have such a name or none", label)
	case !infer.UUIDs.Matches(r.id) && w.hasOnlyUUIDs():
		return fmt.Errorf("its ids are UUIDs, so %s needs one as its name, as in spawn @%q", label, randomUUID())
	case !r.hasTextID():
		return fmt.Errorf("its ids are text, so %s needs a name to be its id", label)
	}
	return nil
}

// hasOnlyUUIDs reports whether every text id in the file is a UUID.
func (f *File) hasOnlyUUIDs() bool {
	return !slices.ContainsFunc(f.rows, func(r *row) bool { return r.hasTextID() && !infer.UUIDs.Matches(r.id) })
}

// randomUUID returns a UUID of version 4.
func randomUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])      // Read never fails.
	b[6] = (b[6] & 0x0f) | 0x40 // the version
	b[8] = (b[8] & 0x3f) | 0x80 // the variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
