package brp

import (
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Pull implements [engine.Session].
func (p *PluginSession) Pull(ctx context.Context, sub engine.Subscription) (engine.Delta, error) {
	wanted := p.wanted(sub)
	if sub.Structure {
		p.userDefined = sub.UserDefined
		p.hasSnapshot = false
		p.screen.beginRefresh()
		return p.scan(ctx, wanted, p.watchOf(sub))
	}
	if p.areUnused(wanted) {
		return p.emptyTables(wanted), nil
	}
	if !core.IsBackground(ctx) {
		return p.scan(ctx, wanted, p.watchOf(sub))
	}

	wanted = p.screen.widen(wanted)
	if len(wanted) == 0 {
		return engine.Delta{}, nil
	}
	return p.scan(ctx, wanted, watch{Components: p.base.pathsOf(wanted)})
}

// areUnused reports whether the held game is known to have none of the components.
func (p *PluginSession) areUnused(components []int) bool {
	return p.inUse != nil && !slices.ContainsFunc(components, func(c int) bool { return p.inUse[c] })
}

// scan asks the plugin what has changed in scope, whose components have the numbers in wanted.
// What is out of sync is reported in full.
func (p *PluginSession) scan(ctx context.Context, wanted []int, scope watch) (engine.Delta, error) {
	resent := slices.DeleteFunc(slices.Clone(wanted), func(c int) bool { return !p.outOfSync[c] })
	resend := watch{Entities: scope.Entities && p.entitiesOutOfSync, Components: p.base.pathsOf(resent)}
	params := jsonObject{"watch": scope, "resend": resend, "background": core.IsBackground(ctx)}
	var result scanResult
	if err := p.call(context.WithoutCancel(ctx), scanMethod, params).decode(&result); err != nil {
		// The plugin may count as reported what never arrived.
		p.entitiesOutOfSync = true
		for _, c := range wanted {
			p.outOfSync[c] = true
		}
		return engine.Delta{}, err
	}

	p.screen.noteFetched(wanted)
	delta := engine.Delta{Tick: p.tick}
	if scope.Entities {
		p.inUse = map[int]bool{}
		for _, path := range result.InUse {
			p.inUse[p.numberFor(path)] = true
		}
		delta.Systems = p.takeSystems()
	}
	if resend.Entities {
		p.base.updateHandles(fromWireIDs(result.Changes.Spawned))
		p.entitiesOutOfSync = false
		delta.Complete = append(delta.Complete, backend.Alive)
	}
	for _, c := range resent {
		delete(p.outOfSync, c)
		delta.Complete = append(delta.Complete, p.base.layouts[c])
	}
	p.translate(&result.Changes, &delta)
	delta.Sources = nil // These writes happened at unknown times, and many may have followed each.
	return delta, nil
}

// emptyTables returns the delta for components that no entity has. Most of a game's registered
// types are never used, and this spares a request for each.
func (p *PluginSession) emptyTables(components []int) (delta engine.Delta) {
	for _, c := range components {
		p.outOfSync[c] = true
		delta.Complete = append(delta.Complete, p.base.layouts[c])
	}
	return delta
}

// wanted returns the numbers of the subscribed components and resources.
func (p *PluginSession) wanted(sub engine.Subscription) (components []int) {
	for c, l := range p.base.layouts {
		if sub.Wants(l.Name) {
			components = append(components, c)
		}
	}
	return components
}

func (p *PluginSession) watchOf(sub engine.Subscription) watch {
	if sub.All {
		return watch{Entities: sub.Structure, All: true}
	}
	return watch{Entities: sub.Structure, Components: p.base.pathsOf(p.wanted(sub))}
}

// numberFor returns the number of a component or resource. A new path is an unreflected component's.
func (p *PluginSession) numberFor(path string) int {
	if c, ok := p.resources[path]; ok {
		return c
	}
	if p.base.numberOf(path) < 0 {
		p.base.addComponent(&component{path: path, typ: opaqueType()})
	}
	return p.base.numberOf(path)
}

// translate adds the changes to a delta, with the definitions that the mirror lacks.
func (p *PluginSession) translate(reported *changes, delta *engine.Delta) {
	s := p.base
	for _, changed := range reported.Components {
		p.numberFor(changed.Path)
	}
	s.extendLayouts(p.userDefined)
	before := slices.Clone(s.layouts)

	if len(reported.Despawned) > 0 {
		delta.Despawns = s.codec.ids.MarkIDsDead(fromWireIDs(reported.Despawned)...)
	}
	if spawned := fromWireIDs(reported.Spawned); len(spawned) > 0 {
		s.codec.ids.MarkAlive(spawned...)
		delta.Spawns = s.handlesOf(spawned)
	}
	for _, changed := range reported.Components {
		p.translateComponent(changed, delta)
	}

	// An odd value may have changed some types. Their other values are then decoded again later.
	for c, old := range before {
		if s.layouts[c] == old {
			continue
		}
		p.outOfSync[c] = true
		if i := slices.Index(delta.Complete, old); i >= 0 {
			delta.Complete[i] = s.layouts[c]
		}
	}
	delta.Define = s.pendingDefinitions()
	s.markReported(delta.Define)
}

// translateComponent adds the changes of one component or resource to a delta.
func (p *PluginSession) translateComponent(changed componentChanges, delta *engine.Delta) {
	c := p.numberFor(changed.Path)
	layout := p.base.layouts[c]
	holder := func(wireID uint64) (e schema.Entity, known bool) {
		if layout.Resource {
			return 0, true
		}
		e = p.base.codec.ids.Living(fromWireID(wireID))
		return e, e != 0
	}

	for _, wireID := range changed.Removed {
		if e, known := holder(wireID); known {
			delta.Rows = append(delta.Rows, engine.Row{Component: layout.Name, Entity: e, Removed: true})
		}
	}
	writtenAt := map[string][]schema.Entity{}
	for _, row := range changed.Rows {
		e, known := holder(row.Entity)
		if !known {
			p.outOfSync[c] = true // The next pull of the structure brings the entity.
			continue
		}
		value, err := p.decodeRow(c, row)
		if err != nil && !p.warned[c] {
			p.warned[c] = true
			delta.Notice = fmt.Sprintf("%s is left out wherever it cannot be read: %v", names.Quote(layout.Name), err)
		}
		delta.Rows = append(delta.Rows, engine.Row{Component: layout.Name, Entity: e, Value: value, Removed: err != nil})
		if row.Source != "" {
			writtenAt[row.Source] = append(writtenAt[row.Source], e)
		}
	}
	for line, entities := range writtenAt {
		delta.Sources = append(delta.Sources, journal.Source{Line: line, Component: layout.Name, Entities: entities})
	}
}

// decodeRow returns the value of a row of component c.
func (p *PluginSession) decodeRow(c int, row changedRow) (any, error) {
	if row.Value == nil {
		return p.base.decodeValue(c, cell{state: unserializable})
	}
	var raw any
	if err := (reply{Result: row.Value}).decode(&raw); err != nil {
		return nil, err
	}
	return p.base.decodeValue(c, cell{state: fetched, raw: raw})
}

func fromWireIDs(wireIDs []uint64) []uint64 {
	ids := make([]uint64, len(wireIDs))
	for i, wireID := range wireIDs {
		ids[i] = fromWireID(wireID)
	}
	return ids
}
