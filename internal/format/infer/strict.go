package infer

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// Loader describes a program that decodes a save into static types, and so rejects a value of the
// wrong kind. The save does not name those types, so new values are checked against the values that
// the game wrote in the same place.
type Loader struct {
	// Name and Field are for messages, as in "Ark" and "Go field".
	Name, Field string
	// TextForms lists the kinds of string that the loader parses into another type.
	TextForms []TextForm
	// HasEnums is set if a string may be the constant of an enum.
	HasEnums bool
	// Respell, if set, rewrites the JSON of a float or a string for a loader that parses only part of
	// JSON. It returns an error if the loader has no spelling for the value.
	Respell func(text string) (string, error)
}

// TextForm is a kind of string that stands for a value of another type.
type TextForm struct {
	// Name says what the strings are, as in "times".
	Name string
	// Matches reports whether text has the form.
	Matches func(text string) bool
}

var (
	// Times is the form of Go's time.Time.
	Times = TextForm{"times", func(text string) bool {
		_, err := time.Parse(time.RFC3339, text)
		return err == nil
	}}
	// UUIDs is the form of a universally unique identifier.
	UUIDs = TextForm{"UUIDs", regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`).MatchString}
)

// validate returns an error if the loader could not load v in a place of the shape s.
func (w *Writer) validate(s *Shape, v any) error {
	if w.Loader == nil || s == nil || s.Type.Kind == schema.KindAny {
		return nil
	}
	var fits bool
	switch v := v.(type) {
	case nil:
		fits = s.Type.Nilable() || s.Kinds&jsondoc.Array != 0 // Go writes a nil slice as null.
	case bool:
		fits = s.Kinds&jsondoc.Bool != 0
	case string:
		if s.is(schema.KindString) {
			return w.validateText(s, v)
		}
		fits = false
	case schema.Entity:
		fits = s.is(schema.KindEntity) || s.Kinds&w.referenceKind(v) != 0
	case []any:
		fits = s.Kinds&jsondoc.Array != 0
	case *schema.Object:
		fits = s.Kinds&jsondoc.Object != 0
	default:
		fits = s.Kinds&jsondoc.Number != 0 && w.validateNumber(s, v)
	}
	if !fits {
		return fmt.Errorf("the game has %s there, and could not load %s", s.Type, schema.Brief(v))
	}
	return nil
}

// referenceKind returns the JSON kind of a reference to e: an array or a string.
func (w *Writer) referenceKind(e schema.Entity) jsondoc.Kind {
	if text, err := w.EncodeEntity(nil, e); err == nil && text[0] == '[' {
		return jsondoc.Array
	}
	return jsondoc.String
}

// validateText refuses text that lacks the form of all the sampled strings of s. It warns of other text
// that is unlike any sample, if it is empty or if the strings may be constants of an enum.
func (w *Writer) validateText(s *Shape, text string) error {
	if s.exact {
		return nil
	}
	var samples []string
	for n := range w.Source.nodes(s.samples) {
		if n.Is(jsondoc.String) {
			samples = append(samples, n.Text())
		}
	}
	for _, form := range w.Loader.TextForms {
		lacksForm := func(sample string) bool { return !form.Matches(sample) }
		if !form.Matches(text) && !slices.ContainsFunc(samples, lacksForm) {
			return fmt.Errorf("the save has only %s there, so the game may not load %q; give a value like %q", form.Name, text, samples[0])
		}
	}
	switch {
	case slices.Contains(samples, text):
	case text == "":
		w.warnUnless("an empty string went where the save had none", "is a string")
	case w.Loader.HasEnums:
		w.warnUnless("a new string went where the save may have an enum", "is a string, or has that constant")
	}
	return nil
}

// validateNumber reports whether the number v may fit the game's type. It warns if the values in
// the save are not enough to be sure.
func (w *Writer) validateNumber(s *Shape, v any) bool {
	_, coerceErr := s.Type.Coerce(v)
	f, isFloat := v.(float64)
	switch kind := s.Type.Required().Kind; {
	case s.exact || kind == schema.KindUint:
		return coerceErr == nil
	case kind != schema.KindInt:
	case isFloat && f != math.Trunc(f):
		w.warnUnless("a fraction went where the save had only whole numbers", "is a float")
	case coerceErr != nil:
		w.warnUnless("a number went beyond int64", "has room for it")
	case !s.negative && schema.Compare(v, int64(0)) < 0:
		w.warnUnless("a negative number went where the save had none", "is signed")
	}
	return true
}

// warnUnless warns that an edit loads only if the game's field meets a condition.
func (w *Writer) warnUnless(edit, condition string) {
	w.Warn(fmt.Sprintf("%s; %s loads it only if the %s %s", edit, w.Loader.Name, w.Loader.Field, condition))
}

// respell returns the JSON of a scalar in the loader's spelling.
func (w *Writer) respell(text string) (string, error) {
	if w.Loader == nil || w.Loader.Respell == nil {
		return text, nil
	}
	return w.Loader.Respell(text)
}
