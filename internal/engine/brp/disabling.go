package brp

import (
	"context"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/schema"
)

// Bevy leaves an entity out of a query if it has a disabling component that the query does not require.
// Disabled is one, and a game can register others. The protocol tells only how many there are, so each
// is found by asking for the entities that have a component, and seeing one that a plain query lacks.

const (
	queryFiltersPath = "bevy_ecs::entity_disabling::DefaultQueryFilters"
	internalPath     = "bevy_ecs::entity_disabling::Internal" // Bevy 0.17 disables its own entities with it.

	// maxDisabling limits the game's own disabling components, since each doubles the queries of a snapshot.
	maxDisabling = 4
	// searchInterval is how often background reads search for those that have not been found.
	searchInterval = 5 * time.Second
)

// disabling is what is known of the game's own disabling components.
type disabling struct {
	paths      []string
	missing    int // how many have not been found
	searchedAt time.Time
	warned     bool
}

// sets returns each combination of disabling components that an entity could have, except the empty one.
func (d *disabling) sets() [][]string {
	sets := [][]string{{disabledPath}}
	for _, path := range d.paths {
		for _, set := range sets {
			sets = append(sets, append(slices.Clip(set), path))
		}
		sets = append(sets, []string{path})
	}
	return sets
}

// takeWarning returns a warning, once, if some entities may be out of sight.
func (d *disabling) takeWarning() string {
	if d.missing == 0 || d.warned {
		return ""
	}
	d.warned = true
	return "the game has a disabling component of its own that is unused so far, or not reflected; " +
		"unless it is a reflected tag, queries and save will miss the entities that have it"
}

// countDisablingComponents finds how many disabling components the game has of its own, and searches for
// them among all its components. The snapshot must hold the resources.
func (s *Session) countDisablingComponents(ctx context.Context) error {
	c := slices.IndexFunc(s.components, func(c *component) bool { return c.path == queryFiltersPath })
	if c < 0 {
		return nil
	}
	filters, _ := s.cellOf(c, 0).raw.(jsonObject)
	all, _ := filters["disabling"].([]any)
	engines := 1
	if s.registry[internalPath] != nil {
		engines++
	}
	s.disabling.missing = max(len(all)-engines, 0)
	if s.disabling.missing == 0 {
		return nil
	}
	if err := s.findDisabling(ctx, func(*component) bool { return true }); err != nil {
		return err
	}
	return s.takeSnapshot(ctx)
}

// findDisablingTags searches again for the missing disabling components, if that is due. Each candidate
// costs a query, so it tries only the tags.
func (s *Session) findDisablingTags(ctx context.Context) error {
	isDue := !core.IsBackground(ctx) || time.Since(s.disabling.searchedAt) > searchInterval
	if s.disabling.missing == 0 || !isDue {
		return nil
	}
	return s.findDisabling(ctx, func(c *component) bool { return c.typ.Kind == schema.KindStruct && len(c.typ.Fields) == 0 })
}

// findDisabling searches for disabling components among those of the game's that match. It finds one
// only while an entity has it.
func (s *Session) findDisabling(ctx context.Context, match func(*component) bool) error {
	s.disabling.searchedAt = time.Now()
	paths := s.pathsOf(s.numbersWhere(func(c *component) bool {
		isCandidate := c.isReflected() && !c.resource && !isEnginePath(c.path)
		return isCandidate && !slices.Contains(s.disabling.paths, c.path) && match(c)
	}))
	queries := make([]request, len(paths))
	for i, path := range paths {
		queries[i] = s.queryRequest(query{with: []string{path}})
	}

	// The holders are asked for before and after the plain query, so that an entity that is only
	// spawned or despawned meanwhile does not count as hidden.
	replies := s.client.send(ctx, slices.Concat(queries, []request{s.queryRequest(query{})}, queries))
	results := make([][]uint64, len(replies))
	for i, r := range replies {
		rows, err := decodeRows(r)
		if err != nil {
			return err
		}
		results[i] = idsOf(rows)
	}
	before, visible, after := results[:len(paths)], results[len(paths)], results[len(paths)+1:]
	for i, path := range paths {
		isHidden := func(id uint64) bool { return containsID(after[i], id) && !containsID(visible, id) }
		if len(s.disabling.paths) < maxDisabling && slices.ContainsFunc(before[i], isHidden) {
			s.disabling.paths = append(s.disabling.paths, path)
			s.disabling.missing = max(s.disabling.missing-1, 0)
		}
	}
	return nil
}
