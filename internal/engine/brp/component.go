package brp

// component is one of the game's components or resources.
type component struct {
	path     string    // the Rust type path
	info     *typeInfo // nil if the type is not reflected
	typ      *rustType
	resource bool
	seen     bool // some entity has been seen to have it
	listed   bool // some listing has named it
}

func (c *component) isReflected() bool { return c.info != nil }

// isDerived reports whether Bevy maintains c from a relationship, as it does Children from ChildOf.
func (c *component) isDerived() bool {
	if c.path == childrenPath {
		return true
	}
	return c.isReflected() && c.info.Component != nil && c.info.Component.Relationship == "RelationshipTarget"
}

func (s *Session) addComponent(c *component) {
	if !c.resource {
		s.numbers[c.path] = len(s.components)
	}
	s.components = append(s.components, c)
}

// numberOf returns the number of the component with the given type path, or -1.
func (s *Session) numberOf(path string) int {
	if c, ok := s.numbers[path]; ok {
		return c
	}
	return -1
}

// pathsOf returns the type paths of the numbered components.
func (s *Session) pathsOf(components []int) []string {
	paths := make([]string, len(components))
	for i, c := range components {
		paths[i] = s.components[c].path
	}
	return paths
}

func (s *Session) reflectedComponents() []int {
	return s.numbersWhere(func(c *component) bool { return c.isReflected() && !c.resource })
}

func (s *Session) reflectedResources() []int {
	return s.numbersWhere(func(c *component) bool { return c.isReflected() && c.resource })
}

func (s *Session) numbersWhere(match func(*component) bool) []int {
	var numbers []int
	for i, c := range s.components {
		if match(c) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}
