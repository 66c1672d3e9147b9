package host

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// Structs describes an ECS whose entities are structs of type T.
//
// Each field of T is a component, named after the field or by the first word of
// its ecs tag. A pointer is one that an entity may lack; any other field is one
// that it always has. A *T, there or inside a component, is a reference to an
// entity. Leave a field out with the tag ecs:"-". One tagged ecs:",shared" is opaque,
// as is an untagged pointer back to what holds the entities.
type Structs[T any, E ID] struct {
	// Entities returns them all. With Alive, it may include the dead. A game
	// in which one despawn brings about others needs Alive.
	Entities func() []*T
	// ID must not change while the entity lives. The field that it reads is not a component.
	ID    func(*T) E
	Alive func(*T) bool
	// Name, if set, is as for [Names].
	Name func(*T) string
	// Spawn and Despawn may be nil, and those commands are then refused. A game
	// that queues changes must apply them here, or list what is queued in Entities.
	Spawn   func() *T
	Despawn func(*T)
}

// Host is [New] for this ECS. Fields of type E are as for [Maps.Host]. It panics if T is not a struct.
func (s Structs[T, E]) Host(options ...Option) *Host {
	return New(&structWorld[T, E]{game: s, fields: s.fields()}, options...)
}

type structWorld[T any, E ID] struct {
	game       Structs[T, E]
	fields     []structField
	classified bool // links have been told from components

	// The entities as last listed. Ids in rising order are searched; others need the index.
	ids       []uint64
	structs   []*T
	ascending bool
	index     map[uint64]int
	misses    int
	next      int // where the next lookup is likely to be
}

func (w *structWorld[T, E]) traits(c int) traits { return w.fields[c].traits }

func (w *structWorld[T, E]) options() []Option {
	pointers := Refs(func(e *T) (uint64, bool) {
		if e == nil {
			return 0, false
		}
		return uint64(w.game.ID(e)), true
	}, w.find)
	options := append(idRefs[E](), pointers, TypeNames(func(c int) string { return w.fields[c].name }))
	if w.game.Name != nil {
		options = append(options, Names(func(id uint64) string { return w.game.Name(w.find(id)) }))
	}
	return options
}

func (w *structWorld[T, E]) Types() []reflect.Type {
	if !w.classified {
		markBackPointers(w.fields, w.game.Entities())
		w.classified = true
	}
	types := make([]reflect.Type, len(w.fields))
	for c, f := range w.fields {
		types[c] = f.typ
	}
	return types
}

func (w *structWorld[T, E]) Entities(yield func(uint64) bool) {
	before := len(w.structs)
	w.ids, w.structs, w.ascending = w.ids[:0], w.structs[:0], true
	for _, e := range w.game.Entities() {
		if e != nil && (w.game.Alive == nil || w.game.Alive(e)) {
			w.add(e)
		}
	}
	clear(w.structs[len(w.structs):max(before, len(w.structs))])
	if len(w.index) > 2*len(w.ids) {
		w.index = nil
	}
	for _, id := range w.ids {
		if !yield(id) {
			return
		}
	}
}

func (w *structWorld[T, E]) add(e *T) uint64 {
	id := uint64(w.game.ID(e))
	w.ascending = w.ascending && (len(w.ids) == 0 || w.ids[len(w.ids)-1] < id)
	w.ids, w.structs = append(w.ids, id), append(w.structs, e)
	return id
}

// find returns the entity that had the id when they were listed, or nil.
func (w *structWorld[T, E]) find(id uint64) *T {
	if i := w.position(id); i >= 0 {
		return w.structs[i]
	}
	return nil
}

// position returns where the id is in the list, or -1.
func (w *structWorld[T, E]) position(id uint64) int {
	at := func(i int) bool { return i < len(w.ids) && w.ids[i] == id }
	i := w.next
	switch {
	case at(i):
	case i > 0 && at(i-1):
		i--
	case w.ascending:
		i, _ = slices.BinarySearch(w.ids, id)
	default:
		i = w.index[id]
		if !at(i) {
			i = w.reindex(id)
		}
	}
	if !at(i) {
		return -1
	}
	w.next = i + 1
	return i
}

// maxMisses is how many ids are looked for one by one before the index is made afresh.
const maxMisses = 64

// reindex looks for an id that is new or has moved.
func (w *structWorld[T, E]) reindex(id uint64) int {
	i := slices.Index(w.ids, id)
	if i < 0 {
		return len(w.ids)
	}
	w.misses++
	if w.index == nil || w.misses > maxMisses {
		w.index, w.misses = make(map[uint64]int, len(w.ids)), 0
		for i, id := range w.ids {
			w.index[id] = i
		}
	}
	w.index[id] = i
	return i
}

func (w *structWorld[T, E]) Alive(id uint64) bool {
	e := w.find(id)
	return e != nil && uint64(w.game.ID(e)) == id && (w.game.Alive == nil || w.game.Alive(e))
}

// field returns a pointer to field c of the entity: for an optional one, a pointer to its pointer.
func (w *structWorld[T, E]) field(id uint64, c int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(w.find(id)), w.fields[c].offset)
}

func (w *structWorld[T, E]) Get(id uint64, c int) any {
	f, p := &w.fields[c], w.field(id, c)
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
	return w.setChecked(id, c, reflect.NewAt(to.Type(), w.field(id, c)).Elem(), to)
}

// setChecked sets target, a part of component c, unless the entity would then be another or dead.
func (w *structWorld[T, E]) setChecked(id uint64, c int, target, to reflect.Value) error {
	e, was, kept := w.find(id), reflect.New(target.Type()).Elem(), false
	was.Set(target)
	defer func() { // the game's functions may panic
		if !kept {
			target.Set(was)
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
	id := w.add(w.game.Spawn())
	if w.index != nil {
		w.index[id] = len(w.ids) - 1
	}
	return id, nil
}

func (w *structWorld[T, E]) Despawn(id uint64) error {
	if w.game.Despawn == nil {
		return errNoDespawn
	}
	w.game.Despawn(w.find(id))
	return nil
}
