package plain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/names"
)

// Notices implements [gamesave.Save]. The first notice says where the entities were found, how many
// there are, and which key is their id.
func (f *File) Notices() []gamesave.Notice {
	verb := "guessed"
	if f.explicit {
		verb = "read"
	}
	summary := fmt.Sprintf("%s %s %s, %s", verb, names.Count(len(f.rows), "entity"), f.describeWhere(), f.describeIDKey())
	notices := []gamesave.Notice{{Text: summary}}
	for _, text := range f.warnings {
		notices = append(notices, gamesave.Notice{Text: text, Warning: true})
	}
	return append(notices, f.refs.Notices()...)
}

func (f *File) warn(format string, args ...any) {
	f.warnings = append(f.warnings, fmt.Sprintf(format, args...))
}

// describeWhere returns a phrase that says where the entities are.
func (f *File) describeWhere() string {
	const maxPointers = 6
	if f.isJSONLines() {
		return "in JSON Lines"
	}
	pointers := slices.Clone(f.options.Entities)
	if !f.explicit {
		for _, c := range append(slices.Clip(f.lists), f.idList, f.storeParent) {
			if c != nil && len(pointers) <= maxPointers {
				pointers = append(pointers, f.PointerTo(c.node).String())
			}
		}
	}
	if len(pointers) > maxPointers {
		pointers = append(pointers[:maxPointers], "…")
	}
	if i := slices.Index(pointers, ""); i >= 0 {
		pointers[i] = "the top level"
	}
	return "at " + strings.Join(pointers, ", ")
}

// describeIDKey returns a phrase that says where the ids are.
func (f *File) describeIDKey() string {
	withoutID := len(f.rows) - f.numericIDs - f.textIDs
	switch {
	case withoutID == len(f.rows):
		return "with no ids"
	case f.idKey == "":
		return "keyed by id"
	case withoutID > 0:
		return fmt.Sprintf("with the id under %q (%d without one)", f.idKey, withoutID)
	}
	return fmt.Sprintf("with the id under %q", f.idKey)
}

// warnOfDoubts records a warning for each sign that a guess is wrong. The rivals are the other places
// that could hold the entities.
func (f *File) warnOfDoubts(rivals []*candidate) {
	if !f.explicit {
		f.warnOfUnread()
		f.warnOfObjectsBeside()
	}
	if len(rivals) > 0 {
		f.warn("another list could be the entities; to open it, give %s", f.offer(rivals))
	}

	switch id := f.options.ID; {
	case id == "" && f.hasNoIDs():
		if key := otherID(objectsIn(f.lists...)); key != "" {
			f.warn("%q could be the id; to use it, give %s", key, gamesave.Options{ID: key}.Flags())
		}
	case id != "" && id != noIDKey && f.idKey == "" && len(f.rows) > 0:
		f.warn("%s has no effect: no entity has that key", gamesave.Options{ID: id}.Flags())
	}
}

// warnOfObjectsBeside warns of unread objects that look like the entities, such as a player with no id.
func (f *File) warnOfObjectsBeside() {
	if f.objectsBeside == nil {
		return
	}
	var unread []string
	for _, n := range f.objectsBeside[:min(len(f.objectsBeside), maxOffers)] {
		unread = append(unread, f.PointerTo(n).String())
	}
	advice := ""
	if lists := f.listPointers(); lists != nil {
		advice = "; to include it, give " + gamesave.Options{Entities: slices.Concat(lists, unread)}.Flags()
	}
	f.warn("what is at %s looks like an entity, but was not read%s", strings.Join(unread, ", "), advice)
}

// warnOfUnread warns if the arrays and objects that were not read make up most of the file, or if
// one of them is named like the entities' components.
func (f *File) warnOfUnread() {
	const maxKeys = 4
	unread := slices.DeleteFunc(f.siblings(), func(e entry) bool {
		return !e.value.First().Exists() || e.value == f.resources.Node
	})
	slices.SortStableFunc(unread, func(a, b entry) int { return len(b.value.Raw()) - len(a.value.Raw()) })

	bytes := 0
	hasComponents := false
	var keys []string
	for _, e := range unread {
		bytes += len(e.value.Raw())
		hasComponents = hasComponents || strings.EqualFold(e.key, "components") || strings.EqualFold(e.key, "stores")
		if len(keys) < maxKeys {
			keys = append(keys, fmt.Sprintf("%q", e.key))
		}
	}
	if total := len(f.Top.Raw()); hasComponents || 2*bytes > total {
		f.warn("%d%% of the file was not read, and is kept as it is: %s", 100*bytes/total, strings.Join(keys, ", "))
	}
}
