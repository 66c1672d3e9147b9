package infer

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Writer writes a world's values back into the document that the world was loaded from.
type Writer struct {
	Source Source
	Editor *jsondoc.Editor
	// EncodeEntity returns the JSON of an entity reference, for a place whose shape may be nil. It is
	// called with 0 only for a nil in a place whose inferred type is entity.
	EncodeEntity func(*Shape, schema.Entity) (string, error)
	// Loader, if set, makes the writer refuse a value that the game's static types could not hold.
	Loader *Loader
	// Warnings holds the distinct texts that were passed to Warn.
	Warnings []string

	bigInts map[string]bool // the file's integers for which isBigInt holds; built on first use
}

// Warn records that the game may not load some edit as the user meant it.
func (w *Writer) Warn(text string) {
	if !slices.Contains(w.Warnings, text) {
		w.Warnings = append(w.Warnings, text)
	}
}

// Output returns the edited text, with the warnings.
func (w *Writer) Output() (gamesave.Output, error) {
	text, err := w.Editor.Result()
	return gamesave.Output{Text: text, Warnings: w.Warnings}, err
}

// Patch edits n, a value of shape s, to hold v. It rewrites only the parts that differ.
func (w *Writer) Patch(s *Shape, n jsondoc.Node, v any) error {
	switch v := v.(type) {
	case *schema.Object:
		if n.Is(jsondoc.Object) {
			return w.patchObject(s, n, v)
		}
	case []any:
		if n.Is(jsondoc.Array) {
			return w.patchList(s, n, v)
		}
	default:
		if sameScalar(w.Source.Value(s, n), v) {
			return nil
		}
	}
	text, err := w.Encode(s, v)
	if err == nil {
		w.Editor.Replace(n, text)
	}
	return err
}

// sameScalar reports whether v can keep the text of old. An integer and a float that are numerically
// equal count as the same.
func sameScalar(old, v any) bool {
	_, wasFloat := old.(float64)
	if _, isFloat := v.(float64); wasFloat && isFloat {
		return schema.Equal(old, v)
	}
	return schema.Compare(old, v) == 0
}

// patchList edits the array n to hold items. An item that has only shifted keeps its original text.
func (w *Writer) patchList(s *Shape, n jsondoc.Node, items []any) (err error) {
	elem := s.childShape("")
	old := n.Children()
	unchanged := func(i int) bool { return schema.Equal(w.Source.Value(elem, old[i]), items[i]) }
	firstChange := 0
	for firstChange < min(len(items), len(old)) && unchanged(firstChange) {
		firstChange++
	}
	oldTexts := SourceTexts{}
	for child := range n.All {
		if firstChange < len(items) && child.Is(jsondoc.Array|jsondoc.Object) {
			oldTexts.Remember(w.Source, elem, child)
		}
	}

	for i := firstChange; i < len(items); i++ {
		switch text, existed := oldTexts.Text(items[i]); {
		case i >= len(old) && existed:
			w.Editor.Append(n, "", text)
		case i >= len(old):
			err = w.Append(elem, n, "", items[i])
		case existed && !unchanged(i):
			w.Editor.Replace(old[i], text)
		default:
			err = w.Patch(elem, old[i], items[i])
		}
		if err != nil {
			return schema.At(value.Step(int64(i)), err)
		}
	}
	for i := len(items); i < len(old); i++ {
		w.Editor.Delete(n, old[i])
	}
	return nil
}

// patchObject edits the object n to hold o.
func (w *Writer) patchObject(s *Shape, n jsondoc.Node, o *schema.Object) error {
	obsolete := make(map[string]jsondoc.Node, n.Len())
	for child := range n.All {
		if !s.skips(child.Key()) {
			obsolete[child.Key()] = child
		}
	}
	for i, v := range o.Values {
		key, err := keyText(o.Keys[i])
		switch child := obsolete[key]; {
		case err != nil:
		case s.omits(key, v) && !child.Is(jsondoc.Null):
			continue // The member, if there is one, is deleted below.
		case v == nil && !child.Exists() && s.is(schema.KindStruct):
			continue // A missing field already reads as nil.
		case !child.Exists():
			err = w.Append(s.childShape(key), n, key, v)
		default:
			err = w.Patch(s.childShape(key), child, v)
		}
		if err != nil {
			return schema.At(value.Step(key), err)
		}
		delete(obsolete, key)
	}
	for _, child := range obsolete {
		w.Editor.Delete(n, child)
	}
	return nil
}

// Append adds v to an array, or to an object under a key.
func (w *Writer) Append(s *Shape, parent jsondoc.Node, key string, v any) error {
	text, err := w.Encode(s, v)
	if err == nil {
		w.Editor.Append(parent, key, text)
	}
	return err
}
