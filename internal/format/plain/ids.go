package plain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// idScheme describes the ids of a file.
type idScheme struct {
	ids        *backend.RankedIDs
	idName     string // the item of idNames that this file uses, ignoring case
	counters   []counter
	numericIDs int // the number of entities whose id is a number
	textIDs    int // the number of entities whose id is text
}

// idNames are the keys that may hold an entity's id, the likeliest first.
var idNames = []string{"id", "entityId", "entity_id", "eid", "entity"}

// anyID returns the member of n that may be its id, or the zero node. A string under "entity" does not count,
// because it is more likely to be a kind.
func anyID(n node) node {
	for _, name := range idNames {
		if id := n.Member(name); id.Is(jsondoc.Number) || (id.Is(jsondoc.String) && name != "entity") {
			return id
		}
	}
	return node{}
}

// chooseIDName sets idName to the first of [idNames] that holds the ids of some list.
func (f *File) chooseIDName() {
	f.idName = "id"
	for _, name := range idNames {
		if slices.ContainsFunc(f.lists, func(list *collection) bool { return f.hasIDsUnder(list, name) }) {
			f.idName = name
			return
		}
	}
}

// hasIDsUnder reports whether the entities in list have their ids under the given key. Any key but
// "id" could also hold a reference or a kind, so every entity must have a distinct value there.
func (f *File) hasIDsUnder(list *collection, key string) bool {
	if key == "id" {
		return list.some(func(e entry) bool { return e.value.Member("id").Is(scalar) })
	}
	seen := map[string]bool{}
	for e := range list.entries {
		if e.value.Is(jsondoc.Null) {
			continue
		}
		idNode := anyID(e.value)
		if !idNode.Exists() || !strings.EqualFold(idNode.Key(), key) {
			return false
		}
		id := idText(idNode)
		if seen[id] || (list.isMap() && id != e.key) {
			return false
		}
		seen[id] = true
	}
	return len(seen) > 0
}

// assignIDs gives every row its entity in the world. Rows that have no numeric id are numbered in
// order, after all the ids that the game may have used.
func (f *File) assignIDs(tx *journal.Tx) {
	var fileIDs []uint64
	for _, r := range f.rows {
		if id, ok := parseNumericID(r.id); ok {
			fileIDs = append(fileIDs, id)
		} else if r.id != "" {
			f.textIDs++
		}
	}
	f.numericIDs = len(fileIDs)

	ranked := backend.NewRankedIDs(backend.Numbers, fileIDs, 0)
	next := f.findCounters(ranked.ID(ranked.Next()))
	if f.numericIDs > 0 && f.counters == nil {
		next = f.skipUnreadIDs(next)
	}

	rowIDs := make([]uint64, len(f.rows))
	for i, r := range f.rows {
		id, ok := parseNumericID(r.id)
		if !ok {
			id = next
			next++
		}
		rowIDs[i] = id
	}
	f.ids = backend.NewRankedIDs(backend.Numbers, slices.Clone(rowIDs), next)
	infer.UseIDs(tx, f.ids)
	for i, r := range f.rows {
		r.Entity = f.ids.Handle(rowIDs[i])
	}
}

// skipUnreadIDs advances next past the ids of the unread objects beside the entities. The game may
// number those objects in the same sequence.
func (f *File) skipUnreadIDs(next uint64) uint64 {
	const maxGap = 1 << 16 // An id that is further ahead is more likely to be a date or a hash.
	first := next
	skip := func(n node) {
		idNode := n.Member(f.idName)
		if !idNode.Is(scalar) {
			return
		}
		if id, ok := parseNumericID(idText(idNode)); ok && id >= next && id-first < maxGap {
			next = id + 1
		}
	}
	for _, sibling := range f.siblings() {
		skip(sibling.value)
		for child := range sibling.value.All {
			skip(child)
		}
	}
	return next
}

// hasNoIDs reports whether the file has entities, but none of them has an id.
func (f *File) hasNoIDs() bool { return len(f.rows) > 0 && f.numericIDs+f.textIDs == 0 }

// hasOnlyTextIDs reports whether the file has ids, and all of them are text.
func (f *File) hasOnlyTextIDs() bool { return f.numericIDs == 0 && f.textIDs > 0 }

func (r *row) hasTextID() bool { return r.id != "" && !isNumericID(r.id) }

// idText returns an id as text. It reads 5.0 as 5, since some engines write every number as a float.
func idText(n node) string {
	text := n.Text()
	if whole, fraction, ok := strings.Cut(text, "."); ok && n.Is(jsondoc.Number) && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}

// parseNumericID parses an id that is a whole number with no sign or leading zero.
func parseNumericID(id string) (uint64, bool) {
	if id == "" || id[0] > '9' || (id[0] == '0' && len(id) > 1) {
		return 0, false
	}
	n, err := strconv.ParseUint(id, 10, 64)
	return n, err == nil
}

func isNumericID(id string) bool {
	_, ok := parseNumericID(id)
	return ok
}

// encodeID returns an id as a JSON value.
func (f *File) encodeID(id string) string {
	if isNumericID(id) && !f.quotedIDs {
		return id
	}
	return jsondoc.Quote(id)
}

// newID returns the id for an entity that the file did not have. In a file of text ids, that is the
// entity's name, which may be empty.
func (w *writer) newID(e schema.Entity) string {
	if w.hasOnlyTextIDs() {
		return w.tx.Name(e)
	}
	return strconv.FormatUint(w.ids.ID(e), 10)
}
