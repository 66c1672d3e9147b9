package bevy

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// surveyed is the most entities that are asked, on attaching, what they hold.
const surveyed = 2048

// component is one of the game's components or resources.
type component struct {
	path     string
	info     *typeInfo // nil if it is not reflected
	resource bool
	shape    *shape
	used     bool // an entity has been seen to have it
}

// derived reports whether the engine keeps c in step with a relationship.
func (c *component) derived() bool {
	return c.path == childrenPath || (c.info != nil && c.info.Component != nil && c.info.Component.Relationship == "RelationshipTarget")
}

// source implements [external.Distant]. The world's lock guards it.
type source struct {
	*client
	codec
	taken func(name string) bool // by a component defined at run time

	types      map[string]*typeInfo
	components []*component
	numbers    map[string]int // of the components, not the resources, by path
	layouts    []*column.Layout

	// listings has what each entity held when it was last asked, which is the only way to see an unreflected component.
	listings map[uint64]listing
	*view
}

// number returns the number of the component with a path, or -1.
func (s *source) number(path string) int {
	if c, ok := s.numbers[path]; ok {
		return c
	}
	return -1
}

func (s *source) add(c *component) {
	if !c.resource {
		s.numbers[c.path] = len(s.components)
	}
	s.components = append(s.components, c)
}

// learn reads the registry, and looks at the world for what the registry does not say.
func (s *source) learn(ctx context.Context) error {
	if err := s.call(ctx, "registry.schema", nil).into(&s.types); err != nil {
		return err
	}
	maps.DeleteFunc(s.types, func(_ string, info *typeInfo) bool { return info == nil })
	for _, path := range slices.Sorted(maps.Keys(s.types)) {
		info := s.types[path]
		resource := info.reflects("Resource")
		if resource {
			s.add(&component{path: path, info: info, resource: true})
		}
		// Where a resource lives on an entity, its type counts as a component too.
		if info.reflects("Component") && path != resourcePath && (!resource || s.types[resourcePath] == nil) {
			s.add(&component{path: path, info: info})
		}
	}
	free := map[string]bool{}
	s.reshape(free)
	if err := s.survey(ctx); err != nil {
		return err
	}
	for s.doubt(free) {
		s.reshape(free)
	}
	return nil
}

func (s *source) reshape(free map[string]bool) {
	shaper := &shaper{types: s.types, free: free, shapes: map[string]*shape{}}
	for _, c := range s.components {
		if c.info == nil {
			continue
		}
		c.shape = shaper.of(reference(c.path))
		switch whole := (&schema.Component{Name: c.path, Type: c.shape.Type}); {
		case c.shape.readable == never:
			c.shape = sealed()
		case c.shape.readable == sometimes || whole.Check() != nil:
			c.shape = loose(c.shape)
		}
	}
}

// survey lists entities of every kind, and fetches the resources and one value of each component.
func (s *source) survey(ctx context.Context) error {
	if err := s.refresh(ctx); err != nil {
		return err
	}
	var some []uint64
	for i := 0; i < len(s.living); i += len(s.living)/surveyed + 1 {
		some = append(some, s.living[i])
	}
	if err := cmp.Or(s.list(ctx, some), s.count(ctx, s.reflected(false))); err != nil {
		return err
	}
	examples := map[uint64][]int{}
	for _, c := range s.reflected(false) {
		if holders := sortedKeys(s.table(c).cells); len(holders) > 0 {
			examples[holders[0]] = append(examples[holders[0]], c)
		}
	}
	return cmp.Or(s.list(ctx, sortedKeys(examples)), s.get(ctx, examples), s.getResources(ctx, s.reflected(true)))
}

// doubt adds to free the types whose fetched values do not fit their schemas, and reports whether it found any.
func (s *source) doubt(free map[string]bool) bool {
	before, trial := len(free), codec{external.NewRegistry(spelling)}
	for c, t := range s.tables {
		for _, cell := range t.cells {
			if cell.state != fetched {
				continue
			}
			if _, bad := trial.decode(s.components[c].shape, cell.raw); bad != nil && s.types[bad.path] != nil && leaf(bad.path) == nil {
				free[bad.path] = true
			} else if bad != nil {
				free[s.components[c].path] = true
			}
		}
	}
	return len(free) > before
}

// reflected returns the numbers of the reflected resources, or components.
func (s *source) reflected(resources bool) (all []int) {
	for i, c := range s.components {
		if c.info != nil && c.resource == resources {
			all = append(all, i)
		}
	}
	return all
}

func (s *source) paths(components []int) []string {
	paths := make([]string, len(components))
	for i, c := range components {
		paths[i] = s.components[c].path
	}
	return paths
}

// Layouts implements [external.Reader]. A type has its short name, unless another has that too.
func (s *source) Layouts(context.Context) ([]*column.Layout, error) {
	if len(s.layouts) == len(s.components) {
		return s.layouts, nil
	}
	uses, named := map[string]int{"self": 1}, map[string]bool{}
	for _, c := range s.components {
		uses[shortName(c.path)]++
	}
	for i, c := range s.components {
		if i < len(s.layouts) {
			named[s.layouts[i].Name] = true
			continue
		}
		name := shortName(c.path)
		if uses[name] > 1 || s.taken(name) {
			name = c.path
		}
		for named[name] || s.taken(name) {
			name += "_"
		}
		l := column.NewLayout(&schema.Component{Name: name, Type: c.shape.Type, Resource: c.resource})
		l.External, named[name] = true, true
		s.layouts = append(s.layouts, l)
	}
	return s.layouts, nil
}

// Roles implements [external.Distant].
func (s *source) Roles() external.Roles {
	return external.Roles{Name: s.number(namePath), Parent: s.number(childOfPath)}
}
