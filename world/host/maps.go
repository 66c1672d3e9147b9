package host

import (
	"iter"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Maps describes an ECS that has a map for each component, keyed by entity id.
type Maps[E ID] struct {
	// Entities lists the living entities, in any order.
	Entities func() iter.Seq[E]
	// Alive reports whether an entity still exists.
	Alive func(E) bool
	// Name returns an entity's name, as described for [Names]. It may be nil.
	Name func(E) string
	// Spawn makes an entity. If it is nil, commands cannot spawn.
	Spawn func() E
	// Despawn destroys an entity, and must clear it from the maps, either at once or later.
	// If it is nil, commands cannot despawn.
	Despawn func(E)
	// Components has a [Map] for each component.
	Components []Store[E]
}

// Host calls [New] for this ECS. If E is a type that the game defines, fields of that type
// are entity references, in which 0 and below are nil. [Refs] can override that.
func (m Maps[E]) Host(options ...Option) *Host { return New(&mapWorld[E]{m}, options...) }

// Store is the map of one component, made by [Map].
type Store[E ID] struct {
	name   string
	typ    reflect.Type
	traits traits
	get    func(e E) any
	set    func(e E, ptr any)
	// setPointer is nil unless the map holds pointers.
	setPointer func(e E, ptr any)
	remove     func(e E)
	// readPage copies the values of the given rows into a page.
	readPage func(rows pageRows, into *column.Page)
}

// Map describes a map of values or of pointers. If name is "", the component is named after its type.
// Give a name if the type is not the game's own, as in a map[Entity]bool.
func Map[M ~map[E]V, E ID, V any](name string, m *M) Store[E] {
	s := Store[E]{
		name:   name,
		typ:    reflect.TypeFor[V](),
		remove: func(e E) { delete(*m, e) },
	}
	s.readPage = func(rows pageRows, into *column.Page) { readMapPage(*m, rows, into) }
	put := func(e E, v V) {
		if *m == nil {
			*m = M{}
		}
		(*m)[e] = v
	}

	if s.typ.Kind() == reflect.Pointer {
		s.typ = s.typ.Elem()
		s.traits.pointer = true
		s.get = func(e E) any { return (*m)[e] }
		s.setPointer = func(e E, ptr any) { put(e, ptr.(V)) }
		s.set = func(e E, ptr any) {
			if held := reflect.ValueOf((*m)[e]); !held.IsNil() {
				// Write through the pointer, because other code may hold it too.
				held.Elem().Set(reflect.ValueOf(ptr).Elem())
			} else {
				put(e, ptr.(V))
			}
		}
		return s
	}

	// A value in a map has no address, so get returns a pointer to a copy that it reuses.
	scratch := new(V)
	s.get = func(e E) any {
		var ok bool
		*scratch, ok = (*m)[e]
		if !ok {
			return nil
		}
		return scratch
	}
	s.set = func(e E, ptr any) { put(e, *ptr.(*V)) }
	return s
}

// mapWorld implements [World] and [adapter] for [Maps].
type mapWorld[E ID] struct{ game Maps[E] }

func (w *mapWorld[E]) traits(c int) traits { return w.game.Components[c].traits }

func (w *mapWorld[E]) options() []Option {
	typeNames := TypeNames(func(c int) string { return w.game.Components[c].name })
	options := append(idRefs[E](), typeNames)
	if w.game.Name != nil {
		options = append(options, Names(func(id uint64) string { return w.game.Name(E(id)) }))
	}
	return options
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

func (w *mapWorld[E]) Alive(id uint64) bool { return w.game.Alive(E(id)) }

func (w *mapWorld[E]) Get(id uint64, c int) any { return w.game.Components[c].get(E(id)) }

func (w *mapWorld[E]) readPage(c int, rows pageRows, into *column.Page) {
	w.game.Components[c].readPage(rows, into)
}

func (w *mapWorld[E]) Set(id uint64, c int, ptr any) error {
	w.game.Components[c].set(E(id), ptr)
	return nil
}

//nolint:unparam // The adapter interface requires the error.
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
