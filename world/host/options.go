package host

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/backend"
)

// Option tells a [Host] more about the game.
type Option struct{ apply func(*config) }

// config collects the options. A function is nil if its option was not given.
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
	snapshot       func() any
	restore        func(state any)
	// traits is never nil. It returns the zero value unless the World is an [adapter].
	traits func(c int) traits
}

// newConfig applies the options of w, if it is an [adapter], and then the given ones.
func newConfig(w World, options []Option) config {
	c := config{
		idFormat: backend.Numbers,
		refs:     map[reflect.Type]refConverter{},
		traits:   func(int) traits { return traits{} },
	}
	if a, ok := w.(adapter); ok {
		options = append(a.options(), options...)
		c.traits = a.traits
	}
	for _, option := range options {
		option.apply(&c)
	}
	return c
}

// refConverter converts between one of the game's reference types and entity ids.
type refConverter struct {
	toID   func(ref reflect.Value) (uint64, bool)
	fromID func(id uint64) reflect.Value
}

// resource is a variable of the game's that is shown as a resource.
type resource struct {
	name string
	ptr  reflect.Value
}

// Lock makes clients take l and call the [World] on their own goroutines, so that a
// game that is waiting for input still answers. The game must hold l whenever it
// touches its data or calls the [Host].
func Lock(l sync.Locker) Option { return Option{func(c *config) { c.lock = l }} }

// Names gives entities the names that commands write as @name. The function returns "" for
// an entity with no name. If several entities have the same name, the first one seen keeps it.
func Names(name func(id uint64) string) Option {
	return Option{func(c *config) { c.entityName = name }}
}

// TypeNames names the components. Where the function returns "", a component is named
// after its Go type.
func TypeNames(name func(c int) string) Option {
	return Option{func(c *config) { c.typeName = name }}
}

// Defaults sets the value that a component starts with when a command adds it. The function
// returns a pointer to that value, or nil for the zero value.
func Defaults(value func(c int) any) Option {
	return Option{func(c *config) { c.defaults = value }}
}

// ComponentList provides a way to list one entity's components. When there are many types,
// that is faster than asking the entity for each of them.
func ComponentList(list func(id uint64, yield func(c int))) Option {
	return Option{func(c *config) { c.listComponents = list }}
}

// Generations formats ids as @12v1. The low 32 bits of an id are its index, and the high 32
// bits are its generation.
func Generations() Option { return Option{func(c *config) { c.idFormat = backend.Generations }} }

// Spelling sets how the part of an id after the "@" is formatted and parsed. The text must
// start with a digit, and contain only letters, digits and "_". Both functions may be called
// from any goroutine. If one panics, the plain number is used instead. World files and the
// feed always use plain numbers.
func Spelling(format func(id uint64) string, parse func(text string) (uint64, bool)) Option {
	idFormat := backend.IDFormat{Style: backend.Numbers.Style}
	idFormat.Format = func(id uint64) (text string) {
		defer func() {
			if recover() != nil {
				text = backend.Numbers.Format(id)
			}
		}()
		return format(id)
	}
	idFormat.Parse = func(text string) (id uint64, ok bool) {
		defer func() {
			if recover() != nil {
				id, ok = backend.Numbers.Parse(text)
			}
		}()
		return parse(text)
	}
	return Option{func(c *config) { c.idFormat = idFormat }}
}

// Refs treats fields of type T as entity references.
//
// The function id returns the entity that a reference refers to, or false for a nil
// reference. It may be called from any goroutine, and must look only at its argument.
// The function of returns a reference to a living entity. It is called under the same
// rules as the methods of the [World].
func Refs[T any](id func(ref T) (uint64, bool), of func(id uint64) T) Option {
	return Option{func(c *config) {
		c.refs[reflect.TypeFor[T]()] = refConverter{
			toID:   func(ref reflect.Value) (uint64, bool) { return id(*ref.Addr().Interface().(*T)) },
			fromID: func(id uint64) reflect.Value { return reflect.ValueOf(new(of(id))).Elem() },
		}
	}}
}

// Resource shows what ptr points to as a resource. If name is "", the resource is named
// after its type. Resource panics unless ptr is a non-nil pointer.
func Resource(name string, ptr any) Option {
	v := reflect.ValueOf(ptr)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		panic(fmt.Errorf("host: resource %q: want a pointer to its value, got a %T", name, ptr))
	}
	return Option{func(c *config) { c.resources = append(c.resources, resource{name, v}) }}
}

// EditUnexported lets commands change unexported fields, which are otherwise read-only.
func EditUnexported() Option { return Option{func(c *config) { c.editUnexported = true }} }
