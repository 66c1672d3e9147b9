package brp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// missingResourcePattern matches the errors for a resource that was never inserted. They have the
// same code as the error for a resource that cannot be serialised.
var missingResourcePattern = regexp.MustCompile(`^Resource (not registered|entity does not exist)`)

// Fetch implements [engine.Fetcher].
func (s *Session) Fetch(ctx context.Context, slots column.Mask, into *column.Page) error {
	c := s.layoutNumbers[into.Layout]
	if s.components[c].resource {
		err := s.fetchResource(ctx, c)
		return cmp.Or(err, s.decodeCell(c, 0, into, 0))
	}
	rows := s.codec.ids.Rows(into.N, slots)
	err := s.fetchComponent(ctx, c, rows)
	for slot, id := range rows.All() {
		err = cmp.Or(err, s.decodeCell(c, id, into, slot))
	}
	return err
}

// decodeCell decodes the cached value of an entity's component c into a slot of a page. It leaves
// the slot empty if the entity does not have the component. If the value does not fit the page, the
// component gets a layout that it fits, and the error is [core.ErrSchemaChanged].
func (s *Session) decodeCell(c int, id uint64, into *column.Page, slot int) error {
	cached := s.cellOf(c, id)
	if cached.state != fetched && cached.state != unserializable {
		return nil
	}
	v, err := s.decodeValue(c, cached)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", names.Quote(into.Layout.Name), err)
	}
	if into.Layout != s.layouts[c] {
		return core.ErrSchemaChanged
	}
	into.Fill(slot, v)
	return nil
}

// decodeValue returns the value in a cell of component c, which must be fetched or unserializable. It
// first changes the component's type, and perhaps its layout, if the value does not fit that.
func (s *Session) decodeValue(c int, value cell) (any, error) {
	if value.state == unserializable {
		s.fitType(c, value)
		return unreadable, nil
	}
	v, mismatch := s.codec.decode(s.components[c].typ, value.raw)
	if mismatch != nil {
		s.fitType(c, value)
		v, mismatch = s.codec.decode(s.components[c].typ, value.raw)
	}
	if mismatch != nil {
		return nil, mismatch
	}
	return v, nil
}

// fetchComponent makes sure that the cache holds the values of component c for the rows.
func (s *Session) fetchComponent(ctx context.Context, c int, rows *gameid.Rows) error {
	if s.components[c].typ.form == opaqueForm {
		_, err := s.holders(ctx, c, rows)
		return err
	}
	ids := s.idsToRequest(c, rows, unknown, present)
	if len(ids) == 0 {
		return nil
	}
	if rows.Mask.Count() > 1 {
		_, _, err := s.selectEntities(ctx, []int{c}, []int{c})
		return err
	}

	id := ids[0]
	wanted := []int{c}
	s.snapshot.entityTrips[id]++
	if s.snapshot.entityTrips[id] > 1 && s.isListed(id) {
		// The caller is probably showing the whole entity, so fetch its other components too.
		for _, other := range s.listings[id].components {
			if other != c && s.cellOf(other, id).state == present {
				wanted = append(wanted, other)
			}
		}
	}
	return s.getComponents(ctx, map[uint64][]int{id: wanted})
}

// getComponents requests the wanted components of each entity, and caches them.
func (s *Session) getComponents(ctx context.Context, wanted map[uint64][]int) error {
	ids := sortedKeys(wanted)
	requests := make([]request, len(ids))
	for i, id := range ids {
		requests[i] = s.getRequest(id, wanted[id])
	}
	for i, r := range s.client.callBatch(ctx, requests) {
		id := ids[i]
		cells, err := s.decodeCells(wanted[id], r)
		if err != nil {
			return err
		}
		for c, result := range cells {
			s.cacheFor(c).cells[id] = result
		}
	}
	return nil
}

// getRequest returns the request for some components of one entity.
func (s *Session) getRequest(id uint64, components []int) request {
	return newRequest("world.get_components", jsonObject{
		"entity":     toWireID(id),
		"components": s.pathsOf(components),
	})
}

// decodeCells interprets the reply to a getRequest. An entity that has died has no components.
func (s *Session) decodeCells(components []int, r reply) (map[int]cell, error) {
	var result struct {
		Components jsonObject
		Errors     map[string]rpcError
	}
	if err := r.decode(&result); err != nil && !r.hasCode(codeNoEntity) {
		return nil, err
	}
	cells := map[int]cell{}
	for _, c := range components {
		path := s.components[c].path
		raw, sent := result.Components[path]
		switch {
		case sent:
			cells[c] = cell{state: fetched, raw: raw}
		case result.Errors[path].Code == codeComponentError:
			cells[c] = cell{state: unserializable}
		default:
			cells[c] = cell{state: absent}
		}
	}
	return cells, nil
}

// fetchResource makes sure that the cache holds resource c.
func (s *Session) fetchResource(ctx context.Context, c int) error {
	if s.snapshot.resourceTrips < maxSingleTrips {
		return s.getResources(ctx, []int{c})
	}
	return s.getResources(ctx, s.reflectedResources())
}

// getResources requests and caches the resources that are not cached yet. It overwrites its argument.
func (s *Session) getResources(ctx context.Context, resources []int) error {
	resources = slices.DeleteFunc(resources, func(c int) bool { return s.cacheFor(c).valuesKnown })
	requests := make([]request, len(resources))
	for i, path := range s.pathsOf(resources) {
		requests[i] = newRequest("world.get_resources", jsonObject{"resource": path})
	}
	s.snapshot.resourceTrips++
	for i, r := range s.client.callBatch(ctx, requests) {
		c := resources[i]
		value, err := resourceCell(r, s.components[c].typ)
		if err != nil {
			return err
		}
		*s.cacheFor(c) = componentCache{cells: map[uint64]cell{0: value}, holdersKnown: true, valuesKnown: true}
	}
	return nil
}

// resourceCell interprets the reply to world.get_resources for a resource of the given type.
func resourceCell(r reply, typ *rustType) (cell, error) {
	var result struct{ Value any }
	err := r.decode(&result)
	switch {
	case err == nil:
		return cell{state: fetched, raw: result.Value}, nil
	case r.Error == nil:
		return cell{}, err
	case r.hasCode(codeNoResource), missingResourcePattern.MatchString(r.Error.Message), typ.readable == always:
		return cell{state: absent}, nil
	}
	return cell{state: unserializable}, nil
}
