package interp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// widening maps the name of a component to the wider type that a command needs it to have.
//
// A type that was inferred from data is only a guess, so it grows to fit an edit: writing 0.5 to an
// inferred int makes it a float. The command fails with a type mismatch, and then runs again in a
// transaction that first widens the type.
type widening map[string]*schema.Type

// runWidening runs a command in its own transaction. It retries for as long as the command fails
// with a type mismatch that a wider inferred type would fix, or because an engine has just
// widened a type of its own.
func (r *runner) runWidening(st *statement) error {
	var wider widening
	resultCount := len(r.results)
	resultBytes := r.resultBytes
	discardOutput := func() {
		r.results = r.results[:resultCount]
		r.resultBytes = resultBytes
	}
	schemaChanges := 0
	for {
		err := r.runAlone(st, wider)
		if errors.Is(err, core.ErrSchemaChanged) && schemaChanges < core.MaxSchemaChanges {
			schemaChanges++
			discardOutput()
			continue
		}
		mismatch, ok := errors.AsType[*query.TypeMismatchError](err)
		if !ok || st.effect == effectControl || r.readOnly() {
			return err
		}

		if wider == nil {
			wider = widening{}
		}
		canWiden := false
		viewErr := r.view(func() error {
			canWiden = wider.add(r.tx(), mismatch)
			return nil
		})
		if viewErr != nil || !canWiden {
			return err
		}
		discardOutput()
	}
}

// add looks for the inferred type in which the mismatch occurred, and records a wider one that fits
// the value. It reports whether it could.
func (w widening) add(tx *journal.Tx, mismatch *query.TypeMismatchError) bool {
	for _, t := range tx.Tables() {
		if !t.Inferred {
			continue
		}
		current := cmp.Or(w[t.Name], t.Type)
		if _, isBool := mismatch.Value.(bool); isBool && t.MayBeBool && current == mismatch.Type {
			w[t.Name] = &schema.Type{Kind: schema.KindBool}
			return true
		}
		wider := replaceType(current, mismatch.Type, widenToFit(mismatch.Type, mismatch.Value))
		if wider != current && canWidenComponent(current, wider) {
			w[t.Name] = wider
			return true
		}
	}
	return false
}

// canWidenComponent reports whether a whole component may change from one type to another. It cannot
// become optional, and a struct must stay a struct.
func canWidenComponent(from, to *schema.Type) bool {
	if from.Kind == schema.KindStruct {
		return to.Kind == schema.KindStruct
	}
	return to.Kind != schema.KindOptional
}

// replaceType returns t with the type from, which is matched by identity, replaced at any depth. It
// returns t itself if nothing changes.
func replaceType(t, from, to *schema.Type) *schema.Type {
	if t == from {
		return to
	}
	return mapChildTypes(t, func(child *schema.Type, _ string) *schema.Type {
		return replaceType(child, from, to)
	})
}

// mapChildTypes returns t with its element type and the type of each field replaced by the result of
// fn. It returns t itself if nothing changes.
func mapChildTypes(t *schema.Type, fn func(child *schema.Type, fieldName string) *schema.Type) *schema.Type {
	out := *t
	changed := false
	if t.Elem != nil {
		out.Elem = fn(t.Elem, "")
		changed = out.Elem != t.Elem
	}
	out.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		if f.Type == nil {
			continue // This value of an enum carries no data.
		}
		out.Fields[i].Type = fn(f.Type, f.Name)
		changed = changed || out.Fields[i].Type != f.Type
	}
	switch {
	case !changed:
		return t
	case t.Kind == schema.KindOptional && out.Elem.Nilable(): // the element now holds nil by itself
		return out.Elem
	}
	return &out
}

