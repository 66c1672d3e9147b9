package brp

import (
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxNamedComponents is the most components that a query asks for by name. Beyond that, it is
// cheaper for the game to send all components.
const maxNamedComponents = 32

// Select implements [engine.Fetcher].
func (s *Session) Select(ctx context.Context, with, read []*column.Layout) ([]schema.Entity, bool, error) {
	ids, asked, err := s.selectEntities(ctx, s.numbersOf(with), s.numbersOf(read))
	return s.handlesOf(ids), asked, err
}

// selectEntities is Select with numbers and ids. For a command it sends one query, so its values come
// from one frame.
func (s *Session) selectEntities(ctx context.Context, with, read []int) (ids []uint64, asked bool, err error) {
	with = slices.DeleteFunc(slices.Clone(with), func(c int) bool { return !s.components[c].isReflected() })
	read = slices.DeleteFunc(slices.Clone(read), func(c int) bool {
		return !s.components[c].isReflected() || s.components[c].resource || s.cacheFor(c).valuesKnown
	})
	holdersUnknown := func(c int) bool { return !s.cacheFor(c).holdersKnown }
	hasNoHolders := func(c int) bool { return s.cacheFor(c).holdersKnown && len(s.cacheFor(c).cells) == 0 }
	mayBeUnused := func(c int) bool { return !s.components[c].seen && holdersUnknown(c) }

	if s.snapshot.queryTrips >= maxSingleTrips && slices.ContainsFunc(with, mayBeUnused) {
		// The caller is going through all the components, as show does to find references.
		unseen := slices.DeleteFunc(s.reflectedComponents(), func(c int) bool { return s.components[c].seen })
		if err := s.findHolders(ctx, unseen); err != nil {
			return nil, false, err
		}
	}
	if slices.ContainsFunc(with, hasNoHolders) {
		return nil, true, nil
	}
	if len(read) == 0 && !slices.ContainsFunc(with, holdersUnknown) {
		return nil, false, nil // The snapshot already has everything.
	}

	if core.InVisit(ctx) && len(with) == 0 && len(read) <= maxNamedComponents {
		return nil, false, s.queryEach(ctx, read)
	}

	key := fmt.Sprint(with, read)
	ids, cached := s.snapshot.selections[key]
	if !cached {
		ids, err = s.queryValues(ctx, with, read)
		if err != nil {
			return nil, false, err
		}
		s.snapshot.selections[key] = ids
	}
	return ids, true, nil
}

// queryEach caches all the values of each component, with a query for each. The panes of a screen
// read overlapping sets of components, and can share such queries.
func (s *Session) queryEach(ctx context.Context, components []int) error {
	for _, c := range components {
		if _, err := s.queryValues(ctx, []int{c}, []int{c}); err != nil {
			return err
		}
	}
	return nil
}

// queryValues caches the components in read for the entities that have every component in with.
// It returns the ids of those entities.
func (s *Session) queryValues(ctx context.Context, with, read []int) ([]uint64, error) {
	// Bevy omits a value that it cannot serialise. Asking "has" tells that from a missing component.
	mayBeOmitted := slices.DeleteFunc(slices.Clone(read), func(c int) bool {
		readable := s.components[c].typ.readable
		return readable == always || (readable == usually && slices.Contains(with, c))
	})
	data := jsonObject{"option": s.pathsOf(read), "has": s.pathsOf(mayBeOmitted)}
	if len(read) > maxNamedComponents {
		data["option"] = "all"
	}
	s.snapshot.queryTrips++
	rows, err := s.runQuery(ctx, query{data: data, with: s.pathsOf(with)})
	if err != nil {
		return nil, err
	}

	for _, c := range read {
		s.cacheValues(c, with, rows)
	}
	for _, c := range with {
		for _, row := range rows {
			s.markPresent(c, row.Entity)
		}
		if len(with) == 1 {
			s.cacheFor(c).holdersKnown = true
		}
	}
	return idsOf(rows), nil
}

// cacheValues stores the values of component c from the rows of a query that required the
// components in with.
func (s *Session) cacheValues(c int, with []int, rows []queryRow) {
	required := slices.Contains(with, c)
	coversAllHolders := len(with) == 0 || slices.Equal(with, []int{c})
	cache := s.cacheFor(c)
	if coversAllHolders {
		*cache = componentCache{cells: map[uint64]cell{}, holdersKnown: true, valuesKnown: true}
	}
	cache.queried = true
	path := s.components[c].path
	for _, row := range rows {
		raw, sent := row.Components[path]
		switch {
		case sent:
			cache.cells[row.Entity] = cell{state: fetched, raw: raw}
		case required || row.Has[path]:
			cache.cells[row.Entity] = cell{state: unserializable}
		case !coversAllHolders:
			cache.cells[row.Entity] = cell{state: absent}
		}
	}
}
