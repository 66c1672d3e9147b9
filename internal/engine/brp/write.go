package brp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/schema"
)

// Spawn implements [engine.BatchWriter].
func (s *Session) Spawn(ctx context.Context, n int) (_ []schema.Entity, err error) {
	var ids []uint64
	spawn := newRequest("world.spawn_entity", jsonObject{"components": jsonObject{}})
	for _, r := range s.client.callBatch(ctx, slices.Repeat([]request{spawn}, n)) {
		var result queryRow
		if spawnErr := r.decode(&result); spawnErr != nil {
			err = spawnErr
			continue
		}
		id := fromWireID(result.Entity)
		ids = append(ids, id)
		s.listings[id] = listing{snapshot: s.snapshot}
	}
	s.codec.ids.MarkAlive(sortIDs(ids)...)
	return s.handlesOf(ids), err
}

// writeBatch collects the requests for a set of writes. It merges all the inserts on one entity
// into one request, so that the game's systems never see only some of them.
type writeBatch struct {
	requests []request
	inserts  map[uint64]int // for each entity, the index of its insert request
}

// add adds a request for an entity, and returns the index of the request that will carry it.
func (b *writeBatch) add(id uint64, req request) int {
	if components := req.insertedComponents(); components != nil {
		if i, ok := b.inserts[id]; ok {
			maps.Copy(b.requests[i].insertedComponents(), components)
			return i
		}
		b.inserts[id] = len(b.requests)
	}
	b.requests = append(b.requests, req)
	return len(b.requests) - 1
}

// Apply implements [engine.Session], by the rules of an [engine.BatchWriter].
func (s *Session) Apply(ctx context.Context, writes []engine.Write) (int, error) {
	errs := make(engine.WriteErrors, len(writes))
	batch := writeBatch{inserts: map[uint64]int{}}
	indexes := make([][]int, len(writes)) // for each write, the indexes of its requests in the batch
	for i, w := range writes {
		var requests []request
		requests, errs[i] = s.requestsFor(w)
		for _, req := range requests {
			indexes[i] = append(indexes[i], batch.add(s.idOf(w.Entity), req))
		}
	}
	replies := s.client.callBatch(ctx, batch.requests)

	// If the game refuses a merged insert, its writes are sent again one by one to find the culprit.
	var retries []request
	var retried []int // for each retry, the index of its write
	for i, w := range writes {
		for _, index := range indexes[i] {
			r := replies[index]
			errs[i] = cmp.Or(errs[i], writeError(r, len(indexes[i]) == 1))
			wasMerged := len(batch.requests[index].insertedComponents()) > 1
			if wasMerged && r.Error != nil && !r.hasCode(codeNoEntity) {
				requests, _ := s.requestsFor(w) // This call succeeded above.
				retries = append(retries, requests[0])
				retried = append(retried, i)
			}
		}
	}
	for i, r := range s.client.callBatch(ctx, retries) {
		errs[retried[i]] = writeError(r, true)
	}
	s.retryWithBraces(ctx, writes, errs)
	if failed := slices.IndexFunc(errs, func(err error) bool { return err != nil }); failed >= 0 {
		return failed, errs
	}
	return len(writes), nil
}

// retryWithBraces sends each tag that the game has refused as null again, as {}, and updates its error.
// Serde wants null for struct A and {} for struct A {}, and the registry describes both alike.
func (s *Session) retryWithBraces(ctx context.Context, writes []engine.Write, errs []error) {
	var requests []request
	var retried []int // for each request, the index of its write
	for i, w := range writes {
		_, wasRefused := errors.AsType[engine.RefusedError](errs[i])
		if !wasRefused || w.Op != engine.Set {
			continue
		}
		if c := s.components[s.layoutNumbers[w.Component]]; c.typ.form == unitForm {
			requests = append(requests, insertRequest(c, toWireID(s.idOf(w.Entity)), jsonObject{}))
			retried = append(retried, i)
		}
	}
	for i, r := range s.client.callBatch(ctx, requests) {
		errs[retried[i]] = writeError(r, true)
	}
}

// writeError converts a reply to the error of a write. onlyRequest says that the write consists of
// this request alone, so that a refusal means that nothing was changed.
func writeError(r reply, onlyRequest bool) error {
	switch {
	case r.hasCode(codeNoEntity):
		return engine.ErrDead
	case r.Error != nil && onlyRequest:
		return engine.RefusedError{Reason: r.Error}
	case r.transportErr != nil:
		return engine.UnconfirmedError{Reason: r.transportErr}
	}
	return r.err()
}

// Leftovers implements [engine.BatchWriter]. Adding a component also adds those that it
// requires, and removing it leaves them.
func (*Session) Leftovers(reverts []engine.Write) []string {
	for _, w := range reverts {
		if w.Op == engine.Remove && !w.Component.Resource {
			return []string{"any components that the game added as required ones"}
		}
	}
	return nil
}