// widenToFit returns the narrowest type that holds v and every value of t. It never adds a field to
// a struct, or a value to an enum, because an unknown name is probably a typo.
func widenToFit(t *schema.Type, v any) *schema.Type {
	if _, err := t.Coerce(v); err == nil || t.Kind == schema.KindEnum {
		return t
	}
	if t.Kind == schema.KindOptional {
		return widenElem(t, []any{v})
	}
	switch v := v.(type) {
	case nil:
		return &schema.Type{Kind: schema.KindOptional, Elem: t}
	case float64:
		if t.Kind == schema.KindInt {
			return &schema.Type{Kind: schema.KindFloat, Bits: 64}
		}
	case []any:
		if t.Kind == schema.KindList {
			return widenElem(t, v)
		}
	case *schema.Object:
		if t.Kind == schema.KindMap {
			return widenElem(t, v.Values)
		}
		if t.Kind == schema.KindStruct {
			return widenFields(t, v)
		}
	}
	return &schema.Type{Kind: schema.KindAny}
}

// widenElem widens the element type of a list, map or optional to fit all the items.
func widenElem(t *schema.Type, items []any) *schema.Type {
	return mapChildTypes(t, func(elem *schema.Type, _ string) *schema.Type {
		for _, item := range items {
			elem = widenToFit(elem, item)
		}
		return elem
	})
}

// widenFields widens each field of a struct to fit the value that v has for it.
func widenFields(t *schema.Type, v *schema.Object) *schema.Type {
	return mapChildTypes(t, func(fieldType *schema.Type, fieldName string) *schema.Type {
		for i, key := range v.Keys {
			if name, ok := key.(string); ok && strings.EqualFold(name, fieldName) {
				fieldType = widenToFit(fieldType, v.Values[i])
			}
		}
		return fieldType
	})
}

// apply gives the components their wider types, and returns a note for each field that changed.
func (w widening) apply(tx *journal.Tx) ([]message.Note, error) {
	var notes []message.Note
	for _, name := range slices.Sorted(maps.Keys(w)) {
		t := tx.Table(name)
		def := *t.Component
		def.Type = w[name]
		if t.MayBeBool {
			def.Default = true
		}
		layout := column.NewLayout(&def)
		layout.Inferred = true
		notes = appendWideningNotes(notes, value.Root(name), t.Type, def.Type)

		wider := schema.Field{Type: def.Type}
		convert := func(_ schema.Entity, old any) (any, error) {
			if t.MayBeBool {
				return true, nil
			}
			return wider.Migrate(t.Type, old)
		}
		if err := tx.Replace(t, layout, nil, convert); err != nil {
			return nil, fmt.Errorf("the inferred type cannot widen without loss: %w", schema.At(names.Quote(name), err))
		}
	}
	return notes, nil
}

// appendWideningNotes appends a note for each field in which two types differ. The note is a warning
// if the field now holds any value, because the value that caused that may be a mistake.
func appendWideningNotes(notes []message.Note, path string, from, to *schema.Type) []message.Note {
	oldType := from.Required()
	newType := to.Required()
	if from.Kind == to.Kind && oldType.Kind == schema.KindStruct && newType.Kind == schema.KindStruct {
		for i, f := range oldType.Fields {
			notes = appendWideningNotes(notes, path+names.Member(f.Name), f.Type, newType.Fields[i].Type)
		}
		return notes
	}
	if from == to {
		return notes
	}
	return append(notes, message.Note{
		Text:    fmt.Sprintf("widened %s from %s to %s", path, from, to),
		Warning: innermostElem(to).Kind == schema.KindAny,
	})
}

func innermostElem(t *schema.Type) *schema.Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// checkStaysInteger returns a type mismatch if an assignment in a system may write a fraction to an
// integer. The mismatch widens an inferred type when the system is defined, which is the last chance:
// the schema cannot change while a system runs.
func checkStaysInteger(a *query.Assignment) error {
	hasKind := func(t *schema.Type, kind schema.Kind) bool { return t != nil && t.Required().Kind == kind }
	mayBeFraction := a.Operator == "/" || hasKind(a.Value.Type, schema.KindFloat)
	if !mayBeFraction || !hasKind(a.Path.Type, schema.KindInt) {
		return nil
	}
	const someFraction = 0.5
	return a.Value.Wrap(query.WrapTypeMismatch(fmt.Errorf("%s holds whole numbers", a.Path.Text()), a.Path.Type, someFraction))
}
