package plain

// A save may include the state of the game's id allocator: a counter, or a list of free ids. This
// file keeps that state up to date, so that the game does not reuse the id of a spawned entity.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// counter is a member such as "nextId" or "lastId".
type counter struct {
	node
	holdsLast bool // whether it holds the last id that was issued, rather than the next
}

var (
	// counterKey matches the key of a counter. Its group is the prefix, such as "next", if any.
	counterKey = regexp.MustCompile(`(?i)^_*(?:(next|last|max|current)[_-]?(?:entity|(?:entity|object)[_-]?id|[eu]?id)|(?:entity|id|entity[_-]?id)[_-]?counter)$`)
	// freeListKey matches the key of a list of ids that the game may reuse.
	freeListKey = regexp.MustCompile(`(?i)^_*(?:free|recycled|available|unused)[_-]?(?:list|entities|(?:entity[_-]?)?ids)?$`)
	// metadataKeys are the keys of the objects in a wrapper that are also searched for counters.
	metadataKeys = []string{"meta", "metadata", "header"}
)

// findCounters records the file's counters, and returns the first id that the game cannot have
// issued. That is at least firstUnused, the id after the highest one in the file.
func (f *File) findCounters(firstUnused uint64) (next uint64) {
	next = firstUnused
	if f.numericIDs == 0 && len(f.rows) > 0 {
		return next
	}
	for _, n := range f.counterCandidates() {
		match := counterKey.FindStringSubmatch(n.Key())
		if match == nil || !n.Is(scalar) {
			continue
		}
		id, ok := parseNumericID(idText(n))
		if !ok || id >= 1<<63 {
			continue
		}

		switch strings.ToLower(match[1]) {
		case "next":
			f.counters = append(f.counters, counter{node: n})
			next = max(next, id)
		case "last", "max":
			f.counters = append(f.counters, counter{node: n, holdsLast: true})
			next = max(next, id+1)
		default: // The key could mean either, so the value decides.
			f.counters = append(f.counters, counter{node: n, holdsLast: id == firstUnused-1})
			next = max(next, id+1)
		}
	}
	return next
}

// counterCandidates returns the members of the wrappers, and of the metadata objects in them.
func (f *File) counterCandidates() (all []node) {
	for _, wrapper := range f.path {
		if f.isList(wrapper) {
			continue
		}
		for n := range wrapper.All {
			all = append(all, n)
			if slices.Contains(metadataKeys, strings.ToLower(n.Key())) && !f.uses(n) && !f.wraps(n) {
				all = slices.AppendSeq(all, n.All)
			}
		}
	}
	return all
}

// advanceCounters moves the counters past the ids that were issued since the file was opened.
func (w *writer) advanceCounters() {
	if w.tx.Meta.NextID == w.ids.Next() {
		return
	}
	for _, c := range w.counters {
		id := w.ids.ID(w.tx.Meta.NextID)
		if c.holdsLast {
			id--
		}
		text := strconv.FormatUint(id, 10)
		if c.Is(jsondoc.String) {
			text = jsondoc.Quote(text)
		}
		w.Editor.Replace(c.node, text)
	}
}

// removeFromFreeLists removes the ids of spawned entities from the game's lists of free ids.
func (w *writer) removeFromFreeLists(spawned []*row) {
	taken := map[string]bool{}
	for _, r := range spawned {
		taken[r.id] = true
	}
	for _, sibling := range w.siblings() {
		if !freeListKey.MatchString(sibling.key) {
			continue
		}
		free := newCollection(sibling.key, sibling.value)
		for e := range free.entries {
			if free.form == formSet && taken[e.key] {
				w.Editor.Delete(free.node, e.item)
			}
		}
	}
}
