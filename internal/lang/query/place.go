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

// Place is where a path leads. With no Table and no Variable it is a whole entity.
type Place struct {
	Table    *journal.Table
	Entity   schema.Entity
	Variable string
	Steps    []any
	Type     *schema.Type // nil if any value will do

	readOnly bool
	env      *Env
}

// Absent is the error for a path through a component that an entity lacks, or through a nil or dead reference.
// Most are only skipped, so it is worded late: by [Path.Wrap], while the transaction is open.
type Absent struct{ describe func() string }

func (a Absent) Error() string { return a.describe() }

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
			key = int64(i)
		}
	}
	t := known(at.Type)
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
		key, at.Type, at.readOnly = f.Name, f.Type, at.readOnly || f.ReadOnly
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

// Path spells the place within its entity, or within the world.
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

// InWorld returns the place unless it is in a variable. A variable that holds an entity stands for it.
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

// Parent returns the place one step back, without its type.
func (at Place) Parent() Place {
	at.Steps, at.Type = at.Steps[:len(at.Steps)-1], nil
	return at
}

// top returns the field or variable that holds the place, its type, and the steps from there.
func (at Place) top() (field int, v any, t *schema.Type, steps []any) {
	if at.Table == nil {
		variable, _ := at.env.Scope.Lookup(at.Variable)
		return 0, at.env.Read(variable), nil, at.Steps
	}
	field, t, steps = column.Whole, at.Table.Type, at.Steps
	if t.Kind == schema.KindStruct && len(steps) > 0 {
		field, _ = t.Field(steps[0].(string))
		t, steps = t.Fields[field].Type, steps[1:]
	}
	return field, at.env.Tx.Get(at.Table, at.Entity, field), t, steps
}

// Get returns the value in the place, or nil.
func (at Place) Get() any {
	_, v, _, steps := at.top()
	return descend(v, steps)
}

// Start returns the value that += and the like work on: that of the place or,
// for a key that a map lacks, the zero value. With no type to go by, that is the operand's.
func (at Place) Start(operand any) any {
	v := at.Get()
	if v != nil || len(at.Steps) == 0 {
		return v
	}
	if !at.Nilable() {
		return at.Type.Zero()
	}
	if o, ok := at.Parent().Get().(*schema.Object); ok && known(at.Type) == nil && o.Index(at.Steps[len(at.Steps)-1]) < 0 {
		return map[class]any{aNumber: int64(0), aString: "", aList: []any{}}[classOfValue(operand)]
	}
	return nil
}

// In returns the place's part of a value of its whole component, or nil. A tag is true or false.
func (at Place) In(whole any) any {
	if at.Table.IsTag() {
		return whole != nil
	}
	return descend(whole, at.Steps)
}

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

// Set validates v and stores it in the place, whose entity must have the
// component. A whole variable takes t as its type.
func (at Place) Set(v any, t *schema.Type) error {
	field, top, topType, steps := at.top()
	var err error
	switch {
	case at.readOnly && at.Table != nil:
		err = errors.New("it is read-only")
	case at.Table != nil && at.env.Exists(v) != nil:
		err = at.env.Exists(v)
	case at.Table != nil && at.Type != nil:
		given := v
		v, err = at.Type.Assign(descend(top, steps), given)
		err = Unfit(err, at.Type, given)
	}
	if err == nil {
		top, err = replace(top, topType, steps, v)
	}
	if err == nil {
		err = value.Bound(top)
	}
	switch {
	case err != nil:
		return schema.At(at.String(), err)
	case at.Table != nil:
		at.env.Tx.Set(at.Table, at.Entity, field, top)
	case len(steps) > 0:
		t = nil
		fallthrough
	default:
		return at.env.Assign(at.env.Scope.holder(at.Variable), at.Variable, at.env.NewVar(top, t))
	}
	return nil
}

// replace returns a copy of container, of type t if that is known, with v at the end of the steps.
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
