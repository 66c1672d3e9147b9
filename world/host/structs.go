package host

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Structs describes an ECS whose entities are structs of type T.
//
// Each field of T is a component, named after the field or by the first word of
// its ecs tag. A pointer is one that an entity may lack; any other field is one
// that it always has. A *T, there or inside a component, is a reference to an
// entity. Leave a field out with the tag ecs:"-".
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

// World returns the ECS for [New]. Fields of type E are as for [Maps.World]. It panics if T is not a struct.
func (s Structs[T, E]) World() World {
	w := &structWorld[T, E]{s: s, config: &config{}}
	t := reflect.TypeFor[T]()
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("ecs"), ",")
		if name == "-" || f.Name == "_" || s.holdsID(f) {
			continue
		}
		if name == "" || strings.Contains(name, "=") {
			name = names.LowerCamel(f.Name)
		}
		c := structField{name: name, typ: f.Type, offset: f.Offset, exported: f.IsExported() || f.Tag.Get("ecs") != ""}
		if c.optional = f.Type.Kind() == reflect.Pointer && f.Type.Elem() != t; c.optional {
			c.typ = f.Type.Elem()
		}
		w.fields = append(w.fields, c)
	}
	return w
}

// holdsID reports whether f is an integer that ID reads.
func (s Structs[T, E]) holdsID(f reflect.StructField) (holds bool) {
	defer func() { _ = recover() }() // ID may need more of an entity than this has
	probe := new(T)
	before := s.ID(probe)
	switch v := reflect.NewAt(f.Type, unsafe.Add(unsafe.Pointer(probe), f.Offset)).Elem(); {
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	}
	return s.ID(probe) != before
}

type structField struct {
	name               string
	typ                reflect.Type
	offset             uintptr
	optional, exported bool
}

type structWorld[T any, E ID] struct {
	s      Structs[T, E]
	fields []structField
	config *config

	// The entities as last listed. Ids in rising order are searched; others need the index.
	ids     []uint64
	structs []*T
	listed  int // the rest have been spawned since
	rising  bool
	index   map[uint64]int
	misses  int
	next    int // where the next lookup is likely to be
}

func (w *structWorld[T, E]) options(c *config) []Option {
	w.config = c
	pointers := Refs(func(e *T) (uint64, bool) {
		if e == nil {
			return 0, false
		}
		return uint64(w.s.ID(e)), true
	}, w.find)
	options := append(idRefs[E](), pointers, TypeNames(func(c int) string { return w.fields[c].name }))
	if w.s.Name != nil {
		options = append(options, Names(func(id uint64) string { return w.s.Name(w.find(id)) }))
	}
	return options
}

func (w *structWorld[T, E]) Types() []reflect.Type {
	types := make([]reflect.Type, len(w.fields))
	for c, f := range w.fields {
		types[c] = f.typ
	}
	return types
}

func (w *structWorld[T, E]) Entities(yield func(uint64) bool) {
	before := len(w.structs)
	w.ids, w.structs, w.rising = w.ids[:0], w.structs[:0], true
	for _, e := range w.s.Entities() {
		if e != nil && (w.s.Alive == nil || w.s.Alive(e)) {
			w.add(e)
		}
	}
	if clear(w.structs[len(w.structs):max(before, len(w.structs))]); len(w.index) > 2*len(w.ids) {
		w.index = nil
	}
	w.listed = len(w.ids)
	for _, id := range w.ids {
		if !yield(id) {
			return
		}
	}
}

func (w *structWorld[T, E]) add(e *T) uint64 {
	id := uint64(w.s.ID(e))
	w.rising = w.rising && (len(w.ids) == 0 || w.ids[len(w.ids)-1] < id)
	w.ids, w.structs = append(w.ids, id), append(w.structs, e)
	return id
}

// find returns the entity that had the id when they were listed, or nil.
func (w *structWorld[T, E]) find(id uint64) *T {
	if i := w.place(id); i >= 0 {
		return w.structs[i]
	}
	return nil
}

// place returns where the id is in the list, or -1.
func (w *structWorld[T, E]) place(id uint64) int {
	at := func(i int) bool { return i < len(w.ids) && w.ids[i] == id }
	i := w.next
	switch {
	case at(i):
	case i > 0 && at(i-1):
		i--
	case w.rising:
		i, _ = slices.BinarySearch(w.ids, id)
	default:
		if i = w.index[id]; !at(i) {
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
	if w.misses++; w.index == nil || w.misses > maxMisses {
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
	return e != nil && uint64(w.s.ID(e)) == id && (w.s.Alive == nil || w.s.Alive(e))
}

// field returns a pointer to field c of the entity: for an optional one, a pointer to its pointer.
func (w *structWorld[T, E]) field(id uint64, c int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(w.find(id)), w.fields[c].offset)
}

func (w *structWorld[T, E]) Get(id uint64, c int) any {
	f, p := &w.fields[c], w.field(id, c)
	if f.optional {
		if p = *(*unsafe.Pointer)(p); p == nil {
			return nil
		}
	}
	return reflect.NewAt(f.typ, p).Interface()
}

// writable lets an entity that was just spawned be made a whole copy of another.
func (w *structWorld[T, E]) writable(id uint64, f *structField) error {
	if !f.exported && !w.config.unexported && w.place(id) < w.listed {
		return fmt.Errorf("%s is an unexported field, and the game has not opted in to editing those", f.name)
	}
	return nil
}

func (w *structWorld[T, E]) Set(id uint64, c int, ptr any) error {
	f, held := &w.fields[c], w.Get(id, c)
	if err := w.writable(id, f); err != nil {
		return err
	}
	if held == nil {
		*(*unsafe.Pointer)(w.field(id, c)) = reflect.ValueOf(ptr).UnsafePointer()
		return nil
	}
	e, target, was := w.find(id), reflect.ValueOf(held).Elem(), reflect.New(f.typ).Elem()
	was.Set(target)
	if target.Set(reflect.ValueOf(ptr).Elem()); uint64(w.s.ID(e)) != id {
		target.Set(was)
		return fmt.Errorf("%s holds the entity's id", f.name)
	}
	return nil
}

func (w *structWorld[T, E]) Remove(id uint64, c int) error {
	f := &w.fields[c]
	if !f.optional {
		return fmt.Errorf("%s is a plain field, which every entity has", f.name)
	}
	if err := w.writable(id, f); err != nil {
		return err
	}
	*(*unsafe.Pointer)(w.field(id, c)) = nil
	return nil
}

func (w *structWorld[T, E]) Spawn() (uint64, error) {
	if w.s.Spawn == nil {
		return 0, errNoSpawn
	}
	id := w.add(w.s.Spawn())
	if w.index != nil {
		w.index[id] = len(w.ids) - 1
	}
	return id, nil
}

func (w *structWorld[T, E]) Despawn(id uint64) error {
	if w.s.Despawn == nil {
		return errNoDespawn
	}
	w.s.Despawn(w.find(id))
	return nil
}
