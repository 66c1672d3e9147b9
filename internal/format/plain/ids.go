package plain

import (
	"cmp"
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
	idName     string // the key that holds ids, ignoring case
	counters   []counter
	indexWidth int // the number of bits of an id's index if ids pack a generation, and otherwise 0
	numericIDs int // the number of entities whose id is a number
	textIDs    int // the number of entities whose id is text

	// The ids of a world have no sign, so a negative id is loaded like a text id, as the entity's name.
	negativeIDs int   // how many of the textIDs are negative numbers
	lowestID    int64 // the lowest negative id that the file mentions, or 0
}

// idNames are the keys that may hold an entity's id, the likeliest first.
var idNames = []string{"id", "entityId", "entity_id", "eid", "entity"}

// noIDKey is the value of --id which says that the entities hold no ids.
const noIDKey = "none"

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

// chooseIDName sets idName to the key that the user gave, or else to the first of [idNames] that
// holds the ids of some list.
func (f *File) chooseIDName() {
	f.idName = cmp.Or(f.options.ID, "id")
	if f.options.ID != "" {
		return
	}
	if slices.ContainsFunc(f.lists, hasNamesAndOtherIDs) {
		f.idName = noIDKey
		return
	}
	for _, name := range idNames {
		if slices.ContainsFunc(f.lists, func(list *collection) bool { return hasIDsUnder(list, name) }) {
			f.idName = name
			return
		}
	}
}

// hasNamesAndOtherIDs reports whether list is keyed by name, and some entity has an "id" that is not
// its key. That "id" is then an ordinary component.
func hasNamesAndOtherIDs(list *collection) bool {
	return list.isMap() && list.some(func(e entry) bool {
		id := e.value.Member("id")
		return !isNumericID(e.key) && id.Is(scalar) && idText(id) != e.key
	})
}

// hasIDsUnder reports whether the entities in list have their ids under the given key. Any key but
// "id" could also hold a reference, so no two entities may have the same value there. The key "entity"
// is the most doubtful, so every entity must have it.
func hasIDsUnder(list *collection, key string) bool {
	if key == "id" {
		return list.some(func(e entry) bool { return e.value.Member("id").Is(scalar) })
	}
	seen := map[string]bool{}
	for e := range list.entries {
		idNode := anyID(e.value)
		switch {
		case e.value.Is(jsondoc.Null), !idNode.Exists() && key != "entity":
			continue
		case !idNode.Exists(), !strings.EqualFold(idNode.Key(), key):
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

// countIDs sets numericIDs, textIDs and negativeIDs.
func (f *File) countIDs() {
	for _, r := range f.rows {
		if isNumericID(r.id) {
			f.numericIDs++
		} else if r.id != "" {
			f.textIDs++
		}
		if isNegativeID(r.id) {
			f.negativeIDs++
		}
	}
}

// assignIDs gives every row its entity in the world. Rows that have no numeric id are numbered in
// order, after all the ids that the game may have used.
func (f *File) assignIDs(tx *journal.Tx) {
	f.byEntity = slices.Concat(f.rows, f.dangling)
	next := f.firstUnusedID()
	rowIDs := make([]uint64, len(f.byEntity))
	for i, r := range f.byEntity {
		id, ok := parseNumericID(r.id)
		if !ok {
			id = next
			next++
		}
		rowIDs[i] = id
		if negative, ok := parseNegativeID(r.id); ok {
			f.lowestID = min(f.lowestID, negative)
		}
	}
	f.ids = backend.NewRankedIDs(backend.Numbers, slices.Clone(rowIDs), next)
	infer.UseIDs(tx, f.ids)
	for i, r := range f.byEntity {
		r.Entity = f.ids.Handle(rowIDs[i])
	}
	slices.SortFunc(f.byEntity, func(a, b *row) int { return cmp.Compare(a.Entity, b.Entity) })
}

// firstUnusedID returns the first of the ids that the game cannot have given to anything.
func (f *File) firstUnusedID() uint64 {
	fileIDs := make([]uint64, 0, len(f.byEntity))
	for _, r := range f.byEntity {
		if id, ok := parseNumericID(r.id); ok {
			fileIDs = append(fileIDs, id)
		}
	}
	width, nextPacked := packing(fileIDs)
	if !hasLowIndex(fileIDs, width) {
		width = 0
	}
	ranked := backend.NewRankedIDs(backend.Numbers, fileIDs, 0)
	next := f.findCounters(ranked.ID(ranked.Next()))
	if f.numericIDs == 0 || f.counters != nil {
		return next
	}
	f.indexWidth = width
	return f.skipUnreadIDs(max(next, nextPacked))
}

// rowOf returns the row of e, or nil if the file did not mention e.
func (f *File) rowOf(e schema.Entity) *row {
	i, found := slices.BinarySearchFunc(f.byEntity, e, func(r *row, e schema.Entity) int { return cmp.Compare(r.Entity, e) })
	if !found {
		return nil
	}
	return f.byEntity[i]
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

// hasOnlyNegativeIDs reports whether the file has ids, and all of them are negative numbers.
func (f *File) hasOnlyNegativeIDs() bool { return f.hasOnlyTextIDs() && f.negativeIDs == f.textIDs }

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

// parseNegativeID parses an id that is a negative whole number, with no leading zero.
func parseNegativeID(id string) (int64, bool) {
	if !strings.HasPrefix(id, "-") || strings.HasPrefix(id, "-0") {
		return 0, false
	}
	n, err := strconv.ParseInt(id, 10, 64)
	return n, err == nil
}

func isNegativeID(id string) bool {
	_, ok := parseNegativeID(id)
	return ok
}

// isInteger reports whether the game has id as an integer. A negative number counts only in a file
// that has such ids.
func (f *File) isInteger(id string) bool {
	return isNumericID(id) || (f.negativeIDs > 0 && isNegativeID(id))
}
