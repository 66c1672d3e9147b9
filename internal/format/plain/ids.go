package plain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// idScheme is the ids of a file.
type idScheme struct {
	ids      *backend.RankedIDs
	idName   string // the key of a row's id, in any case
	counters []counter
	// How many entities have numbers for ids, and how many have text.
	numericIDs, textIDs int
}

// counter is where the game keeps its next id, or the last that it gave out.
type counter struct {
	*node
	last bool
}

var counterKey = regexp.MustCompile(`(?i)^_*(?:(next|last|max|current)[_-]?(?:entity|entity[_-]?id|[eu]?id)|(?:entity|id|entity[_-]?id)[_-]?counter)$`)

// freeKey matches the key of a list of ids that the game may give out.
var freeKey = regexp.MustCompile(`(?i)^_*(?:free|recycled|available|unused)[_-]?(?:list|entities|(?:entity[_-]?)?ids)?$`)

// idNames are the keys that may hold a row's id, the likeliest first.
var idNames = []string{"id", "entityId", "entity_id", "eid", "entity"}

// anyID returns the member of n that may be its id, or nil.
func anyID(n *node) *node {
	for _, name := range idNames {
		if id := n.Member(name); id.Is(jsondoc.Number) || (id.Is(jsondoc.String) && name != "entity") {
			return id
		}
	}
	return nil
}

// chooseIDName takes the first of idNames that fits some list. All but "id" could also be
// a reference or a kind, so every row must have it, and no two the same.
func (f *File) chooseIDName() {
	for _, f.idName = range idNames {
		if slices.ContainsFunc(f.lists, f.hasIDs) {
			return
		}
	}
	f.idName = "id"
}

func (f *File) hasIDs(list *collection) bool {
	if f.idName == "id" {
		return list.some(func(e entry) bool { return e.value.Member("id").Is(scalar) })
	}
	seen := map[string]bool{}
	return list.every(func(e entry) bool {
		id := anyID(e.value)
		if id == nil || !strings.EqualFold(id.Key, f.idName) {
			return e.value.Is(jsondoc.Null)
		}
		text := f.idText(id)
		fresh := !seen[text]
		seen[text] = true
		return fresh && (!list.isMap() || text == e.key)
	}) && len(seen) > 0
}

// skipUnreadIDs returns next, or an id after those of the unread objects around the entities, which may be entities too.
func (f *File) skipUnreadIDs(next uint64) uint64 {
	const reach = 1 << 16 // an id further on is more likely a date or a hash
	first := next
	consider := func(n *node) {
		if id := n.Member(f.idName); id.Is(scalar) {
			if at, ok := parseNumericID(f.idText(id)); ok && at >= next && at-first < reach {
				next = at + 1
			}
		}
	}
	for _, e := range f.siblings() {
		consider(e.value)
		for child := range e.value.All {
			consider(child)
		}
	}
	return next
}

// removeFromFreeLists removes the ids of new entities from the game's lists of free ones.
func (w *writer) removeFromFreeLists(spawned []*row) {
	taken := map[string]bool{}
	for _, r := range spawned {
		taken[r.id] = true
	}
	for _, m := range w.siblings() {
		if !freeKey.MatchString(m.key) {
			continue
		}
		free := w.newCollection(m.key, m.value)
		for _, e := range free.entries {
			if free.form == formSet && taken[e.key] {
				w.Editor.Delete(free.node, e.item)
			}
		}
	}
}

// assignIDs gives every row a handle. Those without numbers of their own count on from the rest.
func (f *File) assignIDs(tx *journal.Tx) {
	var known []uint64
	for _, r := range f.rows {
		if n, ok := parseNumericID(r.id); ok {
			known = append(known, n)
		} else if r.id != "" {
			f.textIDs++
		}
	}
	f.numericIDs = len(known)
	natural := backend.NewRankedIDs(backend.Numbers, slices.Clone(known), 0)
	next := f.findCounters(natural.ID(natural.Next()))
	if f.numericIDs > 0 && f.counters == nil {
		next = f.skipUnreadIDs(next)
	}
	own := make([]uint64, len(f.rows))
	for i, r := range f.rows {
		var ok bool
		if own[i], ok = parseNumericID(r.id); !ok {
			own[i] = next
			next++
		}
	}
	f.ids = backend.NewRankedIDs(backend.Numbers, slices.Clone(own), next)
	infer.UseIDs(tx, f.ids)
	for i, r := range f.rows {
		r.Entity = f.ids.Handle(own[i])
	}
}

// findCounters returns the first id that the game cannot have given out, which is free or later.
func (f *File) findCounters(free uint64) (next uint64) {
	next = free
	consider := func(n *node) {
		match := counterKey.FindStringSubmatch(n.Key)
		if match == nil || !n.Is(scalar) || (f.numericIDs == 0 && len(f.rows) > 0) {
			return
		}
		if at, ok := parseNumericID(f.idText(n)); ok && at < 1<<63 {
			word := strings.ToLower(match[1])
			c := counter{n, word == "last" || word == "max" || (word != "next" && at == free-1)}
			f.counters = append(f.counters, c)
			if word != "next" {
				at++
			}
			next = max(next, at)
		}
	}
	for _, wrapper := range f.path {
		for n := range wrapper.All {
			if f.uses(wrapper.node) && wrapper != f.storeParent {
				break
			}
			consider(n)
			for i := 0; !f.uses(n) && !f.wraps(n) && i < len(n.Children); i++ {
				if slices.Contains([]string{"meta", "metadata", "header"}, strings.ToLower(n.Key)) {
					consider(&n.Children[i])
				}
			}
		}
	}
	return next
}

// advanceCounters moves them past the ids that have been given out since the file was opened.
func (w *writer) advanceCounters() {
	for _, c := range w.counters {
		next := w.ids.ID(w.tx.Meta.NextID)
		if c.last {
			next--
		}
		text := strconv.FormatUint(next, 10)
		if c.Is(jsondoc.String) {
			text = jsondoc.Quote(text)
		}
		if w.tx.Meta.NextID != w.ids.Next() {
			w.Editor.Replace(c.node, text)
		}
	}
}

// encodeID returns an id as a JSON value.
func (f *File) encodeID(id string) string {
	if _, ok := parseNumericID(id); ok && !f.quotedIDs {
		return id
	}
	return jsondoc.Quote(id)
}

// newID returns the id for an entity that the file did not have, or "" if it can have none.
func (w *writer) newID(e schema.Entity) string {
	if w.numericIDs == 0 && w.textIDs > 0 {
		return w.tx.Name(e)
	}
	return strconv.FormatUint(w.ids.ID(e), 10)
}
