// Package diff lists what would turn one world into another: component definitions, systems,
// resources, entities and their fields. It is behind `ecsctl diff` and `ecsctl run --dry-run`.
//
// Entities are matched by id and fields by name, so the two worlds may have different schemas
// and different backends.
package diff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

// Worlds compares two worlds. It emits one [repl.Changes] if they differ, and a [repl.Note] if
// they do not. A difference between their clocks does not count, and only adds a further note.
func Worlds(ctx context.Context, before, after *world.World, title string, emit func(repl.Result)) error {
	return view(ctx, before, func(beforeTx *journal.Tx) error {
		return view(ctx, after, func(afterTx *journal.Tx) error {
			c := &comparison{
				before:     beforeTx,
				after:      afterTx,
				tableNames: sortedUnion(beforeTx.TableNames(), afterTx.TableNames()),
			}
			if err := c.compareAll(ctx); err != nil {
				return err
			}
			c.report(title, emit)
			return nil
		})
	})
}

// view locks w and calls fn with a read-only transaction.
func view(ctx context.Context, w *world.World, fn func(*journal.Tx) error) error {
	coreWorld := (*core.World)(w)
	if err := coreWorld.Lock(ctx); err != nil {
		return err
	}
	defer coreWorld.Unlock()
	return coreWorld.View(ctx, fn)
}

// A comparison collects the differences between two worlds.
type comparison struct {
	before *journal.Tx
	after  *journal.Tx
	// tableNames has the components and resources of both worlds, sorted.
	tableNames []string

	changes []repl.Change
	// changedEntities counts the entities that have at least one change.
	changedEntities int
}

// An entityPair is one entity's handle in each world, or 0 in a world that lacks the entity.
// The zero pair stands for the world itself, which holds the resources.
type entityPair struct {
	before schema.Entity
	after  schema.Entity
}

func (c *comparison) compareAll(ctx context.Context) error {
	c.compareDefinitions()
	c.compareSystems()
	c.compareComponents(entityPair{})
	return c.compareEntities(ctx)
}

func (c *comparison) report(title string, emit func(repl.Result)) {
	if len(c.changes) == 0 {
		emit(repl.Note{Text: title + ": no differences"})
	} else {
		differences := names.Count(len(c.changes), "difference")
		entities := names.Count(c.changedEntities, "entity")
		emit(repl.Changes{
			Title:   fmt.Sprintf("%s: %s, in %s", title, differences, entities),
			Changes: c.changes,
		})
	}
	if clocks := c.clockDifferences(); clocks != "" {
		emit(repl.Note{Text: "the clocks differ: " + clocks})
	}
}

// record adds one difference.
func (c *comparison) record(op string, entity entityPair, path string, before, after any) {
	change := repl.Change{
		Op:   op,
		Path: path,
		Old:  withEntityNames(c.before, before),
		New:  withEntityNames(c.after, after),
	}
	if entity.after != 0 {
		change.Entity = c.after.Ref(entity.after)
	} else if entity.before != 0 {
		change.Entity = c.before.Ref(entity.before)
	}
	c.changes = append(c.changes, change)
}

// withEntityNames returns v with each entity reference given the name that it has in tx.
func withEntityNames(tx *journal.Tx, v any) any {
	return value.Map(v, func(leaf any) any {
		ref, ok := leaf.(schema.Ref)
		if !ok {
			return leaf
		}
		entity, _ := tx.IDs().Parse(ref.ID)
		return tx.Ref(entity)
	})
}

// clockDifferences describes how the two clocks differ, or returns "" if they are the same.
func (c *comparison) clockDifferences() string {
	var parts []string
	compare := func(label string, before, after any) {
		if before != after {
			parts = append(parts, fmt.Sprintf("%s %s -> %s", label, schema.Format(before), schema.Format(after)))
		}
	}
	compare("tick", c.before.Meta.Tick, c.after.Meta.Tick)
	compare("last system", c.before.Meta.LastSystem, c.after.Meta.LastSystem)
	compare("rate", c.before.Meta.Rate, c.after.Meta.Rate)
	compare("seed", c.before.Meta.Seed, c.after.Meta.Seed)
	return strings.Join(parts, ", ")
}

func sortedUnion(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
