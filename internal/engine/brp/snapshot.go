package brp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
)

// snapshot is a list of the game's entities, with everything that has been fetched since that
// list was made. The game keeps running, so the values may come from different frames.
type snapshot struct {
	entities []uint64     // the living entities, sorted by sortIDs
	consumed bool         // Renew has already been called for this snapshot
	time     *virtualTime // nil if the game has no virtual time
	// disabledSets holds each combination of disabling components that some entity has.
	disabledSets [][]string

	caches     map[int]*componentCache  // by component number
	selections map[string][]uint64      // the results of selectEntities, by its arguments
	current    map[uint64]currentEntity // the followed entities

	// These count round trips, to decide when it is cheaper to fetch everything at once.
	queryTrips    int
	resourceTrips int
	entityTrips   map[uint64]int

	listBudget int // what is left of maxBackgroundListings
}

// componentCache is what a snapshot knows about one component.
type componentCache struct {
	cells map[uint64]cell // by entity id; a resource uses id 0
	// holdersKnown is set if every entity that has the component has a cell.
	holdersKnown bool
	// valuesKnown is set if, in addition, all of the values have been requested.
	valuesKnown bool
	// queried is set if any of the values came from a query.
	queried bool
}

// cell is what is known about one component of one entity.
type cell struct {
	state cellState
	raw   any // the JSON value, if the state is fetched
}

type cellState uint8

const (
	unknown        cellState = iota
	absent                   // the entity does not have the component
	present                  // the entity has it, but the value has not been fetched
	fetched                  // the entity has it, and the cell holds the value
	unserializable           // the entity has it, but Bevy cannot send the value
)

// exists reports whether the entity is known to have the component.
func (c cell) exists() bool { return c.state != unknown && c.state != absent }

// Renew implements [engine.Fetcher]. It takes a new snapshot, unless Paused has just done so.
func (s *Session) Renew(ctx context.Context) error {
	if s.snapshot.consumed {
		if err := s.takeSnapshot(ctx); err != nil {
			return err
		}
	}
	s.snapshot.consumed = true
	return nil
}

// takeSnapshot replaces the snapshot with a new list of the entities and a new reading of the clock.
func (s *Session) takeSnapshot(ctx context.Context) error {
	s.pacer.begin(ctx)
	if err := s.findDisablingTags(ctx); err != nil {
		return err
	}
	var plan followPlan
	if core.InVisit(ctx) {
		plan = s.planFollowed()
	}
	queries := []request{
		s.queryRequest(query{}),
		s.queryRequest(query{without: s.pathsOf(s.reflectedComponents())}),
	}
	disablingSets := s.disabling.sets()
	for _, set := range disablingSets {
		queries = append(queries, s.queryRequest(query{with: set}))
	}
	replies, small := s.client.beginSnapshot(ctx, queries, append(plan.requests, virtualTimeRequest()))
	followedReplies, timeReply := small[:len(plan.requests)], small[len(plan.requests)]
	enabled, enabledErr := decodeRows(replies[0])
	unreflected, unreflectedErr := decodeRows(replies[1])
	if err := cmp.Or(enabledErr, unreflectedErr, timeReply.transportErr); err != nil {
		return err
	}
	var disabled []queryRow
	var disabledSets [][]string
	for i, r := range replies[2:] {
		rows, err := decodeRows(r)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			disabled = append(disabled, rows...)
			disabledSets = append(disabledSets, disablingSets[i])
		}
	}
	next := &snapshot{
		entities:     idsOf(slices.Concat(enabled, disabled)),
		disabledSets: disabledSets,
		time:         virtualTimeOf(timeReply),
		caches:       map[int]*componentCache{},
		selections:   map[string][]uint64{},
		current:      map[uint64]currentEntity{},
		entityTrips:  map[uint64]int{},
		listBudget:   maxBackgroundListings,
	}
	if s.snapshot != nil && next.time.isBefore(s.snapshot.time) {
		return s.client.markDisconnected(errors.New("it has been restarted"))
	}
	s.snapshot = next
	s.expireListings()
	maps.DeleteFunc(s.dead, func(id uint64, _ bool) bool { return !containsID(next.entities, id) })
	followErr := s.storeFollowed(ctx, plan, followedReplies)

	// No query can tell Bevy's internal entities from a game's that have no reflected component,
	// so those entities are listed one by one.
	listErr := s.listComponents(ctx, s.takeNeverListed(idsOf(unreflected)))
	next.entities = slices.DeleteFunc(next.entities, func(id uint64) bool { return s.listings[id].internal || s.dead[id] })
	return cmp.Or(followErr, listErr)
}

// cacheFor returns the snapshot's cache for component c, and creates it on first use.
func (s *Session) cacheFor(c int) *componentCache {
	cache := s.snapshot.caches[c]
	if cache == nil {
		cache = &componentCache{cells: map[uint64]cell{}}
		s.snapshot.caches[c] = cache
	}
	return cache
}

// cellOf returns what the cache and the listings say about component c of an entity. It sends no
// request.
func (s *Session) cellOf(c int, id uint64) cell {
	cache := s.cacheFor(c)
	result := cache.cells[id]
	if result.state == unknown {
		switch {
		case cache.holdersKnown:
			result.state = absent
		case s.isListed(id) || !s.components[c].isReflected():
			// For an unreflected component, even an old listing is the best that there is.
			result.state = absent
			if slices.Contains(s.listings[id].components, c) {
				result.state = present
			}
		}
	}
	result = s.withCurrent(result, c, id)
	if result.state == present && s.components[c].typ.form == opaqueForm {
		result.state = unserializable
	}
	return result
}

// markPresent records that an entity has component c.
func (s *Session) markPresent(c int, id uint64) {
	s.components[c].seen = true
	cells := s.cacheFor(c).cells
	if cells[id].state == unknown {
		cells[id] = cell{state: present}
	}
}
