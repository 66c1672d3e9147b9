package scene

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

func (r *rules) parentOf(tx *journal.Tx, e schema.Entity) schema.Entity {
	parent, _ := valueIn(tx, tx.Table(r.parent), e).(schema.Entity)
	return parent
}

// despawnDescendants despawns the descendants of those changed entities that are now dead.
func (r *rules) despawnDescendants(tx *journal.Tx, changed map[schema.Entity]any) {
	children := map[schema.Entity][]schema.Entity{}
	for e := range livingEntities(tx) {
		if parent := r.parentOf(tx, e); parent != 0 {
			children[parent] = append(children[parent], e)
		}
	}
	dead := slices.DeleteFunc(slices.Sorted(maps.Keys(changed)), tx.Alive)
	for i := 0; i < len(dead); i++ {
		for _, child := range children[dead[i]] {
			tx.Despawn(child)
			dead = append(dead, child)
		}
	}
}

// updateHierarchy checks each new parent, and makes Children follow.
func (r *rules) updateHierarchy(tx *journal.Tx, edit *journal.Entry) error {
	parents := tx.Table(r.parent)
	oldParents := oldValues(edit, parents)
	arrivals := map[schema.Entity][]any{} // the new children of each parent that has gained or lost one
	hasRoot := map[schema.Entity]bool{}
	for _, e := range slices.Sorted(maps.Keys(oldParents)) {
		if old, ok := oldParents[e].(schema.Entity); ok && arrivals[old] == nil {
			arrivals[old] = []any{}
		}
		if !tx.Has(parents, e) {
			continue
		}
		parent := r.parentOf(tx, e)
		if parent == 0 || !tx.Alive(parent) {
			return fmt.Errorf("the parent of %s must be a living entity; to have none, remove ChildOf", tx.Label(e))
		}
		if err := r.checkAncestors(tx, e, hasRoot); err != nil {
			return err
		}
		arrivals[parent] = append(arrivals[parent], e)
	}

	children := tx.Table(r.children)
	if children == nil {
		return nil
	}
	for e := range oldValues(edit, children) {
		switch {
		case !tx.Alive(e):
		case edit.Spawned(e):
			tx.Remove(children, e) // A copy of a parent does not get its children.
		case arrivals[e] == nil:
			return errors.New("the engine keeps Children in step with ChildOf; change that")
		}
	}
	for parent, added := range arrivals {
		if tx.Alive(parent) {
			r.updateChildren(tx, parent, added, oldParents)
		}
	}
	return nil
}

// checkAncestors returns an error if the ancestors of e form a loop. hasRoot remembers the entities whose
// ancestors have been followed to their end.
func (r *rules) checkAncestors(tx *journal.Tx, e schema.Entity, hasRoot map[schema.Entity]bool) error {
	visited := map[schema.Entity]bool{}
	for ancestor := e; ancestor != 0 && !hasRoot[ancestor]; ancestor = r.parentOf(tx, ancestor) {
		if visited[ancestor] {
			return fmt.Errorf("%s would be its own ancestor", tx.Label(ancestor))
		}
		visited[ancestor] = true
	}
	maps.Copy(hasRoot, visited)
	return nil
}

// updateChildren takes the entities that have moved out of the Children of parent, and appends added.
func (r *rules) updateChildren(tx *journal.Tx, parent schema.Entity, added []any, moved map[schema.Entity]any) {
	table := tx.Table(r.children)
	old, _ := valueIn(tx, table, parent).([]any)
	listed := map[any]bool{}
	kept := slices.DeleteFunc(slices.Clone(old), func(child any) bool {
		e, _ := child.(schema.Entity)
		_, hasMoved := moved[e]
		listed[child] = true
		return hasMoved && r.parentOf(tx, e) != parent
	})
	added = slices.DeleteFunc(added, func(child any) bool { return listed[child] })
	if all := slices.Concat(kept, added); len(all) > 0 {
		tx.Set(table, parent, column.Whole, all)
	} else {
		tx.Remove(table, parent)
	}
}

// link is an edge of the hierarchy.
type link struct{ parent, child schema.Entity }

// oneSidedLinks returns the links that only one of ChildOf and Children has.
func (r *rules) oneSidedLinks(tx *journal.Tx) map[link]bool {
	children := tx.Table(r.children)
	if children == nil {
		return nil
	}
	links := map[link]bool{}
	for e := range livingEntities(tx) {
		if parent := r.parentOf(tx, e); parent != 0 {
			links[link{parent, e}] = true
		}
	}
	for e := range livingEntities(tx) {
		listed, _ := valueIn(tx, children, e).([]any)
		for _, item := range listed {
			if child, _ := item.(schema.Entity); r.parentOf(tx, child) == e {
				delete(links, link{e, child})
			} else {
				links[link{e, child}] = true
			}
		}
	}
	return links
}
