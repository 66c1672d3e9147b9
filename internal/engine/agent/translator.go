package agent

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// translator converts an agent's changes to deltas, and the engine's writes to the agent's.
type translator struct {
	ids engine.IDTable
	// alive has the id of each living entity.
	alive      map[string]bool
	components map[string]*component
}

// component is one of the game's own components.
type component struct {
	shape   *shape
	hasRows bool
	// defined is the type that the mirror has, or nil if the mirror must be told it.
	defined *schema.Type
}

// delta converts changes. An error leaves the translator unusable.
func (t *translator) delta(c *changes) (engine.Delta, error) {
	d := engine.Delta{Swapped: c.Reset, Notice: c.Notice}
	for _, name := range c.Systems {
		isListed := func(sys *journal.System) bool { return sys.Name == name }
		if name == "" || slices.ContainsFunc(d.Systems, isListed) {
			return d, fmt.Errorf("the agent sent an empty or repeated name of a system, %.40q", name)
		}
		d.Systems = append(d.Systems, &journal.System{Name: name, External: true})
	}

	despawned := c.Despawned
	if c.Reset {
		despawned = slices.Sorted(maps.Keys(t.alive))
	}
	for _, id := range despawned {
		if t.alive[id] {
			d.Despawns = append(d.Despawns, t.despawn(id))
		}
	}
	for _, id := range c.Spawned {
		if id == "" || t.alive[id] {
			return d, fmt.Errorf("the agent spawned an entity with an empty or repeated id, %.40q", id)
		}
		e := t.ids.Spawned(id)
		t.alive[id] = true
		d.Spawns = append(d.Spawns, e)
		if strings.Trim(id, "0123456789") != "" {
			d.Names = append(d.Names, engine.Name{Entity: e, Name: id})
		}
	}
	for _, pair := range c.Names {
		if t.alive[pair[0]] {
			d.Names = append(d.Names, engine.Name{Entity: t.ids.Handle(pair[0]), Name: pair[1]})
		}
	}
	for i := range c.Components {
		if err := t.addRows(&d, &c.Components[i]); err != nil {
			return d, fmt.Errorf("the agent sent an invalid component %s: %w", names.Quote(c.Components[i].Name), err)
		}
	}
	return d, nil
}

func (t *translator) despawn(id string) schema.Entity {
	delete(t.alive, id)
	return t.ids.Despawned(id)
}

// addRows adds one component's rows to d, with its definition if its type is new or has widened.
func (t *translator) addRows(d *engine.Delta, rows *componentChanges) error {
	if err := rows.unpack(); err != nil {
		return err
	}
	if len(rows.IDs) != len(rows.Values) {
		return fmt.Errorf("it has %s for %s", names.Count(len(rows.Values), "value"), names.Count(len(rows.IDs), "id"))
	}
	c := t.components[rows.Name]
	if c == nil {
		declared, err := declaredShape(rows.Type.value)
		if err != nil {
			return err
		}
		c = &component{shape: declared}
		t.components[rows.Name] = c
		if initial, ok := rows.Default.value.(*schema.Object); ok {
			c.shape.setDefaults(initial)
		}
	}

	changed := c.defined == nil
	d.Rows = slices.Grow(d.Rows, len(rows.IDs)+len(rows.Removed))
	for i, id := range rows.IDs {
		value := rows.Values[i].value
		changed = c.shape.widen(value, !c.hasRows) || changed
		c.hasRows = true
		d.Rows = append(d.Rows, engine.Row{Component: rows.Name, Entity: t.ids.Handle(id), Value: t.resolve(value)})
	}
	for _, id := range rows.Removed {
		d.Rows = append(d.Rows, engine.Row{Component: rows.Name, Entity: t.ids.Handle(id), Removed: true})
	}
	if !changed {
		return nil
	}
	if widened := c.shape.componentType(); !reflect.DeepEqual(widened, c.defined) {
		c.defined = widened
		d.Define = append(d.Define, engine.NewLayout(&schema.Component{Name: rows.Name, Type: widened}))
	}
	return nil
}

// wireID returns the game's id for e, or a placeholder if the game has no such entity.
func (t *translator) wireID(e schema.Entity) string {
	if id, ok := t.ids.ID(e); ok && t.ids.Handle(id) == e {
		return id
	}
	return placeholder(e)
}

func placeholder(e schema.Entity) string { return "ecsctl:" + strconv.FormatUint(uint64(e), 10) }

func (t *translator) write(w engine.Write) write {
	switch w.Op {
	case engine.Spawn:
		return write{Op: "spawn", ID: placeholder(w.Entity)}
	case engine.Despawn:
		return write{Op: "despawn", ID: t.wireID(w.Entity)}
	case engine.Remove:
		return write{Op: "remove", ID: t.wireID(w.Entity), Component: w.Component.Name}
	case engine.Set:
		return t.set(w)
	}

	name := w.Component.Name
	if c := t.components[name]; c != nil && w.Component.External {
		// The mirror has gone back to before the component's present type.
		c.defined = nil
		return write{Op: "resend", Component: name}
	}
	if w.Op == engine.Define {
		return write{Op: "define", Component: name}
	}
	return write{Op: "undefine", Component: name}
}

func (t *translator) set(w engine.Write) write {
	var s *shape
	if c := t.components[w.Component.Name]; c != nil {
		s = c.shape
	}
	out := write{Op: "set", ID: t.wireID(w.Entity), Component: w.Component.Name, Value: new(t.encode(s, w.New))}
	if !w.Adds {
		out.Old = new(t.encode(s, w.Old))
	} else if s != nil && !w.IsCopy() {
		out.Blank = t.encode(s, w.Component.Initial())
	}
	return out
}

// noteApplied updates the ids after a write has succeeded. spawned has the id for each placeholder.
func (t *translator) noteApplied(w engine.Write, spawned map[string]string) error {
	switch w.Op {
	case engine.Spawn:
		id := spawned[placeholder(w.Entity)]
		if id == "" {
			return errors.New("the agent made an entity, and did not give its id")
		}
		t.ids.Bind(w.Entity, id)
		t.alive[id] = true
	case engine.Despawn:
		t.despawn(t.wireID(w.Entity))
	}
	return nil
}
