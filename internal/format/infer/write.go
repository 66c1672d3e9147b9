package infer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Writer puts a world's values into the document that it came from.
type Writer struct {
	Source Source
	Editor *jsondoc.Editor
	// EncodeEntity spells a reference, which is nil only in a place that held references.
	EncodeEntity func(schema.Entity) (string, error)
	// Validate, if set, may refuse a new value for a place with the given shape.
	Validate func(s *Shape, v any) error
	// Warnings has each text that Warn was given, once.
	Warnings []string

	bigInts map[string]bool // the integers in the file that are tooLong
}

// Warn notes something that the game may not load as it was meant.
func (w *Writer) Warn(text string) {
	if !slices.Contains(w.Warnings, text) {
		w.Warnings = append(w.Warnings, text)
	}
}

// Patch makes n, one of the values that s sums up, hold v. It rewrites only the parts that differ.
func (w *Writer) Patch(s *Shape, n *jsondoc.Node, v any) error {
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

func sameScalar(old, v any) bool {
	_, wasFloat := old.(float64)
	if _, isFloat := v.(float64); wasFloat && isFloat {
		return schema.Equal(old, v)
	}
	return schema.Compare(old, v) == 0
}

func (w *Writer) patchList(s *Shape, n *jsondoc.Node, items []any) (err error) {
	elem, first := s.childShape(""), 0 // the first item that differs
	holds := func(i int) bool { return schema.Equal(w.Source.Value(elem, &n.Children[i]), items[i]) }
	for first < min(len(items), len(n.Children)) && holds(first) {
		first++
	}
	old := SourceTexts{}
	for child := range n.All {
		if first < len(items) && child.Is(jsondoc.Array|jsondoc.Object) {
			old.Remember(w.Source, elem, child)
		}
	}
	for i := first; i < len(items); i++ {
		switch text, moved := old.Text(w.Source, items[i]); {
		case i >= len(n.Children) && moved:
			w.Editor.Append(n, "", text)
		case i >= len(n.Children):
			err = w.Append(elem, n, "", items[i])
		case moved && !holds(i):
			w.Editor.Replace(&n.Children[i], text)
		default:
			err = w.Patch(elem, &n.Children[i], items[i])
		}
		if err != nil {
			return schema.At(value.Step(int64(i)), err)
		}
	}
	for i := len(items); i < len(n.Children); i++ {
		w.Editor.Delete(n, &n.Children[i])
	}
	return nil
}

func (w *Writer) patchObject(s *Shape, n *jsondoc.Node, o *schema.Object) error {
	left := make(map[string]*jsondoc.Node, len(n.Children))
	for child := range n.All {
		left[child.Key] = child
	}
	for i, v := range o.Values {
		key, err := keyText(o.Keys[i])
		switch child := left[key]; {
		case err != nil:
		case s.omits(key, v) && !child.Is(jsondoc.Null), v == nil && child == nil && s.is(schema.KindStruct):
			continue
		case child == nil:
			err = w.Append(s.childShape(key), n, key, v)
		default:
			err = w.Patch(s.childShape(key), child, v)
		}
		delete(left, key)
		if err != nil {
			return schema.At(value.Step(key), err)
		}
	}
	for _, child := range left {
		w.Editor.Delete(n, child)
	}
	return nil
}

// omits reports whether the file says v by leaving the field out.
func (s *Shape) omits(key string, v any) bool {
	f := s.childShape(key)
	return v == nil && f != nil && f.sometimesMissing && f.Kinds&jsondoc.Null == 0
}

func keyText(key any) (string, error) {
	text, ok := key.(string)
	if !ok || !utf8.ValidString(text) {
		return "", fmt.Errorf("JSON cannot hold the key %s", schema.Brief(key))
	}
	return text, nil
}

// Append adds v to an array, or to an object under a key.
func (w *Writer) Append(s *Shape, parent *jsondoc.Node, key string, v any) error {
	text, err := w.Encode(s, v)
	if err == nil {
		w.Editor.Append(parent, key, text)
	}
	return err
}

// Encode returns v as compact JSON, for a place with the given shape.
func (w *Writer) Encode(s *Shape, v any) (string, error) {
	if w.Validate != nil {
		if err := w.Validate(s, v); err != nil {
			return "", err
		}
	}
	switch v := v.(type) {
	case nil:
		if s.is(schema.KindEntity) {
			return w.EncodeEntity(0)
		}
		return "null", nil
	case bool, int64, uint64:
		return fmt.Sprint(v), nil
	case float64:
		return w.encodeFloat(v, s != nil && s.writesPointZero)
	case string:
		if !utf8.ValidString(v) {
			return "", errors.New("JSON cannot hold text that is not UTF-8")
		}
		if w.isBigIntInFile(s, v) {
			return v, nil
		}
		return jsondoc.Quote(v), nil
	case schema.Entity:
		return w.EncodeEntity(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			var err error
			if items[i], err = w.Encode(s.childShape(""), item); err != nil {
				return "", schema.At(value.Step(int64(i)), err)
			}
		}
		return "[" + strings.Join(items, ",") + "]", nil
	case *schema.Object:
		return w.encodeObject(s, v)
	}
	return "", fmt.Errorf("JSON cannot hold %s", schema.Brief(v))
}

func (w *Writer) encodeObject(s *Shape, o *schema.Object) (string, error) {
	members := make([]string, len(o.Values))
	for i, v := range o.Values {
		key, err := keyText(o.Keys[i])
		if err != nil {
			return "", err
		}
		if s.omits(key, v) {
			continue
		}
		text, err := w.Encode(s.childShape(key), v)
		if err != nil {
			return "", schema.At(value.Step(key), err)
		}
		members[i] = jsondoc.Quote(key) + ":" + text
	}
	return "{" + strings.Join(slices.DeleteFunc(members, func(m string) bool { return m == "" }), ",") + "}", nil
}

func (w *Writer) encodeFloat(f float64, dotted bool) (string, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		text := strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f))
		if !w.Source.NonFinite {
			return "", fmt.Errorf("JSON cannot hold %s", text)
		}
		return text, nil
	}
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1<<53) {
		return strconv.FormatFloat(f, 'e', -1, 64), nil
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if dotted && f == math.Trunc(f) {
		text += ".0"
	}
	return text, nil
}
