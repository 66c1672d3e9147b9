package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/control"
	"github.com/ecsctl/ecsctl/internal/journal"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/value"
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
			c.components(0)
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
	c := control.Of(w)
	if err := c.Lock(ctx); err != nil {
		return err
	}
	defer c.Unlock()
	return c.View(ctx, fn)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func export(tx *journal.Tx, v any) any {
	return value.Map(v, func(leaf any) any {
		if e, ok := leaf.(schema.Entity); ok {
			return tx.Ref(e)
		}
		return leaf
	})
}

func (c *comparison) add(op string, e schema.Entity, path string, before, after any) {
	change := repl.Change{Op: op, Path: path, Old: export(c.a, before), New: export(c.b, after)}
	if tx := c.b; e != 0 {
		if !tx.Alive(e) {
			tx = c.a
		}
		change.Entity = schema.Ref{ID: tx.IDs().Format(e), Name: tx.Name(e)}
	}
	c.changes = append(c.changes, change)
}

// described adds a difference in how the two worlds describe something, where nil is not having it.
func (c *comparison) described(op string, e schema.Entity, path string, describe func(*journal.Tx) any) {
	if before, after := describe(c.a), describe(c.b); !schema.Equal(before, after) {
		c.add(op, e, path, before, after)
	}
}

func (c *comparison) definitions() {
	for _, name := range c.tables {
		c.described("define", 0, names.Quote(name), func(tx *journal.Tx) any {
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
		c.described("system", 0, names.Quote(name), func(tx *journal.Tx) any {
			at := tx.Meta.Index(name)
			if at < 0 {
				return nil
			}
			text := "in Go"
			if script := tx.Meta.Systems[at].Script; script != nil {
				if text = script.Source; len(script.Vars.Keys) > 0 {
					text += " with " + schema.Format(script.Vars)
				}
			}
			if tx.Meta.Disabled[name] {
				text += " (disabled)"
			}
			return text
		})
	}
	c.described("system", 0, "order", func(tx *journal.Tx) any {
		shared := slices.DeleteFunc(systemNames(tx), func(name string) bool { return c.a.Meta.Index(name) < 0 || c.b.Meta.Index(name) < 0 })
		return strings.Join(shared, ", ")
	})
}

// entities returns how many differ.
func (c *comparison) entities(ctx context.Context) (differing int, err error) {
	for n := uint64(0); ; n++ {
		inA, okA := c.a.Seek(c.a.Entities(), n)
		inB, okB := c.b.Seek(c.b.Entities(), n)
		if err := context.Cause(ctx); err != nil || !okA && !okB {
			return differing, err
		}
		if n = inA; !okA || okB && inB < inA {
			n = inB
		}
		rows := *c.a.Page(c.a.Entities(), n).Rows()
		rows.Or(c.b.Page(c.b.Entities(), n).Rows())
		for slot := range rows.Slots() {
			before := len(c.changes)
			if c.entity(column.EntityAt(n, slot)); len(c.changes) > before {
				differing++
			}
		}
	}
}

func (c *comparison) entity(e schema.Entity) {
	switch {
	case !c.a.Alive(e):
		c.add("spawn", e, "", nil, whole(c.b, e))
	case !c.b.Alive(e):
		c.add("despawn", e, "", whole(c.a, e), nil)
	default:
		c.described("name", e, "", func(tx *journal.Tx) any {
			if name := tx.Name(e); name != "" {
				return name
			}
			return nil
		})
		c.components(e)
	}
}

func whole(tx *journal.Tx, e schema.Entity) *schema.Object {
	o := &schema.Object{}
	for _, t := range tx.Components(e) {
		o = o.With(t.Name, tx.Get(t, e, column.Whole))
	}
	return o
}

// components compares those of an entity or, for the nil entity, the resources.
func (c *comparison) components(e schema.Entity) {
	for _, name := range c.tables {
		get := func(tx *journal.Tx) (any, bool) {
			if t := tx.Table(name); t != nil && tx.Has(t, e) {
				return tx.Get(t, e, column.Whole), true
			}
			return nil, false
		}
		before, had := get(c.a)
		switch after, has := get(c.b); {
		case had && has:
			found := len(c.changes)
			c.fields(e, value.Root(name), before, after)
			if len(c.changes) == found && schema.Compare(before, after) != 0 && c.a.Table(name).Type.String() == c.b.Table(name).Type.String() {
				c.add("set", e, value.Root(name), before, after) // a key that holds nil came or went
			}
		case had:
			c.add("remove", e, value.Root(name), before, nil)
		case has:
			c.add("add", e, value.Root(name), nil, after)
		}
	}
}

// fields goes by name, since the two definitions may differ. A whole number equals
// itself as a float, and a missing field equals nil.
func (c *comparison) fields(e schema.Entity, path string, before, after any) {
	value.Diff(path, before, after, func(path string, before, after any) {
		a, _ := before.(*schema.Object)
		b, _ := after.(*schema.Object)
		if a == nil || b == nil {
			if schema.Compare(before, after) != 0 {
				c.add("set", e, path, before, after)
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
