package query

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Place is the location that a [Path] resolves to. With no Table and no Variable, it is a whole
// entity.
type Place struct {
	Table    *journal.Table // the component or resource, if the place is in one
	Entity   schema.Entity  // 0 for a resource or a variable
	Variable string         // the variable, if the place is in one
	Steps    []any          // the field names, indexes and keys that lead from there to the place
	Type     *schema.Type   // nil if any value is allowed

	readOnly bool // the place is in a read-only field
	env      *Env
}

// Absent is the error for a path through a component that an entity lacks, or through a nil or dead
// reference. Most such errors only make a command skip the entity, so the message is built lazily.
// It must be built while the transaction is open, which [Path.Wrap] does.
type Absent struct{ describe func() string }

func (a Absent) Error() string { return a.describe() }

// step returns the place that key selects within at. If at holds an entity, that is the entity's
// component.
func (at Place) step(key any) (Place, error) {
	var v any = at.Entity
	class := classOf(at.Type)
	if at.Table != nil || at.Variable != "" {
		v = nil
		if class == anEntity || class == unknown || class == aList {
			v = at.Get()
		}
		if v == nil && class == anEntity {
			return at, Absent{func() string { return at.String() + " is nil" }}
		}
	}
	if key == nil {
		return at, Absent{func() string { return "the index into " + at.String() + " is nil" }}
	}

	if e, ok := v.(schema.Entity); ok {
		name, err := as[string](key, "the name of a component")
		if err != nil {
			return at, err
		}
		t, err := at.env.Component(name)
		if err != nil {
			return at, err
		}
		return Place{Table: t, Entity: e, Type: t.Type, env: at.env}, nil
	}
	if items, ok := v.([]any); ok {
		i, inRange, err := index(key, len(items))
		if err != nil {
			return at, err
		}
		if inRange {
			key = int64(i) // a negative index becomes a plain one
		}
	}
	return at.stepInside(key)
}

// stepInside returns the place of a field, item or map entry within the place's value.
func (at Place) stepInside(key any) (Place, error) {
	t := knownType(at.Type)
	if at.Type != nil && at.Type.Required().Kind == schema.KindEnum {
		t = at.Type.Required()
	}
	switch {
	case t == nil:
		at.Type = nil
	case t.Kind == schema.KindStruct || t.Kind == schema.KindEnum:
		name, _ := key.(string)
		i, err := t.Field(name)
		if err != nil {
			return at, err
		}
		f := t.Fields[i]
		key = f.Name
		at.Type = f.Type
		at.readOnly = at.readOnly || f.ReadOnly
	case t.Kind == schema.KindMap:
		var err error
		if key, err = t.Key.Coerce(key); err != nil {
			return at, fmt.Errorf("bad key: %w", err)
		}
		fallthrough
	default:
		at.Type = t.Elem
	}
	at.Steps = append(slices.Clip(at.Steps), key)
	return at, nil
}

// Path returns the place as a user would write it, without its entity.
func (at Place) Path() string {
	text := at.Variable
	if at.Table != nil {
		text = value.Root(at.Table.Name)
	}
	for _, key := range at.Steps {
		text += value.Step(key)
	}
	return text
}

func (at Place) String() string {
	switch {
	case at.Entity == 0:
		return at.Path()
	case at.Table == nil:
		return at.env.Tx.Label(at.Entity)
	}
	return at.env.Tx.Label(at.Entity) + " " + at.Path()
}

// InWorld returns the place, and reports whether it is in the world. A variable that holds an
// entity stands for that entity, and any other variable is not in the world.
func (at Place) InWorld() (Place, bool) {
	if at.Variable == "" {
		return at, true
	}
	e, ok := at.Get().(schema.Entity)
	return Place{Entity: e, env: at.env}, ok
}

// Present returns an [Absent] if the place's entity is dead or lacks the component,
// or if the place is inside something that is nil.
func (at Place) Present() error {
	tx := at.env.Tx
	if at.Table != nil && !tx.Has(at.Table, at.Entity) {
		return Absent{func() string {
			if err := at.env.Exists(at.Entity); err != nil {
				return err.Error()
			} else if !tx.Alive(at.Entity) {
				return tx.Label(at.Entity) + " is dead"
			}
			return tx.Label(at.Entity) + " has no " + names.Quote(at.Table.Name) + "; add it first"
		}}
	}
	if len(at.Steps) > 1 {
		if parent := at.Parent(); parent.Get() == nil {
			return Absent{func() string { return parent.String() + " is nil" }}
		}
	}
	return nil
}

// Parent returns the place that contains at. Its Type is not set.
func (at Place) Parent() Place {
	at.Steps = at.Steps[:len(at.Steps)-1]
	at.Type = nil
	return at
}

