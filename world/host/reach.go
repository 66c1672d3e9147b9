package host

import (
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// This file decides how far a component's description reaches into the game's memory. What is
// reached gets copied and compared, so it must be the entity's own, small, and left alone by other
// goroutines. Everything else is opaque.

const (
	// maxPointerDepth is how many pointers are followed, one behind another.
	maxPointerDepth = 4
	// maxInterfaceDepth is how many interfaces are opened, one inside another.
	maxInterfaceDepth = 2
	// maxReachedTypes bounds the pointers and hidden structs in one description.
	maxReachedTypes = 256
	// maxTargetBytes is the size of the largest value that is followed behind a pointer.
	maxTargetBytes = 64 << 10
)

// reach holds the rules for describing one component.
type reach struct {
	component reflect.Type
	// refs lists the types that refer to an entity.
	refs []reflect.Type
	// stored lists the types of all the game's components and resources.
	stored         []reflect.Type
	editUnexported bool
	// tooLarge lists the pointer types whose targets have been seen to exceed maxTargetBytes.
	tooLarge []reflect.Type
	// interfaceDepth counts the interfaces around the value that is being described.
	interfaceDepth int
	// readOnlyBase returns the value whose read-only parts a command must not change, given the Go
	// value that the command replaces. It returns nil if no command is being checked.
	readOnlyBase func(t *schema.Type, current reflect.Value) any
}

// rules returns the rules for one call of [schema.GoRules.FromGo].
func (r reach) rules() schema.GoRules {
	reached := 0
	rules := schema.GoRules{Entities: r.refs, Foreign: true, Unexported: r.editUnexported}
	rules.SeeInside = func(t reflect.Type, enclosing []reflect.Type) bool {
		reached++
		return reached <= maxReachedTypes && r.seesInside(t, enclosing)
	}
	if r.interfaceDepth < maxInterfaceDepth {
		inner := r
		inner.interfaceDepth++
		rules.Interface = func(t reflect.Type) schema.HeldTypes { return &heldTypes{reach: inner, iface: t} }
	}
	return rules
}

// seesInside reports whether to describe t, which is a pointer or a struct with no exported field.
func (r reach) seesInside(t reflect.Type, enclosing []reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		return r.isGameData(t)
	}
	depth := 0
	for _, outer := range enclosing {
		if outer.Kind() == reflect.Pointer {
			depth++
		}
	}
	target := t.Elem()
	switch {
	case depth > maxPointerDepth, target.Size() > maxTargetBytes, slices.Contains(r.tooLarge, t):
		return false
	case target.Kind() == reflect.Pointer, target.Kind() == reflect.Interface:
		return false
	}
	return r.isGameData(target) && !r.leadsToWorld(target, false, map[reflect.Type]bool{})
}

// isGameData reports whether t is plain data or one of the game's own types, and has no lock that
// would show that goroutines share it.
func (r reach) isGameData(t reflect.Type) bool {
	if hasLock(t) {
		return false
	}
	module := moduleOf(t.PkgPath())
	isOwn := t.PkgPath() == "" || module == moduleOf("main") || (module != "" && module == moduleOf(r.component.PkgPath()))
	return isOwn || isPlain(t)
}

// hasLock reports whether t is, contains or directly points to a type of package sync.
func hasLock(t reflect.Type) bool {
	isSync := func(t reflect.Type) bool { return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" }
	switch t.Kind() {
	case reflect.Pointer:
		return isSync(t.Elem())
	case reflect.Array:
		return hasLock(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if hasLock(f.Type) {
				return true
			}
		}
	}
	return isSync(t)
}

// isPlain reports whether t consists only of booleans, numbers and strings.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isPlain(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

// leadsToWorld reports whether a pointer to t points at the world or into another entity. That is
// assumed if t is a component or resource, or if it leads to a world, to a host, or to a collection of
// components or entity structs.
func (r reach) leadsToWorld(t reflect.Type, inCollection bool, seen map[reflect.Type]bool) bool {
	isStored := t.Kind() == reflect.Struct && slices.Contains(r.stored, t)
	isPointersTarget := len(seen) == 0
	switch {
	case isStored && (inCollection || isPointersTarget):
		return true
	case slices.Contains(r.refs, t):
		return inCollection && t.Kind() == reflect.Pointer
	case t.Name() == "World", t == reflect.TypeFor[Host]():
		return true
	case seen[t]:
		return false
	}
	// Each struct is searched once. Any other type is marked only during its own search, because it may
	// come up again inside a collection.
	seen[t] = true
	defer func() { seen[t] = t.Kind() == reflect.Struct }()

	switch t.Kind() {
	case reflect.Pointer:
		return r.leadsToWorld(t.Elem(), inCollection, seen)
	case reflect.Slice, reflect.Array, reflect.Map:
		return r.leadsToWorld(t.Elem(), true, seen)
	case reflect.Struct:
		if !r.isGameData(t) {
			return false // The struct is opaque, so nothing is read through it.
		}
		for f := range t.Fields() {
			if r.leadsToWorld(f.Type, false, seen) {
				return true
			}
		}
	}
	return false
}

// mayGrow reports whether t has a list or map behind a pointer, so that only its values show its size.
func mayGrow(t *schema.Type, behindPointer bool) bool {
	switch {
	case behindPointer && (t.Kind == schema.KindList || t.Kind == schema.KindMap):
		return true
	case t.Elem != nil:
		return mayGrow(t.Elem, behindPointer || t.Kind == schema.KindOptional)
	}
	return slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return f.Type != nil && mayGrow(f.Type, behindPointer) })
}

// largePointers returns the types of the pointers in the addressable v whose targets are too large.
func largePointers(t *schema.Type, v reflect.Value) (large []reflect.Type) {
	column.EachPointer(t, v, func(target *schema.Type, pointer reflect.Value) {
		if !slices.Contains(large, pointer.Type()) && column.ReferencedBytes(target, pointer.Elem()) > maxTargetBytes {
			large = append(large, pointer.Type())
		}
	})
	return large
}

// modules lists the paths of the program's modules, starting with the main one.
var modules = sync.OnceValue(func() []string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Path == "" {
		return []string{"main"}
	}
	paths := []string{info.Main.Path}
	for _, dep := range info.Deps {
		paths = append(paths, dep.Path)
	}
	return paths
})

// moduleOf returns the module of a package, or "" for the standard library.
func moduleOf(pkg string) (module string) {
	if pkg == "main" {
		return modules()[0]
	}
	for _, path := range modules() {
		if strings.HasPrefix(pkg+"/", path+"/") && len(path) > len(module) {
			module = path
		}
	}
	if host, _, _ := strings.Cut(pkg, "/"); module == "" && strings.Contains(host, ".") {
		return pkg
	}
	return module
}
