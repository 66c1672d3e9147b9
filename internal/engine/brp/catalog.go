package brp

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxSampledEntities bounds the evenly spaced sample of entities that is listed on attaching.
const maxSampledEntities = 2048

// loadCatalog finds the game's components and their types. It reads the type registry, and then
// checks it against sample values, because a type may serialise differently from its description.
func (s *Session) loadCatalog(ctx context.Context) error {
	if err := s.loadRegistry(ctx); err != nil {
		return err
	}
	s.assignTypes()
	if err := s.fetchSamples(ctx); err != nil {
		return err
	}
	for c, cache := range s.snapshot.caches {
		for _, sample := range cache.cells {
			s.fitType(c, sample)
		}
	}
	return s.countDisablingComponents(ctx)
}

// loadRegistry reads the type registry, and adds every reflected component and resource.
func (s *Session) loadRegistry(ctx context.Context) error {
	r := s.client.call(ctx, newRequest("registry.schema", nil))
	if err := r.decode(&s.registry); err != nil {
		return err
	}
	maps.DeleteFunc(s.registry, func(_ string, info *typeInfo) bool { return info == nil })
	for _, path := range slices.Sorted(maps.Keys(s.registry)) {
		info := s.registry[path]
		if info.reflects("Resource") {
			s.addComponent(&component{path: path, info: info, resource: true})
			if s.resourcesAreEntities() {
				continue // Every resource is then registered as a component too.
			}
		}
		if info.reflects("Component") && path != isResourcePath {
			s.addComponent(&component{path: path, info: info})
		}
	}
	return nil
}

// resourcesAreEntities reports whether this version of Bevy stores each resource on an entity.
func (s *Session) resourcesAreEntities() bool { return s.registry[isResourcePath] != nil }

// assignTypes gives each reflected component its type, by the registry and the known quirks.
func (s *Session) assignTypes() {
	builder := &typeBuilder{registry: s.registry, quirks: s.quirks, built: map[string]*rustType{}}
	for _, c := range s.components {
		if !c.isReflected() {
			continue
		}
		c.typ = builder.typeOf(typeRef(c.path))
		definition := &schema.Component{Name: c.path, Type: c.typ.Type}
		switch {
		case c.typ.readable == never:
			c.typ = opaqueType()
		case c.typ.readable == sometimes || s.quirks[c.path].canFail || definition.Check() != nil:
			c.typ = dynamicType(c.typ)
		}
	}
}

// fetchSamples lists a sample of the entities, to discover unreflected components. It also fetches
// every resource, and one value of each component.
func (s *Session) fetchSamples(ctx context.Context) error {
	if err := s.takeSnapshot(ctx); err != nil {
		return err
	}
	entities := s.snapshot.entities
	stride := len(entities)/maxSampledEntities + 1
	var sample []uint64
	for i := 0; i < len(entities); i += stride {
		sample = append(sample, entities[i])
	}
	listErr := s.listComponents(ctx, sample)
	holdersErr := s.findHolders(ctx, s.reflectedComponents())
	if err := cmp.Or(listErr, holdersErr); err != nil {
		return err
	}

	examples := map[uint64][]int{} // the components to fetch from each entity
	for _, c := range s.reflectedComponents() {
		if holders := sortedKeys(s.cacheFor(c).cells); len(holders) > 0 {
			examples[holders[0]] = append(examples[holders[0]], c)
		}
	}
	return cmp.Or(
		s.listComponents(ctx, sortedKeys(examples)),
		s.getComponents(ctx, examples),
		s.getResources(ctx, s.reflectedResources()),
	)
}

// extendLayouts gives a layout to each component that lacks one. A component goes by its short name,
// unless that name is ambiguous or the user has defined it. It then goes by its full type path.
func (s *Session) extendLayouts(userDefined []string) {
	if len(s.layouts) == len(s.components) {
		return
	}
	uses := map[string]int{"self": 1} // The command language reserves "self".
	for _, c := range s.components {
		uses[names.RustName(c.path)]++
	}
	taken := map[string]bool{}
	for _, l := range s.layouts {
		taken[l.Name] = true
	}
	for _, c := range s.components[len(s.layouts):] {
		name := names.RustName(c.path)
		if uses[name] > 1 || slices.Contains(userDefined, name) {
			name = c.path
		}
		for taken[name] || slices.Contains(userDefined, name) {
			name += "_"
		}
		taken[name] = true
		s.layouts = append(s.layouts, s.newLayout(len(s.layouts), name))
	}
}

// newLayout returns a layout for the current type of a numbered component.
func (s *Session) newLayout(number int, name string) *column.Layout {
	c := s.components[number]
	l := engine.NewLayout(&schema.Component{Name: name, Type: c.typ.Type, Resource: c.resource})
	l.Builtin = isEnginePath(c.path)
	l.Aliases = []string{c.path}
	s.layoutNumbers[l] = number
	return l
}

// pendingDefinitions returns the layouts that no delta has reported: those that are new, and those that
// have replaced another.
func (s *Session) pendingDefinitions() []*column.Layout {
	return slices.DeleteFunc(slices.Clone(s.layouts), func(l *column.Layout) bool { return s.reported[l] })
}

// markReported records that a delta has reported the layouts.
func (s *Session) markReported(layouts []*column.Layout) {
	for _, l := range layouts {
		s.reported[l] = true
	}
}