// rootValue returns the unit of storage that holds the place: a field of a component, a whole
// component or a variable. The results are its field index, its value, its type, and the steps from
// it to the place.
func (at Place) rootValue() (field int, v any, t *schema.Type, steps []any) {
	if at.Table == nil {
		variable, _ := at.env.Scope.Lookup(at.Variable)
		return 0, at.env.Read(variable), nil, at.Steps
	}
	field = column.Whole
	t = at.Table.Type
	steps = at.Steps
	if t.Kind == schema.KindStruct && len(steps) > 0 {
		field, _ = t.Field(steps[0].(string))
		t = t.Fields[field].Type
		steps = steps[1:]
	}
	return field, at.env.Tx.Get(at.Table, at.Entity, field), t, steps
}

// Get returns the value in the place, or nil.
func (at Place) Get() any {
	_, v, _, steps := at.rootValue()
	return descend(v, steps)
}

// Start returns the value that += and similar operators start from. That is the value in the place
// or, for a key that a map lacks, a zero value. If the map has no element type, the zero is of the
// operand's class.
func (at Place) Start(operand any) any {
	v := at.Get()
	if v != nil || len(at.Steps) == 0 {
		return v
	}
	if !at.Nilable() {
		return at.Type.Zero()
	}

	parent, isObject := at.Parent().Get().(*schema.Object)
	key := at.Steps[len(at.Steps)-1]
	if !isObject || knownType(at.Type) != nil || parent.Index(key) >= 0 {
		return nil
	}
	switch classOfValue(operand) {
	case aNumber:
		return int64(0)
	case aString:
		return ""
	case aList:
		return []any{}
	}
	return nil
}

// In returns the place's part of whole, which is a value of its component, or nil if there is no
// such part. For a tag it returns true or false.
func (at Place) In(whole any) any {
	if at.Table.IsTag() {
		return whole != nil
	}
	return descend(whole, at.Steps)
}

// descend follows the steps into v. It returns nil if one of them leads nowhere.
func descend(v any, steps []any) any {
	for _, key := range steps {
		switch container := v.(type) {
		case *schema.Object:
			v = container.Get(key)
		case []any:
			v = nil
			if classOfValue(key) == aNumber {
				if i, inRange, _ := index(key, len(container)); inRange {
					v = container[i]
				}
			}
		default:
			return nil
		}
	}
	return v
}

// Nilable reports whether the place can hold nil.
func (at Place) Nilable() bool { return at.Table == nil || at.Type == nil || at.Type.Nilable() }

// Set validates v and stores it in the place, whose entity must have the component. If the place is
// a whole variable, t becomes its type.
func (at Place) Set(v any, t *schema.Type) error {
	field, root, rootType, steps := at.rootValue()
	var err error
	if at.Table != nil {
		v, err = at.validate(v, descend(root, steps))
	}
	if err == nil {
		root, err = replace(root, rootType, steps, v)
	}
	if err == nil {
		err = value.CheckLimits(root)
	}
	if err != nil {
		return schema.At(at.String(), err)
	}

	env := at.env
	if at.Table != nil {
		env.Tx.Set(at.Table, at.Entity, field, root)
		return nil
	}
	if len(steps) > 0 {
		t = nil // t is the type of one part, and not of the variable
	}
	return env.Assign(env.Scope.declaring(at.Variable), at.Variable, env.NewVar(root, t))
}

// validate checks that v can replace old in a place in the world, and converts v to the place's
// type.
func (at Place) validate(v, old any) (any, error) {
	if at.readOnly {
		return nil, errors.New("it is read-only")
	}
	if err := at.env.Exists(v); err != nil {
		return nil, err
	}
	if at.Type == nil {
		return v, nil
	}
	converted, err := at.Type.Assign(old, v)
	return converted, WrapTypeMismatch(err, at.Type, v)
}

// replace returns a copy of container with v at the end of the steps. The container's type t may be
// nil.
func replace(container any, t *schema.Type, steps []any, v any) (any, error) {
	if len(steps) == 0 {
		return v, nil
	}
	key := steps[0]
	var inner *schema.Type
	if t != nil {
		t = t.Required()
		inner = t.Elem
		if t.Fields != nil {
			i, _ := t.Field(key.(string))
			inner = t.Fields[i].Type
		}
	}
	v, err := replace(descend(container, steps[:1]), inner, steps[1:], v)
	if err != nil {
		return nil, err
	}

	switch container := container.(type) {
	case *schema.Object:
		if t != nil && t.Kind == schema.KindMap {
			return container.With(key, v).Sorted(), nil
		}
		// An enum's payload can be set only for the variant that it holds.
		if t == nil || t.Kind != schema.KindEnum || container.Index(key) >= 0 {
			return container.With(key, v), nil
		}
	case []any:
		i, inRange, err := index(key, len(container))
		if !inRange {
			return nil, errors.Join(err, fmt.Errorf("the list has %s", names.Count(len(container), "item")))
		}
		items := slices.Clone(container)
		items[i] = v
		return items, nil
	}
	return nil, fmt.Errorf("%s has no %s to set", schema.Brief(container), schema.Brief(key))
}
