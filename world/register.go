package world

import (
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Register adds T to w as a component type, and returns its handle. Registering T again returns the
// same handle. See [schema.FromGo] for how the component is named and which struct tags T may have.
//
// Register panics if a struct tag is invalid, or if another Go type already has the name. It also
// panics if a loaded file has a component of that name whose data does not fit T. If the game
// registers its types before it loads the file, the load returns that error instead.
func Register[T any](w *World) Component[T] { return RegisterAs[T](w, "") }

// RegisterAs is like [Register], but gives the component the specified name. This lets several
// components share one Go type. The name has the syntax of a struct tag, so options may follow it,
// as in "level,min=1,max=9".
func RegisterAs[T any](w *World, name string) Component[T] {
	return Component[T]{w.register(reflect.TypeFor[T](), name, false)}
}

// RegisterResource adds T to w as a resource, and returns its handle. A resource is a single value
// for the whole world, and starts with its default value. The rules of [Register] apply.
func RegisterResource[T any](w *World) Resource[T] { return RegisterResourceAs[T](w, "") }

// RegisterResourceAs is like [RegisterResource], but gives the resource the specified name.
func RegisterResourceAs[T any](w *World, name string) Resource[T] {
	return Resource[T]{Component[T]{w.register(reflect.TypeFor[T](), name, true)}}
}

func (w *World) register(goType reflect.Type, name string, resource bool) (t *journal.Table) {
	err := w.core().GameUpdate(func(tx *journal.Tx) error {
		c, err := schema.GoRules{Tag: name}.FromGo(goType)
		if err != nil {
			return err
		}
		if !resource && goType.Size() > column.MaxRowBytes {
			return fmt.Errorf(
				"a component may be at most %d KiB, since they are stored %d together; use a slice for the large part",
				column.MaxRowBytes>>10, column.PageSize)
		}
		c.Resource = resource
		err = defineOrAdopt(tx, column.NewGoLayout(c, goType))
		t = tx.Table(c.Name)
		return err
	})
	if err != nil {
		panic(fmt.Errorf("world: registering %s: %w", goType, err))
	}
	return t
}

// defineOrAdopt defines the component. If a loaded file has defined it already, its data
// is converted to the Go type.
func defineOrAdopt(tx *journal.Tx, l *column.Layout) error {
	old := tx.Table(l.Name)
	switch {
	case old == nil:
		return tx.Define(l)
	case old.Go == l.Go && old.Resource == l.Resource:
		return nil
	case old.Go != nil:
		return fmt.Errorf("the name %s is taken by %s; register it under another", l.Name, old.Go)
	}
	convert, err := tx.ConversionTo(old.Component, l)
	if err != nil {
		return err
	}
	return tx.Replace(old, l, nil, convert)
}
