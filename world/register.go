package world

import (
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Register makes T a component of w and returns its handle. [schema.FromGo]
// says how it is named and which struct tags it may have. Registering T again
// returns the same handle.
//
// It panics if a tag is wrong, or if the name is taken by another Go type or by
// a loaded component whose data T cannot hold. A game that registers its types
// before it loads a file gets that last error from the load instead.
func Register[T any](w *World) Component[T] { return RegisterAs[T](w, "") }

// RegisterAs is [Register] under another name, which lets one type serve several
// components. The name is read as a struct tag is, so options may follow it: "level,min=1,max=9".
func RegisterAs[T any](w *World, name string) Component[T] {
	return Component[T]{w.register(reflect.TypeFor[T](), name, false)}
}

// RegisterResource makes T a resource of w: one value for the whole world, at
// first its default. In all else it is like [Register].
func RegisterResource[T any](w *World) Resource[T] { return RegisterResourceAs[T](w, "") }

// RegisterResourceAs is [RegisterResource] under another name.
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
