package brp

import (
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/schema"
)

// requestsFor returns the requests that carry out a write.
//
// A component is always written by inserting it whole. Mutating a component panics the game if its
// entity has just died or its type is immutable, and so does reparenting. An insert only fails.
func (s *Session) requestsFor(w engine.Write) ([]request, error) {
	entity := toWireID(s.idOf(w.Entity))
	if w.Op == engine.Despawn {
		return []request{newRequest("world.despawn_entity", jsonObject{"entity": entity})}, nil
	}
	c := s.components[s.layoutNumbers[w.Component]]
	if c.resource {
		return s.resourceRequests(c, w)
	}
	if w.Op == engine.Remove {
		params := jsonObject{"entity": entity, "components": []string{c.path}}
		return []request{newRequest("world.remove_components", params)}, nil
	}
	raw, err := s.codec.encode(c.typ, w.New)
	if err != nil {
		return nil, err
	}
	return []request{insertRequest(c, entity, raw)}, nil
}

// insertRequest returns the request that inserts a whole resource, or a whole component on the entity
// with the given wire id.
func insertRequest(c *component, entity uint64, raw any) request {
	if c.resource {
		return newRequest("world.insert_resources", jsonObject{"resource": c.path, "value": raw})
	}
	return newRequest("world.insert_components", jsonObject{"entity": entity, "components": jsonObject{c.path: raw}})
}

// resourceRequests prefers to mutate only the fields that changed, so that the game's own changes
// to the other fields survive.
func (s *Session) resourceRequests(c *component, w engine.Write) ([]request, error) {
	if w.Op == engine.Remove {
		return []request{newRequest("world.remove_resources", jsonObject{"resource": c.path})}, nil
	}
	isMutable := c.info.Component == nil || c.info.Component.Mutable
	if isMutable && !w.Adds {
		if requests, ok := s.mutationRequests(c, c.typ, "", w.Old, w.New); ok {
			return requests, nil
		}
	}
	raw, err := s.codec.encode(c.typ, w.New)
	if err != nil {
		return nil, err
	}
	return []request{insertRequest(c, 0, raw)}, nil
}

// mutationRequests returns a request for each scalar that differs in the part of a resource at
// fieldPath. ok is false if anything else differs: a mutation would merge lists and maps, instead
// of replacing them.
func (s *Session) mutationRequests(resource *component, typ *rustType, fieldPath string, before, after any) (requests []request, ok bool) {
	if schema.Equal(before, after) {
		return nil, true
	}
	fieldPath += typ.wrapperPath
	if typ.form.isScalar() && !typ.usesSerde {
		raw, err := s.codec.encode(typ, after)
		if err != nil {
			return nil, false
		}
		params := jsonObject{"resource": resource.path, "path": fieldPath, "value": raw}
		return []request{newRequest("world.mutate_resources", params)}, true
	}
	hasAddressableFields := typ.form == flatForm || (typ.form == structForm && !typ.usesSerde)
	if !hasAddressableFields {
		return nil, false
	}
	oldValues := before.(*schema.Object).Values
	newValues := after.(*schema.Object).Values
	for i, child := range typ.children {
		more, ok := s.mutationRequests(resource, child, fieldPath+"."+typ.Fields[i].Name, oldValues[i], newValues[i])
		if !ok {
			return nil, false
		}
		requests = append(requests, more...)
	}
	return requests, true
}

// insertedComponents returns the values that a world.insert_components request inserts, by type
// path. It returns nil for any other request.
func (r request) insertedComponents() jsonObject {
	components, _ := r.Params["components"].(jsonObject)
	return components
}
