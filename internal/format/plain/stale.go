package plain

// A write does not change the keys beside the entities, apart from the allocator's. This file warns
// of those that an edit may have made wrong.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var (
	// referenceKey matches a key such as "playerId", which may hold the id of an entity.
	referenceKey = regexp.MustCompile(`(_id|Id|ID)$`)
	// countKey matches a key such as "entityCount", which may hold the number of entities.
	countKey = regexp.MustCompile(`(?i)count$|^num`)
)

// warnOfStaleKeys warns of each unread number or string that the spawns and despawns have outdated.
func (w *writer) warnOfStaleKeys(living int) {
	for _, sibling := range w.siblings() {
		if !sibling.value.Is(scalar) {
			continue
		}
		key := sibling.key
		value := idText(sibling.value)
		switch {
		case counterKey.MatchString(key):
			if w.hasOnlyNegativeIDs() && len(w.allRows) > len(w.rows) {
				w.Warn(fmt.Sprintf("%q is still %s, so the game may issue the id of a new entity again", key, value))
			}
		case referenceKey.MatchString(key) && w.isDespawned(value):
			w.Warn(fmt.Sprintf("%q is still %s, the id of an entity that was despawned", key, value))
		case countKey.MatchString(key) && value == strconv.Itoa(len(w.rows)) && living != len(w.rows):
			w.Warn(fmt.Sprintf("%q is still %s, but the number of entities is now %d", key, value, living))
		}
	}
}

// isDespawned reports whether id belongs to an entity of the file that is no longer alive.
func (w *writer) isDespawned(id string) bool {
	return id != "" && slices.ContainsFunc(w.rows, func(r *row) bool { return r.id == id && !w.tx.Alive(r.Entity) })
}
