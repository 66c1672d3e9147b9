package flecs

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer holds the state of one call of [File.Write].
type writer struct {
	pathFinder
	*infer.Writer
}

// Write implements [gamesave.Save].
func (f *File) Write(tx *journal.Tx) (gamesave.Output, error) {
	w := &writer{pathFinder: pathFinder{f, tx}}
	w.Writer = &infer.Writer{
		Source:       infer.Source{Doc: f.Doc, ParseEntity: w.parseUnmovedEntity},
		Editor:       f.Edit(),
		EncodeEntity: w.encodeEntity,
		Loader:       loader,
	}
	if err := w.checkDefinitions(); err != nil {
		return gamesave.Output{}, err
	}
	for _, r := range f.rows {
		if !tx.Alive(r.entity) {
			w.Editor.Delete(f.results, r.node)
		} else if err := w.writeRow(r.entity, r.node); err != nil {
			return gamesave.Output{}, err
		}
	}
	for e := f.ids.Next(); e < tx.Meta.NextID; e++ {
		if !tx.Alive(e) {
			continue
		}
		if err := w.writeRow(e, node{}); err != nil {
			return gamesave.Output{}, err
		}
	}
	return w.Output()
}

// parseUnmovedEntity is like [File.parseEntity], but a path that no longer leads to its entity gives
// an entity that equals no other. Patching a value then rewrites that path.
func (w *writer) parseUnmovedEntity(n node) (schema.Entity, bool) {
	e, ok := w.parseEntity(n)
	if path, _ := w.path(e); ok && path != n.Text() {
		return ^schema.Entity(0), true
	}
	return e, ok
}

func (w *writer) encodeEntity(_ *infer.Shape, e schema.Entity) (string, error) {
	path, err := w.path(e)
	return w.encodePath(path), err
}

// encodePath returns the JSON of a path that is being written.
func (w *writer) encodePath(path string) string {
	if strings.HasPrefix(path, "#") && !isAnonymous(path) {
		w.Warn(fmt.Sprintf("Flecs may not find %q, since the path starts at an entity with no name; name that entity", path))
	}
	return jsondoc.Quote(path)
}

// componentFor returns where rows keep the component t. A component that the user defined becomes a
// tag or a relationship, which Flecs creates as it loads. It cannot have data.
func (f *File) componentFor(t *journal.Table) (*component, error) {
	if c := f.byName[t.Name]; c != nil && !t.Resource {
		return c, nil
	}
	c := &component{componentKey: componentKey{key: t.Name}, name: t.Name}
	switch {
	case t.Resource:
		return nil, fmt.Errorf("it has no place for the resource %s", names.Quote(t.Name))
	case t.IsTag():
		c.section = tagsKey
	case t.Type.Kind == schema.KindEntity, t.Type.Kind == schema.KindList && t.Type.Elem.Kind == schema.KindEntity:
		c.section = pairsKey
	default:
		return nil, fmt.Errorf("it does not show that the game has a type %s, and a save cannot add one", names.Quote(t.Name))
	}
	return c, nil
}

// checkDefinitions returns an error for a component that the file cannot hold, or that is in use
// although the entity that stands for it has been despawned or renamed.
func (w *writer) checkDefinitions() error {
	for _, t := range w.tx.Tables() {
		c, err := w.componentFor(t)
		if err != nil {
			return err
		}
		isNew := w.byName[t.Name] == nil
		typePath, _, _ := splitPair(c.key)
		typeRow := w.byPath[typePath]
		switch {
		case w.tx.Len(t) == 0 && isNew:
			return fmt.Errorf("it has no place for the definition of %s, which no entity has", names.Quote(t.Name))
		case c.section == tagsKey && !t.IsTag():
			return fmt.Errorf("%s is a tag in Flecs, with no place for a value", names.Quote(t.Name))
		case w.tx.Len(t) == 0 || c == w.parent:
		case typeRow != nil:
			if path, _ := w.path(typeRow.entity); path != typePath {
				return fmt.Errorf("entities still have %s, so the entity that stands for it must keep its path", names.Quote(t.Name))
			}
		case isNew:
			w.Warn(fmt.Sprintf("%s is new to the file; Flecs creates it unless the game has one with that full path", names.Quote(t.Name)))
		}
	}
	return nil
}
