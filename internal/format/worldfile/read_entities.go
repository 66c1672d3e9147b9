package worldfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

// componentValue is a component that has been read, but not yet stored.
type componentValue struct {
	fileComponent
	value any
}

// entityRecord is one item of the "entities" section.
type entityRecord struct {
	id         string
	name       string
	dead       bool
	components []componentValue
}

// readEntity reads one item of the "entities" section, and adds it to the world.
func (r *reader) readEntity(d *codec.Decoder) error {
	var record entityRecord
	err := d.Members(func(key string) error {
		switch key {
		case "id":
			return unmarshal(d, &record.id)
		case "name":
			return unmarshal(d, &record.name)
		case "dead":
			return unmarshal(d, &record.dead)
		case "components":
			return d.Members(func(component string) error {
				c, err := r.readComponent(d, component)
				record.components = append(record.components, c)
				return err
			})
		}
		return names.Unknown("key", key, []string{"id", "name", "dead", "components"})
	})
	if err != nil {
		return err
	}
	return r.addEntity(d.IDs, record)
}

// addEntity validates record and adds its entity to the world.
func (r *reader) addEntity(ids backend.IDs, record entityRecord) error {
	e, ok := ids.Parse(record.id)
	isRewound := e&backend.Rewound != 0
	hasSuccessor := (e+1)&backend.Rewound == 0 // The world needs a valid next id too.
	switch {
	case ok && record.dead && isRewound && len(record.components) == 0 && r.tx.Named(record.name) == 0:
		// A rewind freed this entity's id for another entity, so only the name remains.
		return r.tx.SetName(e, record.name)
	case !ok || isRewound || !hasSuccessor:
		return fmt.Errorf(`an entity needs an id such as "@1", not %q`, record.id)
	case r.tx.Alive(e) || r.dead[e]:
		return fmt.Errorf("the id %s is used twice", record.id)
	case record.name != "" && r.tx.Named(record.name) != 0:
		return fmt.Errorf("the name %s is used twice", names.Quote(record.name))
	case record.dead && len(record.components) > 0:
		return errors.New("a dead entity has no components")
	case record.dead:
		r.dead[e] = true
	default:
		r.tx.Revive(e)
	}

	r.maxID = max(r.maxID, e)
	for _, c := range record.components {
		if err := r.store(c.fileComponent, e, c.value); err != nil {
			return err
		}
	}
	return r.tx.SetName(e, record.name)
}

func (r *reader) readComponent(d *codec.Decoder, name string) (componentValue, error) {
	s, ok := r.defined[name]
	if !ok || s.Resource {
		others := slices.DeleteFunc(r.tx.TableNames(), func(n string) bool { return n == name })
		return componentValue{}, names.Unknown("component", name, others)
	}
	v, err := d.Read(s.Type)
	if err != nil {
		return componentValue{}, schema.At(names.Quote(name), err)
	}
	return componentValue{s, v}, nil
}
