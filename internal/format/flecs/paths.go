package flecs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// noEntity is the path of no entity.
	noEntity = "#0"
	// maxDepth is the deepest that Flecs nests entities.
	maxDepth = 128
)

// isAnonymous reports whether a name or a path is that of an entity with no name, such as "#627".
func isAnonymous(name string) bool {
	return strings.HasPrefix(name, "#") && !strings.Contains(name, ".")
}

// joinPath returns the path of a named entity. Its parent's path is "" at the root.
func joinPath(parent, name string) string {
	name = strings.ReplaceAll(name, ".", `\.`)
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// splitPair splits the key of a pair with data, such as "(Owes,hero)".
func splitPair(key string) (relationship, target string, ok bool) {
	if !strings.HasPrefix(key, "(") || !strings.HasSuffix(key, ")") {
		return key, "", false
	}
	return strings.Cut(key[1:len(key)-1], ",")
}

// parseEntity returns the entity whose path is n, or 0 for the path of no entity.
func (f *File) parseEntity(n node) (schema.Entity, bool) {
	if !n.Is(jsondoc.String) {
		return 0, false
	}
	if r := f.byPath[n.Text()]; r != nil {
		return r.entity, true
	}
	return 0, n.Text() == noEntity
}

// isSurelyReference reports whether n is a path that is unlikely to be ordinary text.
func isSurelyReference(n node) bool { return isAnonymous(n.Text()) }

// pathFinder works out the paths that entities have in a world, which may have been edited.
type pathFinder struct {
	*File
	tx *journal.Tx
}

// localName returns the name of e under its parent, or "" if it has none. A name that starts with the
// parent's path, such as "raft.sail", stands for its last part.
func (p pathFinder) localName(e schema.Entity, parentPath string) (string, error) {
	name := p.tx.Name(e)
	if r := p.byEntity[e]; r != nil && name == r.worldName {
		return r.name, nil
	}
	if parentPath != "" {
		name = strings.TrimPrefix(name, parentPath+".")
	}
	switch {
	case strings.HasPrefix(name, "#"), strings.ContainsAny(name, `.\`):
		return "", fmt.Errorf("the name of %s would be read by Flecs as a path or an id", p.tx.Label(e))
	case strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("the name of %s has a control character", p.tx.Label(e))
	}
	return name, nil
}

// parentPath returns the path of the parent of e, or "" if it has none. The depth counts the
// descendants that were passed on the way to e.
func (p pathFinder) parentPath(e schema.Entity, depth int) (string, error) {
	t := p.tx.Table(p.parent.name)
	if t == nil || !p.tx.Has(t, e) {
		return "", nil
	}
	switch parent := p.tx.Get(t, e, column.Whole).(type) {
	case nil:
		return "", nil
	case string:
		return parent, nil
	case schema.Entity:
		if !p.tx.Alive(parent) {
			const message = "%s is a child of %s, which was despawned; despawn the child too, or remove its parent"
			return "", fmt.Errorf(message, p.tx.Label(e), p.tx.Label(parent))
		}
		if depth == maxDepth {
			return "", fmt.Errorf("%s is its own ancestor, or has over %d ancestors", p.tx.Label(e), maxDepth)
		}
		return p.pathAtDepth(parent, depth+1)
	}
	return "", errors.New("a parent must be an entity")
}

// path returns the path of e, or that of no entity if e is dead.
func (p pathFinder) path(e schema.Entity) (string, error) { return p.pathAtDepth(e, 0) }

func (p pathFinder) pathAtDepth(e schema.Entity, depth int) (string, error) {
	if !p.tx.Alive(e) {
		return noEntity, nil
	}
	parent, err := p.parentPath(e, depth)
	if err != nil {
		return "", err
	}
	name, err := p.localName(e, parent)
	if err != nil || name != "" {
		return joinPath(parent, name), err
	}
	return p.anonymousName(e), nil
}

// anonymousName returns the name that e has in the file if it has no real one.
func (f *File) anonymousName(e schema.Entity) string {
	if r := f.byEntity[e]; r != nil && r.name == "" {
		return r.path
	}
	return "#" + strconv.FormatUint(f.ids.ID(e), 10)
}

// targets returns the paths of the targets in the value of a relationship. It leaves out those that
// are dead, since Flecs removes a pair along with its target.
func (p pathFinder) targets(v any) (paths []string, _ error) {
	items, isList := v.([]any)
	if !isList {
		items = []any{v}
	}
	for _, item := range items {
		switch item := item.(type) {
		case string:
			paths = append(paths, item)
		case schema.Entity:
			path, err := p.path(item)
			if err != nil {
				return nil, err
			}
			if path != noEntity {
				paths = append(paths, path)
			}
		default:
			return nil, errors.New("a pair needs an entity as its target")
		}
	}
	return paths, nil
}

// currentKey returns the key that a component has in the edited file. The key of a pair with data
// has the path of its target, and is "" if that target is dead.
func (p pathFinder) currentKey(c *component) (string, error) {
	relationship, target, isPair := splitPair(c.key)
	r := p.byPath[target]
	if !isPair || r == nil {
		return c.key, nil
	}
	path, err := p.path(r.entity)
	if err != nil || path == noEntity {
		return "", err
	}
	return "(" + relationship + "," + path + ")", nil
}
