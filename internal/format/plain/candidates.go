package plain

// This file finds the places where a file could keep its entities, so that a refusal or a warning
// can offer them as flags.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/names"
)

const (
	// maxSurveyDepth is the length of the longest pointer that is offered.
	maxSurveyDepth = 9
	// maxSurveyItems is the number of items of each array or map that the survey looks into.
	maxSurveyItems = 100
	// maxOffers is the number of candidates that one message lists.
	maxOffers = 3
)

var (
	// entitiesKey matches a key that says that its list holds entities.
	entitiesKey = regexp.MustCompile(`(?i)entit(y|ies)|^(game_?)?objects$|^(actors|children)$`)
	// definitionsKey matches a key under which a file describes kinds of entity, and not entities.
	definitionsKey = regexp.MustCompile(`(?i)^(defs|definitions|templates|prefabs|tilesets)$`)
	// partsKey matches the key of a list whose items are parts of a level.
	partsKey = regexp.MustCompile(`(?i)^(layers|levels|scenes|rooms|maps|chunks)$`)
	// otherIDKey matches a key that is worth offering for --id.
	otherIDKey = regexp.MustCompile(`(?i)^_*(i|u|uu|gu|instance_?|unique_?|object_?)id$`)
)

// candidate is a place that could hold the entities.
type candidate struct {
	pointer jsondoc.Pointer
	first   node // the first array or object that the pointer matches
	bytes   int  // the size of the values that the survey saw there
	hasIDs  bool // whether the first item has an id or a bag
	byName  bool // whether it is an object with text keys, which is weak evidence
}

// isNamed reports whether the candidate's key says that it holds entities.
func (c *candidate) isNamed() bool {
	last := len(c.pointer) - 1
	return last >= 0 && entitiesKey.MatchString(c.pointer[last]) && !c.isDefinitions()
}

func (c *candidate) isDefinitions() bool {
	return slices.ContainsFunc(c.pointer, definitionsKey.MatchString)
}

// rank orders the candidates by how likely they are, the likeliest lowest.
func (c *candidate) rank() int {
	switch {
	case c.isNamed():
		return 0
	case c.isDefinitions():
		return 4
	case c.hasIDs:
		return 1
	case c.byName:
		return 3
	}
	return 2
}

// survey is a search of a document for candidates.
type survey struct {
	found     []*candidate
	byPointer map[string]*candidate
}

