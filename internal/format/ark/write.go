package ark

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer makes a save hold a world.
type writer struct {
	*File
	*infer.Writer
	tx                  *journal.Tx
	freeHead, freeCount uint64 // the list of free slots
}

// Write edits the document so that it holds the world that tx sees.
func (f *File) Write(tx *journal.Tx, editor *jsondoc.Editor) (warnings []string, _ error) {
	w := &writer{File: f, tx: tx}
	w.Writer = &infer.Writer{Source: f.Source, Editor: editor, EncodeEntity: w.encodeEntity, Validate: w.validate}
	if err := w.checkRepresentable(); err != nil {
		return nil, err
	}
	w.freeHead, _ = f.parseUint32(f.next)
	w.freeCount, _ = f.parseUint32(f.available)
	before := w.freeCount
	for i, e := range f.entities {
		if !tx.Alive(e) {
			editor.Delete(f.alive, &f.alive.Children[i])
			editor.Delete(f.rows, &f.rows.Children[i])
			editor.Replace(&f.slots.Children[uint32(f.ids.ID(e))], w.release(e))
		} else if err := w.updateEntity(e, &f.rows.Children[i]); err != nil {
			return nil, err
		}
	}
	for e := f.ids.Next(); e < tx.Meta.NextID; e++ {
		if err := w.addEntity(e); err != nil {
			return nil, err
		}
	}
	if w.freeCount != before {
		editor.Replace(f.next, strconv.FormatUint(w.freeHead, 10))
		editor.Replace(f.available, strconv.FormatUint(w.freeCount, 10))
	}
	err := f.resources.Write(tx, w.Writer, false)
	return w.Warnings, err
}

// checkRepresentable refuses what Ark would fail on, drop, or load as something else.
func (w *writer) checkRepresentable() error {
	for _, name := range w.tx.AllNames() {
		if w.tx.Alive(w.tx.Named(name)) {
			return fmt.Errorf("Ark has no names for entities, such as @%s", names.Quote(name)) //nolint:staticcheck // Ark is a name
		}
	}
	for _, t := range w.tx.Tables() {
		if !t.Resource && w.types[t.Name] == nil {
			return fmt.Errorf("the game has no type %s, and a save cannot add one", names.Quote(t.Name))
		}
		if !t.Inferred {
			w.Warn(names.Quote(t.Name) + " was defined again; Ark ignores any field that its Go type lacks")
		}
	}
	return nil
}

// validate refuses a value that cannot be of the Go type that wrote the others in its place.
func (w *writer) validate(s *infer.Shape, v any) error {
	if s == nil || s.Type.Kind == schema.KindAny {
		return nil
	}
	kind := jsondoc.Null
	switch v.(type) {
	case nil:
		if s.Type.Nilable() || s.Kinds&jsondoc.Array != 0 {
			return nil
		}
	case bool:
		kind = jsondoc.Bool
	case string:
		kind = jsondoc.String
	case []any, schema.Entity:
		kind = jsondoc.Array
	case *schema.Object:
		kind = jsondoc.Object
	default:
		kind = jsondoc.Number
	}
	if s.Kinds&kind == 0 || (kind == jsondoc.Number && !w.validateNumber(s, v)) {
		return fmt.Errorf("the game has %s there, and could not load %s", s.Type, schema.Brief(v))
	}
	return nil
}

// validateNumber reports whether a number may fit the Go type, and warns if the save leaves that open.
func (w *writer) validateNumber(s *infer.Shape, v any) bool {
	_, misfit := s.Type.Coerce(v)
	f, isFloat := v.(float64)
	switch kind := s.Type.Required().Kind; {
	case kind != schema.KindInt:
		return misfit == nil || kind != schema.KindUint
	case isFloat && f != math.Trunc(f):
		w.Warn("a fraction went where the save had only whole numbers; Ark loads it only if the Go field is a float")
	case misfit != nil:
		w.Warn("a number went beyond int64; Ark loads it only if the Go field has room for it")
	case !s.Negative && schema.Compare(v, int64(0)) < 0:
		w.Warn("a negative number went where the save had none; Ark loads it only if the Go field is signed")
	}
	return true
}

