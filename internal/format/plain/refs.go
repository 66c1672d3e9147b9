package plain

// This file reads and writes references between entities. A field holds them only if the user has
// said so with --ref.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// checkReferable returns an error if the user has named references, but there are no ids to refer to.
func (f *File) checkReferable() error {
	if f.options.Refs == nil || !f.hasNoIDs() {
		return nil
	}
	advice := "references by position are not read"
	if key := otherID(objectsIn(f.lists...)); key != "" {
		advice = fmt.Sprintf("if %q is the id, give %s", key, gamesave.Options{ID: key}.Flags())
	}
	return f.Top.First().Errorf("--ref needs ids, and the entities have none; %s", advice)
}

// findReferences gives each component its hint, and adds a dangling row for each id that a reference
// has but no entity does.
func (f *File) findReferences() {
	for _, comp := range f.order {
		comp.hint.Skip = f.skippedKey(comp)
		f.refs.Mark(comp.name, &comp.hint)
		if !comp.hasReferences() {
			continue
		}
		for _, value := range comp.values {
			comp.hint.VisitReferences(f.At(value), f.addIfDangling)
		}
	}
}

func (c *component) hasReferences() bool { return c.hint.IsReference() || c.hint.Fields != nil }

func (f *File) addIfDangling(n node) {
	if _, known := f.parseReference(n); known || !n.Is(scalar) {
		return
	}
	r := &row{id: idText(n)}
	isLikeIntegerIDs := f.isInteger(r.id) && f.numericIDs+f.negativeIDs > 0
	isLikeTextIDs := n.Is(jsondoc.String) && f.textIDs > 0
	if isLikeIntegerIDs || isLikeTextIDs {
		f.byID[r.id] = r
		f.dangling = append(f.dangling, r)
	}
}

// parseReference returns the entity that n refers to, or 0 if n is a usual spelling of no entity.
func (f *File) parseReference(n node) (schema.Entity, bool) {
	if !n.Is(scalar) {
		return 0, n.Is(jsondoc.Null)
	}
	id := idText(n)
	if r := f.byID[id]; r != nil {
		return r.Entity, true
	}
	number, isNumber := parseNumericID(id)
	isSentinel := isNumber && (number == 0 || number == math.MaxUint32 || number == math.MaxUint64)
	return 0, isSentinel || id == "" || id == "-1"
}

// fileID returns the id that the file has or will have for e, or "" if it has none.
func (f *File) fileID(tx *journal.Tx, e schema.Entity) string {
	if r := f.rowOf(e); r != nil {
		return r.id
	}
	if e == 0 || f.hasNoIDs() {
		return ""
	}
	return f.newID(tx, e)
}

// encodeReference returns the JSON for a reference to e, spelled like the other values of its place.
func (w *writer) encodeReference(place *infer.Shape, e schema.Entity) (string, error) {
	if e == 0 {
		return cmp.Or(place.NoEntity, "null"), nil
	}
	id := w.fileID(w.tx, e)
	switch {
	case id == "":
		return "", fmt.Errorf("%s has no id in the file, so nothing there can refer to it", w.tx.Label(e))
	case place != nil && place.Kinds&scalar == jsondoc.String:
		return jsondoc.Quote(id), nil
	case place != nil && place.Kinds&scalar == jsondoc.Number && w.isInteger(id):
		return id + w.idFraction, nil
	}
	return w.encodeID(id), nil
}

// warnIfDangling warns once for each component that still refers to a despawned entity.
func (w *writer) warnIfDangling(r *row, values []componentValue) {
	for _, v := range values {
		comp := w.components[v.name]
		if comp == nil || !comp.hasReferences() || w.hasDangling[comp] {
			continue
		}
		if dead := w.despawnedIn(v.value); dead != 0 {
			w.hasDangling[comp] = true
			w.Warn(fmt.Sprintf("%s %s still refers to %s, which was despawned", w.tx.Label(r.Entity), names.Quote(v.name), w.tx.Label(dead)))
		}
	}
}

// despawnedIn returns an entity in v that has died since the file was opened, or 0.
func (w *writer) despawnedIn(v any) schema.Entity {
	var children []any
	switch v := v.(type) {
	case schema.Entity:
		if !w.tx.Alive(v) && !slices.Contains(w.dangling, w.rowOf(v)) {
			return v
		}
	case []any:
		children = v
	case *schema.Object:
		children = v.Values
	}
	for _, child := range children {
		if dead := w.despawnedIn(child); dead != 0 {
			return dead
		}
	}
	return 0
}

// fractionOf returns the ".0" of an id that is written as a float, and otherwise "".
func fractionOf(id node) string {
	if id.Is(jsondoc.Number) && strings.Contains(id.Text(), ".") {
		return ".0"
	}
	return ""
}
