package engine_test

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// agent is an [engine.Session] on a game. It finds changes by comparing the game with a shadow of
// what it has reported, and infers types from the values that it sees.
type agent struct {
	game *game
	ids  engine.IDTable

	alive   []string
	shadow  map[string]map[string]fields
	layouts map[string]*column.Layout
	// defined has the components that a client has defined, which the agent does not report.
	defined     map[string]bool
	sentSystems bool
}

func newAgent(g *game) *agent {
	return &agent{
		game:    g,
		shadow:  map[string]map[string]fields{},
		layouts: map[string]*column.Layout{},
		defined: map[string]bool{},
	}
}

func (a *agent) Describe() engine.Description {
	return engine.Description{Name: "test game", IDs: &a.ids, PausedClock: "the game's clock"}
}

func (*agent) Capabilities() capability.Set { return capability.Game() }

func (*agent) Close() error { return nil }

func (a *agent) Pull(_ context.Context, sub engine.Subscription) (d engine.Delta, err error) {
	a.game.change(func() { d = a.scan(sub, journal.Author{Cause: journal.ByGame}) })
	return d, nil
}

func (a *agent) scan(sub engine.Subscription, author journal.Author) engine.Delta {
	g := a.game
	d := engine.Delta{Author: author, Tick: g.tick, DT: 0.1}
	if g.next > 0 {
		d.LastSystem = g.systems[g.next-1].name
	}
	if sub.Structure {
		a.scanStructure(&d)
	}
	for _, name := range slices.Sorted(maps.Keys(g.stores)) {
		switch {
		case a.defined[name]:
		case sub.Wants(name):
			a.inferType(&d, name)
			a.scanRows(&d, name)
		case sub.Structure && a.layouts[name] == nil:
			a.inferType(&d, name)
		}
	}
	return d
}

func (a *agent) scanStructure(d *engine.Delta) {
	for _, id := range a.alive {
		if !slices.Contains(a.game.alive, id) {
			d.Despawns = append(d.Despawns, a.forget(id))
		}
	}
	for _, id := range a.game.alive {
		if !slices.Contains(a.alive, id) {
			e := a.ids.Spawned(id)
			d.Spawns = append(d.Spawns, e)
			d.Names = append(d.Names, engine.Name{Entity: e, Name: id})
		}
	}
	a.alive = slices.Clone(a.game.alive)

	if !a.sentSystems {
		a.sentSystems = true
		for _, sys := range a.game.systems {
			d.Systems = append(d.Systems, &journal.System{Name: sys.name, External: true})
		}
	}
}

func (a *agent) forget(id string) schema.Entity {
	for _, rows := range a.shadow {
		delete(rows, id)
	}
	return a.ids.Despawned(id)
}

// inferType defines a component again if it has a new field, or a fraction in an integer field.
func (a *agent) inferType(d *engine.Delta, name string) {
	kinds := map[string]schema.Kind{}
	old := a.layouts[name]
	if old != nil {
		for _, f := range old.Type.Fields {
			kinds[f.Name] = f.Type.Kind
		}
	}
	before := maps.Clone(kinds)
	for _, row := range a.game.stores[name] {
		for field, v := range row {
			kinds[field] = max(kinds[field], schema.KindInt)
			if v != math.Trunc(v) {
				kinds[field] = schema.KindFloat
			}
		}
	}
	if old != nil && maps.Equal(kinds, before) {
		return
	}

	t := &schema.Type{Kind: schema.KindStruct}
	for _, field := range slices.Sorted(maps.Keys(kinds)) {
		t.Fields = append(t.Fields, schema.Field{Name: field, Type: &schema.Type{Kind: kinds[field], Bits: 64}})
	}
	a.layouts[name] = engine.NewLayout(&schema.Component{Name: name, Type: t})
	d.Define = append(d.Define, a.layouts[name])
}

func (a *agent) scanRows(d *engine.Delta, name string) {
	if a.shadow[name] == nil {
		a.shadow[name] = map[string]fields{}
	}
	for _, id := range a.alive {
		now, has := a.game.stores[name][id]
		was, had := a.shadow[name][id]
		row := engine.Row{Component: name, Entity: a.ids.Handle(id)}
		switch {
		case has && (!had || !maps.Equal(now, was)):
			row.Value = toObject(now)
			a.shadow[name][id] = maps.Clone(now)
		case had && !has:
			row.Removed = true
			delete(a.shadow[name], id)
		default:
			continue
		}
		d.Rows = append(d.Rows, row)
	}
}

func toObject(row fields) *schema.Object {
	o := &schema.Object{}
	for _, field := range slices.Sorted(maps.Keys(row)) {
		o.Keys = append(o.Keys, field)
		o.Values = append(o.Values, row[field])
	}
	return o
}

func toFields(value any) fields {
	row := fields{}
	o := value.(*schema.Object)
	for i, key := range o.Keys {
		switch v := o.Values[i].(type) {
		case int64:
			row[key.(string)] = float64(v)
		case float64:
			row[key.(string)] = v
		}
	}
	return row
}

func (a *agent) Apply(_ context.Context, writes []engine.Write) (done int, err error) {
	a.game.change(func() {
		for ; done < len(writes); done++ {
			if err = a.write(writes[done]); err != nil {
				return
			}
		}
	})
	return done, err
}

func (a *agent) write(w engine.Write) error {
	g := a.game
	id, _ := a.ids.ID(w.Entity)
	switch w.Op {
	case engine.Define:
		a.defined[w.Component.Name] = true
		g.stores[w.Component.Name] = map[string]fields{}
	case engine.Undefine:
		delete(g.stores, w.Component.Name)
	case engine.Spawn:
		id = g.spawn()
		a.ids.Bind(w.Entity, id)
		a.alive = append(a.alive, id)
	case engine.Despawn:
		g.despawn(id)
		a.forget(id)
		a.alive = slices.DeleteFunc(a.alive, func(other string) bool { return other == id })
	case engine.Set:
		row := toFields(w.New)
		if row["hp"] < 0 {
			return errors.New("hp cannot be negative")
		}
		g.stores[w.Component.Name][id] = row
		a.markChanged(w.Component.Name, id)
	case engine.Remove:
		delete(g.stores[w.Component.Name], id)
		a.markChanged(w.Component.Name, id)
	}
	return nil
}

// markChanged makes the next scan report a row, whatever it holds.
func (a *agent) markChanged(name, id string) {
	if a.shadow[name] != nil {
		a.shadow[name][id] = fields{"": 0}
	}
}
