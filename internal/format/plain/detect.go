package plain

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// maxWrappers is the number of levels, counting the root, that are searched for the entities.
const maxWrappers = 6

// A detector looks for a layout directly in one collection. It returns nil if it finds none.
type detector func(*collection) (*layout, error)

// detectLayout finds where the file keeps its entities. It refuses a file that could be read in two
// ways.
func (f *File) detectLayout() (*layout, error) {
	jsonLines := &layout{lists: []*collection{newCollection("", f.Top)}}
	if f.Top.Len() != 1 {
		return jsonLines, f.checkJSONLines()
	}
	if f.hasJSONLinesName && f.couldBeEntityLine(f.Top.First()) {
		return jsonLines, nil
	}

	root := newCollection("", f.Top.First())
	isMixedArray := root.form == formOther && hasChild(root.node, jsondoc.Object)
	if root.form == formRows || root.form == formEmpty || isMixedArray {
		return f.entitiesLayout(root)
	}

	if typedListOf(root.Member("components")) != nil && f.isOneEntityWithBag(root) && !root.Member("entities").Exists() {
		return f.loneRootLayout(root)
	}
	return f.searchLayout(root)
}

// searchLayout tries each detector on the root, which is an object, and on the objects below it.
func (f *File) searchLayout(root *collection) (*layout, error) {
	isLineWithID := root.OneLine() && anyID(root.node).Exists()
	// The detectors are in order of confidence: an explicit key outranks the look of the data.
	for _, detect := range []detector{f.detectByKey, f.detectByIDs} {
		switch l, err := f.search(root, detect); {
		case err != nil:
			return nil, err
		case l != nil && isLineWithID && !l.isExplicit():
			return nil, withAdvice(ambiguityError(root, "the line could be one entity, or hold the entities"), "--entities '' opens it as one")
		case l != nil:
			return l, nil
		}
	}
	if isLineWithID || f.isOneEntityWithBag(root) || (root.OneLine() && hasBag(root.node)) {
		return f.loneRootLayout(root)
	}
	for _, detect := range []detector{f.detectByShape, f.detectByName} {
		if l, err := f.search(root, detect); l != nil || err != nil {
			return l, err
		}
	}
	if root.Member("id").Is(scalar) && hasChild(root.node, jsondoc.Object) {
		return f.loneRootLayout(root)
	}
	return nil, root.Errorf(`this is not a world: it has no "entities", no list of entities and no components by id`)
}

// loneRootLayout returns the layout of a file that is one entity. A whole line with an id is taken
// for the first line of JSON Lines, to which more can be added.
func (f *File) loneRootLayout(root *collection) (*layout, error) {
	if root.OneLine() && anyID(root.node).Exists() && !f.Top.OneLine() {
		return &layout{lists: []*collection{newCollection("", f.Top)}}, nil
	}
	return singleLayout(root)
}

// isExplicit reports whether the file marks its layout with the key "entities" or "stores".
func (l *layout) isExplicit() bool {
	return l.entitiesNode.Exists() || (l.storeParent != nil && strings.EqualFold(l.storeParent.name, "stores"))
}

// couldBeEntityLine reports whether n, the only value in the file, could be one line of JSON Lines.
func (f *File) couldBeEntityLine(n node) bool {
	if !n.Is(jsondoc.Object) || !n.OneLine() {
		return false
	}
	holdsWorld := n.Member("entities").Exists() || n.Member("stores").Exists()
	return !holdsWorld || anyID(n).Exists()
}

// checkJSONLines returns an error unless every top-level value is an entity. An object without an
// id counts only if it is on one line and does not hold entities itself.
func (f *File) checkJSONLines() error {
	for line := range f.Top.All {
		hasID := line.Member("id").Exists()
		looksLikeLine := line.OneLine() && !line.Member("entities").Is(container)
		if !line.Is(jsondoc.Object) || (!hasID && !looksLikeLine) {
			return f.Top.Children()[1].Errorf("there is more than one value in the file, and they are not an entity a line")
		}
	}
	return nil
}

// search runs detect on root and its descendants, breadth first, and returns the shallowest layout.
// Two layouts at the same depth are an error.
func (f *File) search(root *collection, detect detector) (found *layout, _ error) {
	level := [][]*collection{{root}} // the path to each collection at the current depth
	for depth := 0; depth < maxWrappers && found == nil; depth++ {
		var next [][]*collection
		for _, path := range level {
			c := path[depth]
			switch l, err := detect(c); {
			case err != nil:
				return nil, err
			case l != nil && found != nil:
				return nil, ambiguityError(c, "the world could be under %q or under %q", found.path[depth].name, c.name)
			case l != nil:
				l.path = path
				found = l
			case !c.hasNumericKeys():
				for _, child := range f.childCollections(c) {
					if child.isMap() {
						next = append(next, append(slices.Clip(path), child))
					}
				}
			}
		}
		level = next
	}
	return found, nil
}

// ambiguityError returns the error for c, which could be read in the two ways that are described.
func ambiguityError(c *collection, ways string, args ...any) error {
	return c.Errorf("this is ambiguous, and could be read two ways: "+ways, args...)
}
