package bevy

import (
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// source implements [external.OutOfProcess] for a Bevy game. The world's lock guards it.
//
// Its methods identify a component or resource by number, which is its index in components.
type source struct {
	client *client
	codec  codec
	// isUserDefined reports whether the user has defined a component of that name in ecsctl.
	isUserDefined func(name string) bool

	registry   map[string]*typeInfo // the game's type registry, by type path
	components []*component
	numbers    map[string]int   // the numbers of the components, but not of the resources, by type path
	layouts    []*column.Layout // by number; Layouts extends it to match components

	// listings holds the components that each entity had when it was last asked. Listings outlive
	// a snapshot, because they are slow to get and are the only way to see unreflected components.
	listings map[uint64]listing
	snapshot *snapshot

	// followed holds the entities that a screen has read lately.
	followed map[uint64]*followedEntity
	// dead holds the followed entities that have died, for as long as a cached query lists them.
	dead map[uint64]bool
}

func newSource(c *client) *source {
	return &source{
		client:   c,
		codec:    newCodec(),
		numbers:  map[string]int{},
		listings: map[uint64]listing{},
		followed: map[uint64]*followedEntity{},
		dead:     map[uint64]bool{},
	}
}

// component is one of the game's components or resources.
type component struct {
	path     string    // the Rust type path
	info     *typeInfo // nil if the type is not reflected
	typ      *rustType
	resource bool
	seen     bool // some entity has been seen to have it
}

func (c *component) isReflected() bool { return c.info != nil }

// isDerived reports whether Bevy maintains c from a relationship, as it does Children from ChildOf.
func (c *component) isDerived() bool {
	if c.path == childrenPath {
		return true
	}
	return c.isReflected() && c.info.Component != nil && c.info.Component.Relationship == "RelationshipTarget"
}

func (s *source) addComponent(c *component) {
	if !c.resource {
		s.numbers[c.path] = len(s.components)
	}
	s.components = append(s.components, c)
}

// numberOf returns the number of the component with the given type path, or -1.
func (s *source) numberOf(path string) int {
	if c, ok := s.numbers[path]; ok {
		return c
	}
	return -1
}

// pathsOf returns the type paths of the numbered components.
func (s *source) pathsOf(components []int) []string {
	paths := make([]string, len(components))
	for i, c := range components {
		paths[i] = s.components[c].path
	}
	return paths
}

func (s *source) reflectedComponents() []int {
	return s.numbersWhere(func(c *component) bool { return c.isReflected() && !c.resource })
}

func (s *source) reflectedResources() []int {
	return s.numbersWhere(func(c *component) bool { return c.isReflected() && c.resource })
}

func (s *source) numbersWhere(match func(*component) bool) []int {
	var numbers []int
	for i, c := range s.components {
		if match(c) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// Roles implements [external.OutOfProcess].
func (s *source) Roles() external.Roles {
	return external.Roles{Name: s.numberOf(namePath), Parent: s.numberOf(childOfPath)}
}
