package host

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// Structs describes an ECS whose entities are structs of type T.
//
// Each field of T is a component, named after the field or by the first word of its ecs
// tag. A pointer field is an optional component, which an entity lacks while the pointer is
// nil. Every entity has each of the other fields. A *T, whether it is a field of T or lies
// inside a component, is a reference to an entity.
//
// The tag ecs:"-" leaves a field out. The tag ecs:",shared" makes a field opaque. An untagged
// pointer back to whatever holds the entities, such as the game itself, is opaque too.
type Structs[T any, E ID] struct {
	// Entities returns all the entities. If Alive is set, it may include dead ones.
	Entities func() []*T
	// ID returns an entity's id, which must not change while the entity lives. The field that
	// it reads is not a component.
	ID func(*T) E
	// Alive reports whether an entity still exists. It may be nil, unless despawning one
	// entity can despawn others.
	Alive func(*T) bool
	// Name returns an entity's name, as described for [Names]. It may be nil.
	Name func(*T) string
	// Spawn and Despawn may be nil, and those commands are then refused. A game that queues
	// such changes must either apply them here, or account for the queue in Entities.
	Spawn   func() *T
	Despawn func(*T)
}

// Host calls [New] for this ECS. Fields of type E are treated as described for [Maps.Host].
// Host panics if T is not a struct.
func (s Structs[T, E]) Host(options ...Option) *Host {
	return New(&structWorld[T, E]{game: s, fields: s.fields()}, options...)
}

// structWorld implements [World] and [adapter] for [Structs].
type structWorld[T any, E ID] struct {
	game   Structs[T, E]
	fields []structField
	// backPointersMarked is set once [markBackPointers] has been applied to fields.
	backPointersMarked bool
	index              entityIndex[T]
}

func (w *structWorld[T, E]) traits(c int) traits { return w.fields[c].traits }

func (w *structWorld[T, E]) options() []Option {
	toID := func(e *T) (uint64, bool) {
		if e == nil {
			return 0, false
		}
		return uint64(w.game.ID(e)), true
	}
	typeNames := TypeNames(func(c int) string { return w.fields[c].name })
	options := append(idRefs[E](), Refs(toID, w.index.find), typeNames)
	if w.game.Name != nil {
		options = append(options, Names(func(id uint64) string { return w.game.Name(w.index.find(id)) }))
	}
	return options
}

func (w *structWorld[T, E]) Types() []reflect.Type {
	if !w.backPointersMarked {
		markBackPointers(w.fields, w.game.Entities())
		w.backPointersMarked = true
	}
	types := make([]reflect.Type, len(w.fields))
	for c, f := range w.fields {
		types[c] = f.typ
	}
	return types
}

func (w *structWorld[T, E]) Entities(yield func(uint64) bool) {
	w.index.rebuild(func() {
		for _, e := range w.game.Entities() {
			if e != nil && (w.game.Alive == nil || w.game.Alive(e)) {
				w.index.add(uint64(w.game.ID(e)), e)
			}
		}
	})
	for _, id := range w.index.ids {
		if !yield(id) {
			return
		}
	}
}

func (w *structWorld[T, E]) Alive(id uint64) bool {
	e := w.index.find(id)
	return e != nil && uint64(w.game.ID(e)) == id && (w.game.Alive == nil || w.game.Alive(e))
}

// fieldAddress returns the address of the entity's field c. For an optional component, that is
// the address of the pointer.
func (w *structWorld[T, E]) fieldAddress(id uint64, c int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(w.index.find(id)), w.fields[c].offset)
}

func (w *structWorld[T, E]) Get(id uint64, c int) any {
	f := &w.fields[c]
	p := w.fieldAddress(id, c)
	if f.pointer {
		p = *(*unsafe.Pointer)(p)
		if p == nil {
			return nil
		}
	}
	return reflect.NewAt(f.typ, p).Interface()
}

func (w *structWorld[T, E]) Set(id uint64, c int, ptr any) error {
	if held := w.Get(id, c); held != nil {
		return w.setChecked(id, c, reflect.ValueOf(held).Elem(), reflect.ValueOf(ptr).Elem())
	}
	return w.setPointer(id, c, reflect.ValueOf(ptr))
}

func (w *structWorld[T, E]) Remove(id uint64, c int) error {
	f := &w.fields[c]
	if !f.pointer {
		return fmt.Errorf("%s is a plain field, which every entity has", f.name)
	}
	return w.setPointer(id, c, reflect.Zero(reflect.PointerTo(f.typ)))
}

func (w *structWorld[T, E]) setPointer(id uint64, c int, to reflect.Value) error {
	return w.setChecked(id, c, reflect.NewAt(to.Type(), w.fieldAddress(id, c)).Elem(), to)
}

// setChecked sets target, which is component c or the pointer to it. If that changes the entity's
// id or kills the entity, setChecked restores the old value and returns an error.
func (w *structWorld[T, E]) setChecked(id uint64, c int, target, to reflect.Value) error {
	e := w.index.find(id)
	old := reflect.New(target.Type()).Elem()
	old.Set(target)
	kept := false
	// The restore is deferred because the game's ID and Alive functions may panic.
	defer func() {
		if !kept {
			target.Set(old)
		}
	}()

	target.Set(to)
	if uint64(w.game.ID(e)) != id {
		return fmt.Errorf("%s holds the entity's id", w.fields[c].name)
	}
	kept = w.Alive(id)
	if !kept {
		return errors.New("the entity would die of it, and undo could not bring it back; use despawn")
	}
	return nil
}

func (w *structWorld[T, E]) Spawn() (uint64, error) {
	if w.game.Spawn == nil {
		return 0, errNoSpawn
	}
	e := w.game.Spawn()
	id := uint64(w.game.ID(e))
	w.index.addSpawned(id, e)
	return id, nil
}

func (w *structWorld[T, E]) Despawn(id uint64) error {
	if w.game.Despawn == nil {
		return errNoDespawn
	}
	w.game.Despawn(w.index.find(id))
	return nil
}
