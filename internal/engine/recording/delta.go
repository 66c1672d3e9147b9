package recording

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// deltaBuilder turns an event's changes, which come in the order in which they were made, into a
// delta, whose parts have a fixed order.
type deltaBuilder struct {
	ids   backend.IDs
	delta engine.Delta

	// before has the components that existed before the event, and layouts those that exist so far.
	// They are one map until the event changes the schema.
	before, layouts map[string]*column.Layout
	// oldNames gives, for each name that the event has defined, the name that the component had before it.
	oldNames map[string]string
	// spawned has the entities that the event has spawned, and has not despawned again.
	spawned map[schema.Entity]bool

	// The decoder and its buffer are reused for every value.
	buffer  bytes.Buffer
	decoder codec.Decoder
}

func newDeltaBuilder(ids backend.IDs, layouts map[string]*column.Layout) *deltaBuilder {
	b := &deltaBuilder{ids: ids, before: layouts, layouts: layouts, spawned: map[schema.Entity]bool{}}
	b.decoder = codec.Decoder{Decoder: jsontext.NewDecoder(&b.buffer), IDs: ids}
	return b
}

func (b *deltaBuilder) add(c *event.Change) error {
	switch c.Op {
	case event.OpDefine:
		return b.define(c)
	case event.OpDrop:
		b.drop(c.Component)
		return nil
	case event.OpAdd, event.OpSet, event.OpRemove:
		return b.addRow(c)
	case event.OpSpawn, event.OpDespawn, event.OpName:
		return b.addEntityChange(c)
	}
	return fmt.Errorf("%q is not a kind of change", c.Op)
}

func (b *deltaBuilder) entity(c *event.Change) (schema.Entity, error) {
	e, err := codec.ParseID(b.ids, c.Entity)
	// A feed marks an id with an x if the game has reused it by the time that the event is written.
	e &^= backend.Rewound
	if err == nil && (e == 0 || e >= backend.Unissued) {
		err = fmt.Errorf("%q is not an entity id", c.Entity)
	}
	return e, err
}

func (b *deltaBuilder) addEntityChange(c *event.Change) error {
	e, err := b.entity(c)
	switch {
	case err != nil:
		return err
	case c.Op == event.OpSpawn:
		b.spawned[e] = true
	case c.Op == event.OpDespawn && b.spawned[e]:
		delete(b.spawned, e)
	case c.Op == event.OpDespawn:
		b.delta.Despawns = append(b.delta.Despawns, e)
	default:
		name := engine.Name{Entity: e}
		err = json.Unmarshal(c.New, &name.Name)
		b.delta.Names = append(b.delta.Names, name)
	}
	return err
}

func (b *deltaBuilder) addRow(c *event.Change) (err error) {
	if b.layouts[c.Component] == nil && c.Definition != nil {
		if err := b.define(c); err != nil {
			return err
		}
	}
	l := b.layouts[c.Component]
	if l == nil || l.Resource != c.Resource {
		return names.Unknown("component", c.Component, nil)
	}

	row := engine.Row{Component: l.Name, Removed: c.Op == event.OpRemove}
	if !l.Resource {
		if row.Entity, err = b.entity(c); err != nil {
			return err
		}
	}
	if !row.Removed {
		b.buffer.Reset()
		b.buffer.Write(c.New)
		b.decoder.Reset(&b.buffer)
		if row.Value, err = b.decoder.Read(l.Type); err != nil {
			return schema.At(names.Quote(l.Name), err)
		}
	}
	b.delta.Rows = append(b.delta.Rows, row)
	return nil
}

func (b *deltaBuilder) define(c *event.Change) error {
	if c.Definition == nil {
		return errors.New("it has no definition")
	}
	component, err := c.Definition.Import(b.ids, c.Resource)
	if err != nil {
		return err
	}
	l := column.NewLayout(component)
	if err := l.Check(); err != nil {
		return err
	}
	b.drop(l.Name)
	b.layouts[l.Name] = l
	replaced := cmp.Or(c.Replaces, l.Name)
	b.oldNames[l.Name] = cmp.Or(b.oldNames[replaced], replaced)
	return nil
}

// drop removes a component, with the rows that the event has given it so far.
func (b *deltaBuilder) drop(name string) {
	if b.oldNames == nil {
		b.oldNames = map[string]string{}
		b.layouts = maps.Clone(b.layouts)
	}
	delete(b.layouts, name)
	b.delta.Rows = slices.DeleteFunc(b.delta.Rows, func(row engine.Row) bool { return row.Component == name })
}

// finish returns the delta, without its author and its clock.
func (b *deltaBuilder) finish() *engine.Delta {
	d := &b.delta
	d.Spawns = slices.Sorted(maps.Keys(b.spawned))
	if b.oldNames == nil {
		return d
	}

	gone := maps.Clone(b.before)
	maps.DeleteFunc(gone, func(name string, _ *column.Layout) bool { return b.layouts[name] != nil })
	d.Renamed = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(b.layouts)) {
		if b.layouts[name] == b.before[name] {
			continue
		}
		d.Define = append(d.Define, b.layouts[name])
		if old := b.oldNames[name]; b.before[name] == nil && gone[old] != nil {
			d.Renamed[name] = old
			delete(gone, old)
		}
	}
	d.Complete = d.Define // An event lists all the values of what it defines.
	d.Drop = slices.Sorted(maps.Keys(gone))
	return d
}
