package scene

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// unknownHash stands in for the hash of a new name.
const unknownHash = "0"

var errUnknownType = errors.New("the scene has no value there, so its Rust type is unknown; to say what it holds, define the component again, as in define Cargo { owner: int? }")

// encode returns the RON of v, which must have been coerced to the shape's type.
func (w *writer) encode(s *shape, v any) (string, error) {
	switch s.form {
	case unknownForm:
		return "", errUnknownType
	case opaqueForm:
		return w.encodeOpaque(v.(schema.Opaque))
	case entityForm:
		e, _ := v.(schema.Entity)
		return strconv.FormatUint(w.ids.bits(e), 10), nil
	case optionForm:
		if v == nil {
			return "None", nil
		}
		text, err := w.encode(s.children[0], v)
		return "Some(" + text + ")", err
	case newtypeForm:
		text, err := w.encode(s.children[0], v)
		return ron.Name(s.name) + "(" + text + ")", err
	case hashedNameForm:
		text, err := encodeText(s, v.(string))
		return "(hash: " + w.hashOf(s, v.(string)) + ", name: " + text + ")", err
	case tupleForm, structForm:
		return w.encodeFields(s, v.(*schema.Object))
	case affineForm:
		return w.encodeItems(s, "()", flatten(v))
	case arrayForm:
		return w.encodeItems(s, "()", v.([]any))
	case listForm:
		return w.encodeItems(s, "[]", v.([]any))
	case enumForm:
		return w.encodeVariant(s, v)
	case mapForm:
		return w.encodeMap(s, v.(*schema.Object))
	}
	return w.encodeScalar(s, v)
}

// encodeOpaque returns the text of a value that was copied from elsewhere in the scene.
func (*writer) encodeOpaque(v schema.Opaque) (string, error) {
	if _, err := ron.Parse([]byte(v.Text)); err != nil {
		return "", errors.New("its type is unknown, so it can only be copied from an entity that has it")
	}
	return v.Text, nil
}

func (w *writer) encodeScalar(s *shape, v any) (string, error) {
	switch v := v.(type) {
	case float64:
		return ron.FormatFloat(v), nil
	case int64, uint64:
		w.checkRange(s, v)
	case string:
		return encodeText(s, v)
	}
	return fmt.Sprint(v), nil
}

func encodeText(s *shape, text string) (string, error) {
	switch {
	case !utf8.ValidString(text):
		return "", errors.New("a Rust string must be UTF-8")
	case s.onlyUUIDs && !infer.UUIDs.Matches(text):
		return "", fmt.Errorf("the scene has only UUIDs there, so the game may not load %s", schema.Brief(text))
	case s.form != charForm:
		return ron.Quote(text, '"'), nil
	case utf8.RuneCountInString(text) != 1:
		return "", fmt.Errorf("want one character, got %s", schema.Brief(text))
	}
	return ron.Quote(text, '\''), nil
}

// hashOf returns the hash that the scene has for a name. Only the game can compute that of a new name.
func (w *writer) hashOf(s *shape, name string) string {
	if w.hashes == nil {
		w.hashes = map[any]string{}
		for _, n := range s.names {
			if hash := w.doc.Compact(n.Field("hash")); hash != unknownHash {
				w.hashes[n.Field("name").Value] = hash
			}
		}
	}
	if hash, ok := w.hashes[name]; ok {
		return hash
	}
	w.warn("this version of Bevy saves a hash beside each name, which ecsctl cannot compute; " +
		"the game loads a new name, but must compare it by as_str, and not as a Name")
	return unknownHash
}

// integerTypes lists Rust's integer types that are narrower than the world's.
var integerTypes = []struct {
	name            string
	lowest, highest int64
}{
	{"u8", 0, math.MaxUint8},
	{"u16", 0, math.MaxUint16},
	{"u32", 0, math.MaxUint32},
	{"u64", 0, math.MaxInt64},
	{"i8", math.MinInt8, math.MaxInt8},
	{"i16", math.MinInt16, math.MaxInt16},
	{"i32", math.MinInt32, math.MaxInt32},
}

// checkRange warns if some integer type holds all that the scene has in a place, but not v.
func (w *writer) checkRange(s *shape, v any) {
	if s.lowest == nil {
		return
	}
	for _, t := range integerTypes {
		holds := func(n any) bool { return schema.Compare(n, t.lowest) >= 0 && schema.Compare(n, t.highest) <= 0 }
		if holds(s.lowest) && holds(s.highest) && !holds(v) {
			w.warn(fmt.Sprintf("%s may have a %s where this edit puts a number outside that range; "+
				"Bevy loads the scene only if the Rust field can hold it", w.subject, t.name))
			return
		}
	}
}

func (w *writer) encodeItems(s *shape, brackets string, items []any) (string, error) {
	texts := make([]string, len(items))
	for i, item := range items {
		text, err := w.encode(s.children[0], item)
		if err != nil {
			return "", schema.At(value.Step(int64(i)), err)
		}
		texts[i] = text
	}
	return ron.Name(s.name) + ron.Enclose(brackets, texts, s.multiline), nil
}

func (w *writer) encodeFields(s *shape, o *schema.Object) (string, error) {
	var texts []string
	for i, v := range o.Values {
		if field := s.children[i]; v == nil && field.omitsNil {
			if !field.hasNone {
				continue
			}
			w.warn(fmt.Sprintf("%s is written with None for %s; where the scene leaves that field out, Bevy uses its default",
				w.subject, names.Quote(s.Fields[i].Name)))
		}
		text, err := w.encodeField(s, i, v)
		if err != nil {
			return "", schema.At(names.Member(s.Fields[i].Name), err)
		}
		texts = append(texts, text)
	}
	if s.name != "" && len(s.Fields) == 0 {
		return ron.Name(s.name), nil // This is right for a unit struct, and for a variant of the same name.
	}
	return ron.Name(s.name) + ron.Enclose("()", texts, s.multiline), nil
}

// encodeField returns one field of a struct with its name, or one item of a tuple.
func (w *writer) encodeField(s *shape, i int, v any) (string, error) {
	text, err := w.encode(s.children[i], v)
	if s.form == structForm {
		text = ron.Name(s.Fields[i].Name) + ": " + text
	}
	return text, err
}

func (w *writer) encodeVariant(s *shape, v any) (string, error) {
	variant, hasData := v.(*schema.Object)
	if !hasData {
		return ron.Name(v.(string)), nil
	}
	name := variant.Keys[0].(string)
	data, err := w.encode(s.children[fieldIndex(s.Type, name)], variant.Values[0])
	return ron.Name(name) + data, schema.At(names.Member(name), err)
}

func (w *writer) encodeMap(s *shape, entries *schema.Object) (string, error) {
	texts := make([]string, len(entries.Keys))
	for i, key := range entries.Keys {
		text, err := w.encodeEntry(s, key, entries.Values[i])
		if err != nil {
			return "", schema.At(value.Step(key), err)
		}
		texts[i] = text
	}
	return ron.Enclose("{}", texts, s.multiline), nil
}

func (w *writer) encodeEntry(s *shape, key, v any) (string, error) {
	keyText, err := w.encode(s.children[0], key)
	if err != nil {
		return "", err
	}
	valueText, err := w.encode(s.children[1], v)
	return keyText + ": " + valueText, err
}
