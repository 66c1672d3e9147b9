package brp

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// maxSingleTrips is how many round trips of one kind a snapshot makes for single components.
// After that the caller is probably going through all of them, so the rest are fetched at once.
const maxSingleTrips = 2

// Present implements [engine.Fetcher].
func (s *Session) Present(ctx context.Context, l *column.Layout, n uint64, slots column.Mask) (column.Mask, error) {
	return s.holders(ctx, s.layoutNumbers[l], s.codec.ids.Rows(n, slots))
}

// holders returns those of the rows that have component c.
func (s *Session) holders(ctx context.Context, c int, rows *gameid.Rows) (mask column.Mask, err error) {
	if !s.components[c].seen && s.cacheFor(c).holdersKnown {
		return mask, nil // Most registered components are never used.
	}
	ids := s.idsToRequest(c, rows, unknown)
	switch {
	case !s.components[c].isReflected() || (len(ids) == 1 && rows.Mask.Count() == 1):
		err = s.listForRead(ctx, ids)
	case len(ids) == 0:
		// The snapshot already has the answer.
	case s.snapshot.queryTrips < maxSingleTrips:
		err = s.findHolders(ctx, []int{c})
	default:
		err = s.findHolders(ctx, s.reflectedComponents())
	}
	for slot, id := range rows.All() {
		if s.cellOf(c, id).exists() {
			mask.Add(slot)
		}
	}
	return mask, err
}

// idsToRequest returns the rows whose cells are in one of the given states. For an unreflected
// component it returns every row, because those cells may come from old listings.
func (s *Session) idsToRequest(c int, rows *gameid.Rows, states ...cellState) []uint64 {
	var ids []uint64
	for _, id := range rows.All() {
		if !s.components[c].isReflected() || slices.Contains(states, s.cellOf(c, id).state) {
			ids = append(ids, id)
		}
	}
	return ids
}

// findHolders finds out which entities have each of the components.
func (s *Session) findHolders(ctx context.Context, components []int) error {
	var seen, unseen []int
	for _, c := range components {
		if s.cacheFor(c).holdersKnown {
			continue
		}
		if s.components[c].seen || len(components) == 1 {
			seen = append(seen, c)
		} else {
			unseen = append(unseen, c)
		}
	}
	if err := s.queryHolders(ctx, seen); err != nil {
		return err
	}
	if len(unseen) == 0 {
		return nil
	}
	return s.findHoldersOfUnseen(ctx, unseen)
}

// findHoldersOfUnseen is findHolders for components that no entity has been seen to have. Most
// registered components are never used, so a single query first rules out the entities that have
// none of them. The remaining entities are then listed, if that takes fewer requests.
func (s *Session) findHoldersOfUnseen(ctx context.Context, unseen []int) error {
	rows, err := s.runQuery(ctx, query{without: s.pathsOf(unseen)})
	if err != nil {
		return err
	}
	ruledOut := idsOf(rows)
	var candidates []uint64 // This also includes the entities that have died since the snapshot.
	listingsNeeded := 0
	for _, id := range s.snapshot.entities {
		if containsID(ruledOut, id) {
			continue
		}
		candidates = append(candidates, id)
		if !s.isListed(id) {
			listingsNeeded++
		}
	}
	if listingsNeeded > len(unseen) {
		return s.queryHolders(ctx, unseen)
	}

	if err := s.listComponents(ctx, candidates); err != nil {
		return err
	}
	for _, id := range candidates {
		for _, c := range s.listings[id].components {
			if slices.Contains(unseen, c) {
				s.markPresent(c, id)
			}
		}
	}
	for _, c := range unseen {
		s.cacheFor(c).holdersKnown = true
	}
	return nil
}

// queryHolders runs one query for the holders of each component, all in one round trip.
func (s *Session) queryHolders(ctx context.Context, components []int) error {
	var requests []request
	bounds := []int{0} // The requests for components[i] are those from bounds[i] up to bounds[i+1].
	for _, path := range s.pathsOf(components) {
		requests = append(requests, s.queryRequests(query{with: []string{path}})...)
		bounds = append(bounds, len(requests))
	}
	s.snapshot.queryTrips++
	replies := s.client.callBatch(ctx, requests)
	for i, c := range components {
		rows, err := decodeRows(replies[bounds[i]:bounds[i+1]]...)
		if err != nil {
			return err
		}
		for _, row := range rows {
			s.markPresent(c, row.Entity)
		}
		s.cacheFor(c).holdersKnown = true
	}
	return nil
}
