package journal

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// DefinitionKind is the command that makes a [Definition].
type DefinitionKind string

// The kinds of definition. Each kind has its own set of names.
const (
	Function  DefinitionKind = "fn"
	Procedure DefinitionKind = "proc"
	Prefab    DefinitionKind = "prefab"
)

// DefinitionKinds lists every kind of definition.
var DefinitionKinds = []DefinitionKind{Function, Procedure, Prefab}

// Noun returns the word that messages use for the kind.
func (k DefinitionKind) Noun() string {
	switch k {
	case Function:
		return "function"
	case Procedure:
		return "procedure"
	}
	return string(k)
}

// Definition is a function, procedure or prefab. It is never modified once a world holds it.
type Definition struct {
	Kind DefinitionKind
	Name string
	// Script holds the whole command that made the definition, and the variables that it captured.
	Script

	// Parent names the prefab that this prefab is like, or is empty.
	Parent string
	// Components maps each component that a prefab lists to the values given for it. These form a
	// list, whose items are assigned in turn over the inherited or default value.
	Components *schema.Object
}

// String returns the kind and name of d, as in "function near".
func (d *Definition) String() string { return d.Kind.Noun() + " " + names.Quote(d.Name) }

// Definitions is an immutable set of definitions, so comparing two pointers shows whether the set
// has changed. The nil pointer is the empty set.
type Definitions struct {
	sorted []*Definition // by kind, and then by name
}

// All returns the definitions, sorted by kind and name. The caller must not change the slice.
func (s *Definitions) All() []*Definition {
	if s == nil {
		return nil
	}
	return s.sorted
}

// Names returns the sorted names of the definitions of one kind.
func (s *Definitions) Names(kind DefinitionKind) []string {
	var all []string
	for _, d := range s.All() {
		if d.Kind == kind {
			all = append(all, d.Name)
		}
	}
	return all
}

func (s *Definitions) search(kind DefinitionKind, name string) (index int, found bool) {
	return slices.BinarySearchFunc(s.All(), name, func(d *Definition, name string) int {
		return cmp.Or(cmp.Compare(d.Kind, kind), cmp.Compare(d.Name, name))
	})
}

// Get returns the definition with exactly this kind and name, or nil.
func (s *Definitions) Get(kind DefinitionKind, name string) *Definition {
	if i, found := s.search(kind, name); found {
		return s.sorted[i]
	}
	return nil
}

// Resolve is like [Definitions.Get], but returns an error that suggests a similar name.
func (s *Definitions) Resolve(kind DefinitionKind, name string) (*Definition, error) {
	if d := s.Get(kind, name); d != nil {
		return d, nil
	}
	return nil, names.Unknown(kind.Noun(), name, s.Names(kind))
}

// With returns a set that has d in place of any definition of the same kind and name.
func (s *Definitions) With(d *Definition) *Definitions {
	sorted := slices.Clone(s.All())
	if i, found := s.search(d.Kind, d.Name); found {
		sorted[i] = d
	} else {
		sorted = slices.Insert(sorted, i, d)
	}
	return &Definitions{sorted}
}

// Without returns a set that lacks the definition with the kind and name of d.
func (s *Definitions) Without(d *Definition) *Definitions {
	i, found := s.search(d.Kind, d.Name)
	switch {
	case !found:
		return s
	case len(s.sorted) == 1:
		return nil
	}
	return &Definitions{slices.Delete(slices.Clone(s.sorted), i, i+1)}
}

// undo returns s with the differences between before and after reversed.
func (s *Definitions) undo(before, after *Definitions) *Definitions {
	for _, d := range after.All() {
		if before.Get(d.Kind, d.Name) == nil {
			s = s.Without(d)
		}
	}
	for _, d := range before.All() {
		if after.Get(d.Kind, d.Name) != d {
			s = s.With(d)
		}
	}
	return s
}

// markRewound returns s with its references to the ids from nextID on marked as rewound, because
// those ids will be given out again.
func (s *Definitions) markRewound(nextID schema.Entity) *Definitions {
	for _, d := range s.All() {
		marked := *d
		marked.Vars = markRewound(d.Vars, nextID).(*schema.Object)
		marked.Components = markRewound(d.Components, nextID).(*schema.Object)
		if !schema.Equal(marked.Vars, d.Vars) || !schema.Equal(marked.Components, d.Components) {
			s = s.With(&marked)
		}
	}
	return s
}
