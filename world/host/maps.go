package host

import (
	"errors"
	"iter"
	"reflect"
)

// ID is the type of a game's entity ids.
type ID interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Maps describes an ECS that has a map for each component, keyed by entity id.
type Maps[E ID] struct {
	Entities func() iter.Seq[E]
	Alive    func(E) bool
	// Spawn and Despawn may be nil, and those commands are then refused. Despawn
	// is the game's own: it clears the entity from the maps, at once or later.
	Spawn      func() E
	Despawn    func(E)
	Components []Store[E]
}

// Store is the map of one component, made by [Map].
type Store[E ID] struct {
	name       string
	typ        reflect.Type
	traits     traits
	get        func(E) any
	set        func(E, any)
	setPointer func(E, any) // for a map of pointers
	remove     func(E)
}

// Map describes a map of values or of pointers. With no name, the component takes that of its type.
func Map[M ~map[E]V, E ID, V any](name string, m *M) Store[E] {
	s := Store[E]{name: name, typ: reflect.TypeFor[V](), remove: func(e E) { delete(*m, e) }}
	put := func(e E, v V) {
		if *m == nil {
			*m = M{}
		}
		(*m)[e] = v
	}
	if s.typ.Kind() == reflect.Pointer {
		s.typ, s.traits.pointer = s.typ.Elem(), true
		s.get = func(e E) any { return (*m)[e] }
		s.setPointer = func(e E, ptr any) { put(e, ptr.(V)) }
		s.set = func(e E, ptr any) {
			if held := reflect.ValueOf((*m)[e]); !held.IsNil() {
				held.Elem().Set(reflect.ValueOf(ptr).Elem()) // others may hold the pointer
			} else {
				put(e, ptr.(V))
			}
		}
		return s
	}
	scratch := new(V)
	s.set = func(e E, ptr any) { put(e, *ptr.(*V)) }
	s.get = func(e E) any {
		var ok bool
		if *scratch, ok = (*m)[e]; !ok {
			return nil
		}
		return scratch
	}
	return s
}

// Host is [New] for this ECS. If E is a type of the game's own, fields
// of that type are references, in which 0 and below are nil; [Refs] can say otherwise.
func (m Maps[E]) Host(options ...Option) *Host { return New(&mapWorld[E]{m}, options...) }

type mapWorld[E ID] struct{ game Maps[E] }

var (
	errNoSpawn   = errors.New("the game does not let ecsctl spawn entities")
	errNoDespawn = errors.New("the game does not let ecsctl despawn entities")
)

func (w *mapWorld[E]) traits(c int) traits { return w.game.Components[c].traits }

func (w *mapWorld[E]) options() []Option {
	return append(idRefs[E](), TypeNames(func(c int) string { return w.game.Components[c].name }))
}

// idRefs makes fields of a game's own id type references, where 0 is nil.
func idRefs[E ID]() []Option {
	if reflect.TypeFor[E]().PkgPath() == "" {
		return nil
	}
	return []Option{Refs(func(e E) (uint64, bool) { return uint64(e), e > 0 }, func(id uint64) E { return E(id) })}
}

func (w *mapWorld[E]) Types() []reflect.Type {
	types := make([]reflect.Type, len(w.game.Components))
	for c, s := range w.game.Components {
		types[c] = s.typ
	}
	return types
}

func (w *mapWorld[E]) Entities(yield func(uint64) bool) {
	w.game.Entities()(func(e E) bool { return yield(uint64(e)) })
}

func (w *mapWorld[E]) Alive(id uint64) bool     { return w.game.Alive(E(id)) }
func (w *mapWorld[E]) Get(id uint64, c int) any { return w.game.Components[c].get(E(id)) }

func (w *mapWorld[E]) Set(id uint64, c int, ptr any) error {
	w.game.Components[c].set(E(id), ptr)
	return nil
}

//nolint:unparam // it implements adapter
func (w *mapWorld[E]) setPointer(id uint64, c int, to reflect.Value) error {
	w.game.Components[c].setPointer(E(id), to.Interface())
	return nil
}

func (w *mapWorld[E]) Remove(id uint64, c int) error {
	w.game.Components[c].remove(E(id))
	return nil
}

func (w *mapWorld[E]) Spawn() (uint64, error) {
	if w.game.Spawn == nil {
		return 0, errNoSpawn
	}
	return uint64(w.game.Spawn()), nil
}

func (w *mapWorld[E]) Despawn(id uint64) error {
	if w.game.Despawn == nil {
		return errNoDespawn
	}
	w.game.Despawn(E(id))
	return nil
}
