package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

// comparison finds what would turn world a into world b.
type comparison struct {
	a, b    *journal.Tx
	tables  []string // of both, sorted
	changes []repl.Change
}

// compare emits the differences as one [repl.Changes] if there are any, and notes.
func compare(ctx context.Context, a, b *world.World, title string, emit func(repl.Result)) error {
	return reading(ctx, a, func(a *journal.Tx) error {
		return reading(ctx, b, func(b *journal.Tx) error {
			c := &comparison{a: a, b: b, tables: union(a.TableNames(), b.TableNames())}
			c.definitions()
			c.systems()
			c.components(pair{})
			entities, err := c.entities(ctx)
			if err != nil {
				return err
			}
			if len(c.changes) == 0 {
				emit(repl.Note{Text: title + ": no differences"})
			} else {
				emit(repl.Changes{Title: fmt.Sprintf("%s: %s, in %s", title, names.Count(len(c.changes), "difference"), names.Count(entities, "entity")), Changes: c.changes})
			}
			if clocks := c.clocks(); clocks != "" {
				emit(repl.Note{Text: "the clocks differ: " + clocks})
			}
			return nil
		})
	})
}

func reading(ctx context.Context, w *world.World, fn func(*journal.Tx) error) error {
	c := (*core.World)(w)
	if err := c.Lock(ctx); err != nil {
		return err
	}
	defer c.Unlock()
	return c.View(ctx, fn)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// get returns e's value of t with its entities as bare ids, which mean the same in both worlds.
func get(tx *journal.Tx, t *journal.Table, e schema.Entity) any {
	return codec.Export(tx.IDs(), tx.Get(t, e, column.Whole)).V
}

// named gives the entities in v their names.
func named(tx *journal.Tx, v any) any {
	return value.Map(v, func(leaf any) any {
		if r, ok := leaf.(schema.Ref); ok {
			e, _ := tx.IDs().Parse(r.ID)
			return tx.Ref(e)
		}
		return leaf
	})
}

func (c *comparison) add(op string, e pair, path string, before, after any) {
	change := repl.Change{Op: op, Path: path, Old: named(c.a, before), New: named(c.b, after)}
	if e.b != 0 {
		change.Entity = c.b.Ref(e.b)
	} else if e.a != 0 {
		change.Entity = c.a.Ref(e.a)
	}
	c.changes = append(c.changes, change)
}

// described adds a difference in how the two worlds describe something, where nil is not having it.
func (c *comparison) described(op, path string, describe func(*journal.Tx) any) {
	if before, after := describe(c.a), describe(c.b); !schema.Equal(before, after) {
		c.add(op, pair{}, path, before, after)
	}
}

func (c *comparison) definitions() {
	for _, name := range c.tables {
		c.described(repl.OpDefine, names.Quote(name), func(tx *journal.Tx) any {
			t := tx.Table(name)
			if t == nil {
				return nil
			}
			text := t.Type.String()
			if t.Default != nil {
				text += " = " + schema.Format(t.Default)
			}
			if t.Resource {
				text = "resource " + text
			}
			return text
		})
	}
}

func systemNames(tx *journal.Tx) (all []string) {
	for _, sys := range tx.Meta.Systems {
		all = append(all, sys.Name)
	}
	return all
}

func (c *comparison) systems() {
	for _, name := range union(systemNames(c.a), systemNames(c.b)) {
		c.described(repl.OpSystem, names.Quote(name), func(tx *journal.Tx) any {
			at := tx.Meta.Index(name)
			if at < 0 {
				return nil
			}
			text := "in Go"
			if script := tx.Meta.Systems[at].Script; script != nil {
				text = script.Source
				if len(script.Vars.Keys) > 0 {
					text += " with " + schema.Format(script.Vars)
				}
			}
			if tx.Meta.Disabled[name] {
				text += " (disabled)"
			}
			return text
		})
	}
	c.described(repl.OpSystem, "order", func(tx *journal.Tx) any {
		shared := slices.DeleteFunc(systemNames(tx), func(name string) bool { return c.a.Meta.Index(name) < 0 || c.b.Meta.Index(name) < 0 })
		return strings.Join(shared, ", ")
	})
}

// pair is one entity in both worlds. The zero pair stands for the resources.
type pair struct{ a, b schema.Entity }

// counterpart returns the living entity of to that has the id of e in from, or nil.
func counterpart(from, to *journal.Tx, e schema.Entity) schema.Entity {
	if other, ok := to.IDs().Parse(from.IDs().Format(e)); ok && to.Alive(other) {
		return other
	}
	return 0
}

// entities returns how many differ. Those that only b has come last.
func (c *comparison) entities(ctx context.Context) (differing int, err error) {
	each := func(tx *journal.Tx, visit func(schema.Entity)) error {
		return tx.Scan(nil, nil, nil, func(b *backend.Batch) error {
			for slot := range b.Rows.Slots() {
				before := len(c.changes)
				visit(column.EntityAt(b.N, slot))
				if len(c.changes) > before {
					differing++
				}
			}
			return context.Cause(ctx)
		})
	}
	err = each(c.a, func(e schema.Entity) { c.entity(pair{e, counterpart(c.a, c.b, e)}) })
	if err == nil {
		err = each(c.b, func(e schema.Entity) {
			if counterpart(c.b, c.a, e) == 0 {
				c.add(repl.OpSpawn, pair{b: e}, "", nil, whole(c.b, e))
			}
		})
	}
	return differing, err
}

func (c *comparison) entity(e pair) {
	if e.b == 0 {
		c.add(repl.OpDespawn, e, "", whole(c.a, e.a), nil)
		return
	}
	if before, after := c.a.Name(e.a), c.b.Name(e.b); before != after {
		c.add(repl.OpName, e, "", orNil(before), orNil(after))
	}
	c.components(e)
}

func orNil(name string) any {
	if name == "" {
		return nil
	}
	return name
}

func whole(tx *journal.Tx, e schema.Entity) *schema.Object {
	o := &schema.Object{}
	for _, t := range tx.Components(e) {
		o = o.With(t.Name, get(tx, t, e))
	}
	return o
}

// components compares those of an entity or, for the zero pair, the resources.
func (c *comparison) components(e pair) {
	for _, name := range c.tables {
		side := func(tx *journal.Tx, e schema.Entity) (any, bool) {
			if t := tx.Table(name); t != nil && tx.Has(t, e) {
				return get(tx, t, e), true
			}
			return nil, false
		}
		before, had := side(c.a, e.a)
		switch after, has := side(c.b, e.b); {
		case had && has:
			found := len(c.changes)
			c.fields(e, value.Root(name), before, after)
			if len(c.changes) == found && schema.Compare(before, after) != 0 && c.a.Table(name).Type.String() == c.b.Table(name).Type.String() {
				c.add(repl.OpSet, e, value.Root(name), before, after) // a key that holds nil came or went
			}
		case had:
			c.add(repl.OpRemove, e, value.Root(name), before, nil)
		case has:
			c.add(repl.OpAdd, e, value.Root(name), nil, after)
		}
	}
}

// fields goes by name, since the two definitions may differ. A whole number equals
// itself as a float, and a missing field equals nil.
func (c *comparison) fields(e pair, path string, before, after any) {
	value.Diff(path, before, after, func(path string, before, after any) {
		a, _ := before.(*schema.Object)
		b, _ := after.(*schema.Object)
		if a == nil || b == nil {
			if schema.Compare(before, after) != 0 {
				c.add(repl.OpSet, e, path, before, after)
			}
			return
		}
		for i, key := range a.Keys {
			c.fields(e, path+value.Step(key), a.Values[i], b.Get(key))
		}
		for i, key := range b.Keys {
			if a.Index(key) < 0 {
				c.fields(e, path+value.Step(key), nil, b.Values[i])
			}
		}
	})
}

func (c *comparison) clocks() string {
	var parts []string
	a, b := &c.a.Meta, &c.b.Meta
	for _, part := range []struct {
		name          string
		before, after any
	}{{"tick", a.Tick, b.Tick}, {"last system", a.Done, b.Done}, {"rate", a.Rate, b.Rate}, {"seed", a.Seed, b.Seed}} {
		if part.before != part.after {
			parts = append(parts, fmt.Sprintf("%s %s -> %s", part.name, schema.Format(part.before), schema.Format(part.after)))
		}
	}
	return strings.Join(parts, ", ")
}
