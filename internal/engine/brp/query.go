package brp

import (
	"context"
	"slices"
)

// query holds the parameters of a world.query request.
type query struct {
	data          jsonObject // the values to return; nil asks only for the entities
	with, without []string   // the type paths that an entity must have, and must not have
}

// queryRow is one entity in the result of a query.
type queryRow struct {
	Entity     uint64          `json:"entity"`
	Components jsonObject      `json:"components"`
	Has        map[string]bool `json:"has"`
}

// queryRequest returns the request for q. It leaves out the entities that store resources.
func (s *Session) queryRequest(q query) request {
	// Bevy does not accept null for an empty object or list.
	data := q.data
	if data == nil {
		data = jsonObject{}
	}
	with := append([]string{}, q.with...)
	without := append([]string{}, q.without...)
	if s.resourcesAreEntities() {
		without = append(without, isResourcePath)
	}
	return newRequest("world.query", jsonObject{
		"data":   data,
		"filter": jsonObject{"with": with, "without": without},
	})
}

// queryRequests returns the requests that run q on all entities. Bevy skips disabled entities
// unless a query requires what disables them, so each kind of those takes another request.
func (s *Session) queryRequests(q query) []request {
	requests := []request{s.queryRequest(q)}
	for _, set := range s.snapshot.disabledSets {
		more := slices.DeleteFunc(slices.Clone(set), func(path string) bool { return slices.Contains(q.with, path) })
		if len(more) > 0 {
			disabled := q
			disabled.with = slices.Concat(q.with, more)
			requests = append(requests, s.queryRequest(disabled))
		}
	}
	return requests
}

// runQuery runs q on all entities, in one round trip.
func (s *Session) runQuery(ctx context.Context, q query) ([]queryRow, error) {
	replies := s.client.callBatch(ctx, s.queryRequests(q))
	return decodeRows(replies...)
}

// decodeRows returns the rows of all the replies, with their wire ids converted.
func decodeRows(replies ...reply) ([]queryRow, error) {
	var all []queryRow
	for _, r := range replies {
		rows := r.rows
		if rows == nil {
			if err := r.decode(&rows); err != nil {
				return nil, err
			}
			for i := range rows {
				rows[i].Entity = fromWireID(rows[i].Entity)
			}
		}
		all = append(all, rows...)
	}
	return all, nil
}

// idsOf returns the entities of the rows, sorted by sortIDs.
func idsOf(rows []queryRow) []uint64 {
	ids := make([]uint64, len(rows))
	for i, row := range rows {
		ids[i] = row.Entity
	}
	return sortIDs(ids)
}
