package brp

import (
	"context"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
)

// maxBackgroundListings is how many entities one snapshot may list when no command is waiting for
// the result. Each listing takes a request of its own.
const maxBackgroundListings = 256

// listing is the result of world.list_components: the components that one entity has.
type listing struct {
	components []int
	// internal is set for an entity that Bevy uses to store a system, an observer or a resource.
	internal bool
	// dead is set if the entity had died. A cached query may still list it, but it is not asked again.
	dead bool
	// snapshot is the snapshot during which the listing was made, or nil once that is replaced.
	snapshot *snapshot
}

// isListed reports whether the entity has been listed during the current snapshot.
func (s *Session) isListed(id uint64) bool { return s.listings[id].snapshot == s.snapshot }

// expireListings marks the listings as old, and deletes those of dead entities.
func (s *Session) expireListings() {
	for id, l := range s.listings {
		if containsID(s.snapshot.entities, id) {
			l.snapshot = nil
			s.listings[id] = l
		} else {
			delete(s.listings, id)
		}
	}
}

// takeNeverListed returns as many of the ids that have no listing as the snapshot's budget allows,
// and charges them to that budget.
func (s *Session) takeNeverListed(ids []uint64) []uint64 {
	var taken []uint64
	for _, id := range ids {
		if s.snapshot.listBudget == 0 {
			break
		}
		if _, ok := s.listings[id]; !ok {
			taken = append(taken, id)
			s.snapshot.listBudget--
		}
	}
	return taken
}

// listForRead is like listComponents, but a background read of many entities accepts old listings.
func (s *Session) listForRead(ctx context.Context, ids []uint64) error {
	if len(ids) > 1 && core.IsBackground(ctx) {
		ids = s.takeNeverListed(ids)
	}
	return s.listComponents(ctx, ids)
}

// listComponents asks which components the entities have. It asks about each entity at most once
// per snapshot. An entity that has died gets an empty listing.
func (s *Session) listComponents(ctx context.Context, ids []uint64) error {
	isKnown := func(id uint64) bool { return s.isListed(id) || s.listings[id].dead }
	ids = sortIDs(slices.DeleteFunc(slices.Clone(ids), isKnown))
	requests := make([]request, len(ids))
	for i, id := range ids {
		requests[i] = listRequest(id)
	}
	replies := s.client.callBatch(ctx, requests)
	if err := s.findRenamedTypes(ctx, ids, replies); err != nil {
		return err
	}
	for i, r := range replies {
		var paths []string
		if err := r.decode(&paths); err != nil && !r.hasCode(codeNoEntity) {
			return err
		}
		s.storeListing(ids[i], paths)
		if r.hasCode(codeNoEntity) {
			s.listings[ids[i]] = listing{dead: true, snapshot: s.snapshot}
		}
	}
	return nil
}

func listRequest(id uint64) request {
	return newRequest("world.list_components", jsonObject{"entity": toWireID(id)})
}

// storeListing records an entity's components. A type path that is new belongs to an unreflected
// component, which storeListing adds to the catalog unless the entity is internal.
func (s *Session) storeListing(id uint64, paths []string) {
	l := listing{internal: slices.ContainsFunc(paths, isInternalMarker), snapshot: s.snapshot}
	for _, path := range paths {
		if s.numberOf(path) < 0 && !l.internal {
			s.addComponent(&component{path: path, typ: opaqueType()})
		}
		if c := s.numberOf(path); c >= 0 {
			l.components = append(l.components, c)
			s.components[c].seen = true
		}
	}
	s.listings[id] = l
}

// isInternalMarker reports whether a component marks its entity as one of Bevy's own.
func isInternalMarker(path string) bool {
	markers := []string{"SystemIdMarker", "Observer", "IsResource"}
	return strings.HasPrefix(path, "bevy_ecs::") && slices.Contains(markers, names.ShortRustPath(path))
}