func (w *writer) encodeEntity(e schema.Entity) (string, error) {
	var id uint64
	if e != 0 {
		id = w.ids.ID(e)
	}
	return fmt.Sprintf("[%d,%d]", uint32(id), id>>32), nil
}

// release puts the slot of a dead entity on the free list, and returns what the slot then holds.
func (w *writer) release(e schema.Entity) string {
	id := w.ids.ID(e)
	slot := fmt.Sprintf("[%d,%d]", w.freeHead, uint32(id>>32)+1)
	w.freeHead, w.freeCount = uint64(uint32(id)), w.freeCount+1
	return slot
}

// splitRelation returns the data of a component and, for a relation, its target.
func (w *writer) splitRelation(t *journal.Table, e schema.Entity) (data any, target schema.Entity, err error) {
	data, field := w.tx.Get(t, e, column.Whole), w.types[t.Name].targetField
	o, _ := data.(*schema.Object)
	switch {
	case data == nil:
		return nil, 0, errors.New("a component of an Ark save cannot be nil")
	case field == "":
		return data, 0, nil
	case o == nil || o.Index(field) < 0:
		return nil, 0, fmt.Errorf("a relation needs its field %s", field)
	}
	i := o.Index(field)
	target, ok := o.Values[i].(schema.Entity)
	if !ok && o.Values[i] != nil {
		return nil, 0, errors.New("the target of a relation must be an entity")
	}
	if !w.tx.Alive(target) { // as in Ark, a relation lets go of a target that is removed
		target = 0
	}
	return &schema.Object{Keys: slices.Delete(slices.Clone(o.Keys), i, i+1), Values: slices.Delete(slices.Clone(o.Values), i, i+1)}, target, nil
}

// writeComponents gives a row the components of e. It patches those that the row has, and passes the rest to add.
func (w *writer) writeComponents(e schema.Entity, row *node, add func(key, text string)) error {
	for _, t := range w.tx.Components(e) {
		k := w.types[t.Name]
		data, target, err := w.splitRelation(t, e)
		if err == nil && k.targetField != "" {
			text, _ := w.encodeEntity(target)
			if n := exactMember(row, k.name+targetSuffix); n == nil && (target != 0 || exactMember(row, k.name) == nil) {
				add(k.name+targetSuffix, text)
			} else if old, _ := w.reference(n); old != target {
				w.Editor.Replace(n, text)
			}
		}
		if n := exactMember(row, k.name); err == nil && n != nil {
			err = w.Patch(k.shape, n, data)
		} else if err == nil {
			var text string
			if text, err = w.Encode(k.shape, data); err == nil {
				add(k.name, text)
			}
		}
		if err != nil {
			return infer.WrapError(w.tx, e, k.name, err)
		}
	}
	return nil
}

func (w *writer) updateEntity(e schema.Entity, row *node) error {
	for n := range row.All {
		if t := w.tx.Table(strings.TrimSuffix(n.Key, targetSuffix)); (t == nil || !w.tx.Has(t, e)) && !n.Is(jsondoc.Null) {
			w.Editor.Delete(row, n)
		}
	}
	return w.writeComponents(e, row, func(key, text string) { w.Editor.Append(row, key, text) })
}

// addEntity gives a slot to an entity that was spawned, even if it is dead by now.
func (w *writer) addEntity(e schema.Entity) error {
	switch {
	case w.slots == nil && w.tx.Alive(e):
		return errors.New("it was saved without entities, and has no place for one")
	case w.slots == nil:
		return nil
	case !w.tx.Alive(e):
		w.Editor.Append(w.slots, "", w.release(e))
		return nil
	}
	var members []string
	err := w.writeComponents(e, nil, func(key, text string) { members = append(members, jsondoc.Quote(key)+":"+text) })
	slot, _ := w.encodeEntity(e)
	w.Editor.Append(w.slots, "", slot)
	w.Editor.Append(w.alive, "", strconv.FormatUint(w.ids.ID(e), 10))
	w.Editor.Append(w.rows, "", "{"+strings.Join(members, ",")+"}")
	return err
}
