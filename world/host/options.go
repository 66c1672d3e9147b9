package host

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/backend"
)

// Option tells a [Host] more about the game.
type Option struct{ apply func(*config) }

type config struct {
	lock           sync.Locker
	idFormat       backend.IDFormat
	entityName     func(id uint64) string
	typeName       func(c int) string
	defaults       func(c int) any
	listComponents func(id uint64, yield func(c int))
	tables         func(yield func(n int, id func(row int) uint64, values func(c int) any) bool)
	refs           map[reflect.Type]refConverter
	resources      []resource
	editUnexported bool
	traits         func(c int) traits
}

// traits is what a ready adapter knows of a component besides its type.
type traits struct {
	// pointer is set if entities hold it by a pointer. Set writes through that if there is one.
	pointer            bool
	opaque, unexported bool
}

type refConverter struct {
	toID   func(ref reflect.Value) (uint64, bool)
	fromID func(id uint64) reflect.Value
}

type resource struct {
	name string
	ptr  reflect.Value
}

// Lock has clients take l and call the [World] on their own goroutines, so that a
// game that is waiting for input still answers. The game must hold l whenever it
// touches its data or calls the [Host].
func Lock(l sync.Locker) Option { return Option{func(c *config) { c.lock = l }} }

// Names gives entities the names that commands spell @name; "" is none. If
// several have one name, the first seen keeps it.
func Names(name func(id uint64) string) Option {
	return Option{func(c *config) { c.entityName = name }}
}

// TypeNames names the components in place of their Go types; "" leaves one as it is.
func TypeNames(name func(c int) string) Option {
	return Option{func(c *config) { c.typeName = name }}
}

// Defaults gives, as a pointer, the value that a component starts from when a command adds it. nil is the zero value.
func Defaults(value func(c int) any) Option {
	return Option{func(c *config) { c.defaults = value }}
}

// ComponentList lists one entity's components, which is quicker than asking for
// each when there are many types.
func ComponentList(list func(id uint64, yield func(c int))) Option {
	return Option{func(c *config) { c.listComponents = list }}
}

// Generations spells ids as @12v1: the low 32 bits are an index, and the high ones its generation.
func Generations() Option { return Option{func(c *config) { c.idFormat = backend.Generations }} }

// Spelling spells ids the game's own way, after the "@". The text must start with
// a digit and have only letters, digits and "_". Both functions may be called from
// any goroutine. World files and the feed have the plain numbers, which also stand in if one panics.
func Spelling(format func(id uint64) string, parse func(text string) (uint64, bool)) Option {
	spelling := backend.IDFormat{Style: backend.Numbers.Style}
	spelling.Format = func(id uint64) (text string) {
		defer func() {
			if recover() != nil {
				text = backend.Numbers.Format(id)
			}
		}()
		return format(id)
	}
	spelling.Parse = func(text string) (id uint64, ok bool) {
		defer func() {
			if recover() != nil {
				id, ok = backend.Numbers.Parse(text)
			}
		}()
		return parse(text)
	}
	return Option{func(c *config) { c.idFormat = spelling }}
}

// Refs makes fields of type T entity references. id returns false for the nil
// one; it may be called from any goroutine, and must look only at its argument.
// of is called like the methods of the [World], for a living entity.
func Refs[T any](id func(ref T) (uint64, bool), of func(id uint64) T) Option {
	return Option{func(c *config) {
		if c.refs == nil {
			c.refs = map[reflect.Type]refConverter{}
		}
		c.refs[reflect.TypeFor[T]()] = refConverter{
			toID:   func(ref reflect.Value) (uint64, bool) { return id(*ref.Addr().Interface().(*T)) },
			fromID: func(id uint64) reflect.Value { return reflect.ValueOf(new(of(id))).Elem() },
		}
	}}
}

// Resource shows what ptr points to as a resource. With no name, it takes that
// of its type. Resource panics if ptr is not a pointer to something.
func Resource(name string, ptr any) Option {
	v := reflect.ValueOf(ptr)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		panic(fmt.Errorf("host: resource %q: want a pointer to its value, got a %T", name, ptr))
	}
	return Option{func(c *config) { c.resources = append(c.resources, resource{name, v}) }}
}

// EditUnexported lets commands change unexported fields, which are otherwise only shown.
func EditUnexported() Option { return Option{func(c *config) { c.editUnexported = true }} }
