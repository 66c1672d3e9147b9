package scene

import (
	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// holds reports whether n, a value of shape s, already stands for v.
func (w *writer) holds(s *shape, n *ron.Node, v any) bool { return schema.Equal(w.decode(s, n), v) }

// patch edits n, a value of shape s, to hold v. It rewrites only the parts that differ.
func (w *writer) patch(s *shape, n *ron.Node, v any) error {
	if w.holds(s, n, v) {
		return nil
	}
	switch s.form {
	case optionForm:
		if v != nil && !isNone(n) {
			return w.patch(s.children[0], withoutSome(n), v)
		}
	case newtypeForm:
		return w.patch(s.children[0], n.Children[0], v)
	case hashedNameForm:
		text, err := encodeText(s, v.(string))
		w.editor.Replace(n.Field("hash"), w.hashOf(s, v.(string)))
		w.editor.Replace(n.Field("name"), text)
		return err
	case tupleForm, structForm:
		if n.Kind != ron.Identifier {
			return w.patchFields(s, n, v.(*schema.Object))
		}
	case affineForm:
		return w.patchItems(s.children[0], n, flatten(v))
	case arrayForm, listForm:
		if len(n.Children) > 0 {
			return w.patchItems(s.children[0], n, v.([]any))
		}
	case enumForm:
		if variant, ok := v.(*schema.Object); ok && variant.Keys[0] == n.Name {
			data := s.children[fieldIndex(s.Type, n.Name)]
			return schema.At(names.Member(n.Name), w.patch(data, n, variant.Values[0]))
		}
	case mapForm:
		return w.patchMap(s, n, v.(*schema.Object))
	}
	text, err := w.encode(s, v)
	w.editor.Replace(n, text)
	return err
}

func (w *writer) patchFields(s *shape, n *ron.Node, o *schema.Object) error {
	for i, v := range o.Values {
		if err := w.patchField(s, n, i, v); err != nil {
			return schema.At(names.Member(s.Fields[i].Name), err)
		}
	}
	return nil
}

func (w *writer) patchField(s *shape, parent *ron.Node, i int, v any) error {
	field := s.children[i]
	n := s.fieldNode(parent, i)
	switch {
	case n == nil && v == nil:
		// A missing field already reads as nil.
	case n == nil:
		text, err := w.encodeField(s, i, v)
		w.editor.Append(parent, text)
		return err
	case v == nil && field.omitsNil && !field.Nilable():
		w.editor.Delete(n)
	default:
		return w.patch(field, n, v)
	}
	return nil
}

// patchItems edits a list or a tuple to hold items. If a list has become shorter, the items that are
// still at its end keep their text.
func (w *writer) patchItems(item *shape, n *ron.Node, items []any) error {
	old := n.Children
	for len(items) > 0 && len(old) > len(items) && w.holds(item, old[len(old)-1], items[len(items)-1]) {
		old = old[:len(old)-1]
		items = items[:len(items)-1]
	}
	for i, v := range items {
		var err error
		if i < len(old) {
			err = w.patch(item, old[i], v)
		} else {
			var text string
			text, err = w.encode(item, v)
			w.editor.Append(n, text)
		}
		if err != nil {
			return schema.At(value.Step(int64(i)), err)
		}
	}
	for _, surplus := range old[min(len(items), len(old)):] {
		w.editor.Delete(surplus)
	}
	return nil
}

func (w *writer) patchMap(s *shape, n *ron.Node, entries *schema.Object) error {
	obsolete := map[string]*ron.Node{}
	for _, entry := range n.Children {
		obsolete[schema.Format(w.decode(s.children[0], entry.Key))] = entry
	}
	for i, key := range entries.Keys {
		var err error
		if entry := obsolete[schema.Format(key)]; entry != nil {
			err = w.patch(s.children[1], entry, entries.Values[i])
		} else {
			var text string
			text, err = w.encodeEntry(s, key, entries.Values[i])
			w.editor.Append(n, text)
		}
		if err != nil {
			return schema.At(value.Step(key), err)
		}
		delete(obsolete, schema.Format(key))
	}
	for _, entry := range obsolete {
		w.editor.Delete(entry)
	}
	return nil
}
