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
	// Entity spells a reference, which is nil only in a place that held references.
	Entity func(schema.Entity) (string, error)
	// Vet, if set, may refuse a new value for a place with the given shape.
	Vet func(s *Shape, v any) error
	// Warnings has each text that Warn was given, once.
	Warnings []string

	long map[string]bool // the integers in the file that are tooLong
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
		if same(w.Source.Value(s, n), v) {
			return nil
		}
	}
	text, err := w.Encode(s, v)
	if err == nil {
		w.Editor.Replace(n, text)
	}
	return err
}

func same(old, v any) bool {
	_, wasFloat := old.(float64)
	if _, isFloat := v.(float64); wasFloat && isFloat {
		return schema.Equal(old, v)
	}
	return schema.Compare(old, v) == 0
}

func (w *Writer) patchList(s *Shape, n *jsondoc.Node, items []any) (err error) {
	elem, first := s.part(""), 0 // the first item that differs
	holds := func(i int) bool { return schema.Equal(w.Source.Value(elem, &n.Kids[i]), items[i]) }
	for first < min(len(items), len(n.Kids)) && holds(first) {
		first++
	}
	old := Spellings{}
	for kid := range n.All {
		if first < len(items) && kid.Is(jsondoc.Array|jsondoc.Object) {
			old.Remember(w.Source, elem, kid)
		}
	}
	for i := first; i < len(items); i++ {
		switch text, moved := old.Text(w.Source, items[i]); {
		case i >= len(n.Kids) && moved:
			w.Editor.Append(n, "", text)
		case i >= len(n.Kids):
			err = w.Append(elem, n, "", items[i])
		case moved && !holds(i):
			w.Editor.Replace(&n.Kids[i], text)
		default:
			err = w.Patch(elem, &n.Kids[i], items[i])
		}
		if err != nil {
			return schema.At(value.Step(int64(i)), err)
		}
	}
	for i := len(items); i < len(n.Kids); i++ {
		w.Editor.Delete(n, &n.Kids[i])
	}
	return nil
}

func (w *Writer) patchObject(s *Shape, n *jsondoc.Node, o *schema.Object) error {
	left := make(map[string]*jsondoc.Node, len(n.Kids))
	for kid := range n.All {
		left[kid.Key] = kid
	}
	for i, v := range o.Values {
		key, err := keyText(o.Keys[i])
		switch kid := left[key]; {
		case err != nil:
		case s.omits(key, v) && !kid.Is(jsondoc.Null), v == nil && kid == nil && s.is(schema.KindStruct):
			continue
		case kid == nil:
			err = w.Append(s.part(key), n, key, v)
		default:
			err = w.Patch(s.part(key), kid, v)
		}
		delete(left, key)
		if err != nil {
			return schema.At(value.Step(key), err)
		}
	}
	for _, kid := range left {
		w.Editor.Delete(n, kid)
	}
	return nil
}

// omits reports whether the file says v by leaving the field out.
func (s *Shape) omits(key string, v any) bool {
	f := s.part(key)
	return v == nil && f != nil && f.missing && f.Kinds&jsondoc.Null == 0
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
	if w.Vet != nil {
		if err := w.Vet(s, v); err != nil {
			return "", err
		}
	}
	switch v := v.(type) {
	case nil:
		if s.is(schema.KindEntity) {
			return w.Entity(0)
		}
		return "null", nil
	case bool, int64, uint64:
		return fmt.Sprint(v), nil
	case float64:
		return w.float(v, s != nil && s.dotted)
	case string:
		if !utf8.ValidString(v) {
			return "", errors.New("JSON cannot hold text that is not UTF-8")
		}
		if w.wasNumber(s, v) {
			return v, nil
		}
		return jsondoc.Quote(v), nil
	case schema.Entity:
		return w.Entity(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			var err error
			if items[i], err = w.Encode(s.part(""), item); err != nil {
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
		text, err := w.Encode(s.part(key), v)
		if err != nil {
			return "", schema.At(value.Step(key), err)
		}
		members[i] = jsondoc.Quote(key) + ":" + text
	}
	return "{" + strings.Join(slices.DeleteFunc(members, func(m string) bool { return m == "" }), ",") + "}", nil
}

func (w *Writer) float(f float64, dotted bool) (string, error) {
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