// findCandidates returns the places that could hold the entities, the likeliest first.
func (f *File) findCandidates() []*candidate {
	if f.Top.Len() != 1 {
		return nil
	}
	s := &survey{byPointer: map[string]*candidate{}}
	s.visit(f.Top.First(), jsondoc.Pointer{})
	slices.SortStableFunc(s.found, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.bytes, a.bytes))
	})

	var candidates []*candidate
	for _, c := range s.found {
		if !slices.ContainsFunc(candidates, c.isDataOf) {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// isDataOf reports whether c lies inside a likelier candidate, and is probably data of its entities.
func (c *candidate) isDataOf(likelier *candidate) bool {
	depth := len(likelier.pointer)
	isInside := len(c.pointer) > depth && slices.Equal(c.pointer[:depth], likelier.pointer)
	return isInside && likelier.rank() < c.rank() && (likelier.isNamed() || !c.hasIDs)
}

// visit records n if it is a candidate, and then visits its children.
func (s *survey) visit(n node, pointer jsondoc.Pointer) {
	if !hasChild(n, container) || len(pointer) > maxSurveyDepth {
		return
	}
	c := newCollection("", n)
	holdsObjects := c.allValuesAre(jsondoc.Object | jsondoc.Null)
	isRepeated := n.Is(jsondoc.Array) || c.hasNumericKeys()
	isUnique := !slices.Contains(pointer, jsondoc.Wildcard)
	switch {
	case holdsObjects && isRepeated:
		s.record(n, pointer, c.entryOf(c.First()).value)
	case isUnique && hasBag(n):
		s.record(n, pointer, n).byName = true
	case isUnique && holdsObjects && c.Len() > 1:
		s.record(n, pointer, c.First()).byName = true
	}

	visited := 0
	for step := range n.Steps {
		switch {
		case visited == maxSurveyItems:
			return
		case !step.Is(container):
			continue
		case isRepeated:
			s.visit(step.Node, pointer.Child(jsondoc.Wildcard))
		case !strings.EqualFold(step.Token, "components") || !hasBag(n):
			s.visit(step.Node, pointer.Child(step.Token))
		}
		visited++
	}
}

// record adds n, whose first entity is item, to the candidate at the pointer.
func (s *survey) record(n node, pointer jsondoc.Pointer, item node) *candidate {
	c := s.byPointer[pointer.String()]
	if c == nil {
		c = &candidate{pointer: pointer, first: n, hasIDs: anyID(item).Exists() || hasBag(item)}
		s.byPointer[pointer.String()] = c
		s.found = append(s.found, c)
	}
	c.bytes += len(n.Raw())
	return c
}

// offer returns the first few candidates as flags, each with the number of entities that it gives.
func (f *File) offer(candidates []*candidate) string {
	var offers []string
	for _, c := range candidates[:min(len(candidates), maxOffers)] {
		var objects []node
		for _, path := range f.findContainers(c.pointer) {
			objects = append(objects, objectsIn(f.listOf(path[len(path)-1].Node))...)
		}
		options := gamesave.Options{Entities: []string{c.pointer.String()}}
		if !c.hasIDs && c.first.Is(jsondoc.Array) {
			options.ID = otherID(objects)
		}
		offers = append(offers, fmt.Sprintf("%s (%s)", options.Flags(), names.Count(len(objects), "entity")))
	}
	return strings.Join(offers, " or ")
}

// objectsIn returns the object of each entity in some lists.
func objectsIn(lists ...*collection) (objects []node) {
	for _, list := range lists {
		for e := range list.entries {
			if e.value.Is(jsondoc.Object) {
				objects = append(objects, e.value)
			}
		}
	}
	return objects
}

// otherID returns a key such as "uuid" under which every object has a value of its own, or "".
func otherID(objects []node) string {
	if objects == nil {
		return ""
	}
	for member := range objects[0].All {
		if otherIDKey.MatchString(member.Key()) && areDistinct(objects, member.Key()) {
			return member.Key()
		}
	}
	return ""
}

func areDistinct(objects []node, key string) bool {
	seen := make(map[string]bool, len(objects))
	for _, object := range objects {
		id := object.Member(key)
		if !id.Is(scalar) || seen[idText(id)] {
			return false
		}
		seen[idText(id)] = true
	}
	return true
}

// withOffers appends the candidates to the message of err, which refuses the file.
func (f *File) withOffers(err error, candidates []*candidate) error {
	if len(candidates) == 0 {
		return err
	}
	return withAdvice(err, "say where the entities are with "+f.offer(candidates))
}

// withAdvice appends advice to the message of err, and keeps its position.
func withAdvice(err error, advice string) error {
	if placed, ok := errors.AsType[*textfile.PositionError](err); ok {
		placed.Message += "; " + advice
	}
	return err
}

// rivals returns the candidates that the guessed layout does not read, but that could as well be the
// entities. A list inside the entities counts only on strong evidence, since it is usually data.
func (f *File) rivals() []*candidate {
	readBytes := f.readBytes()
	isAlone := len(f.lists) == 1 && f.lists[0].single
	return slices.DeleteFunc(f.findCandidates(), func(c *candidate) bool {
		switch {
		case c.byName, c.isDefinitions(), f.uses(c.first), f.wraps(c.first):
			return true
		case f.reads(c.first):
			return !c.isNamed() && (!isAlone || !c.hasIDs)
		}
		return !c.isNamed() && !c.hasIDs && c.bytes < readBytes
	})
}

// checkGuess refuses a guessed layout whose keys show that it found the definitions or the layers of
// a level, when another list is named as entities.
func (f *File) checkGuess(rivals []*candidate) error {
	if len(rivals) == 0 || !rivals[0].isNamed() {
		return nil
	}
	for _, c := range slices.Concat(f.path, f.lists) {
		isPartsList := partsKey.MatchString(c.name) && slices.Contains(f.lists, c)
		if isPartsList || definitionsKey.MatchString(c.name) {
			err := ambiguityError(c, "the entities could be under %q, or at %s", c.name, rivals[0].pointer)
			return f.withOffers(err, f.findCandidates())
		}
	}
	return nil
}
