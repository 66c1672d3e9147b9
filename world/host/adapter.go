package host

import (
	"errors"
	"reflect"
)

// ID is the type of a game's entity ids.
type ID interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// adapter is implemented by the built-in Worlds, those of [Maps] and [Structs]. They know more
// about the game than the [World] interface can express.
type adapter interface {
	// options returns the options that are applied before those that the game passes to [New].
	options() []Option
	// traits describes how the game stores component c.
	traits(c int) traits
	// setPointer replaces the pointer by which an entity holds component c.
	setPointer(id uint64, c int, to reflect.Value) error
}

// traits is what an [adapter] knows about a component besides its type.
type traits struct {
	// pointer is set if entities hold the component by pointer. [World.Set] then writes through
	// the entity's pointer, if it has one.
	pointer bool
	// opaque is set if the component is shown as a whole, and its fields are not read or edited.
	opaque bool
	// unexported is set if the component is an unexported, untagged field of the entity's struct.
	unexported bool
}

var (
	errNoSpawn   = errors.New("the game does not let ecsctl spawn entities; set Spawn in its Maps or Structs")
	errNoDespawn = errors.New("the game does not let ecsctl despawn entities; set Despawn in its Maps or Structs")
)

// idRefs returns an option that treats fields of type E as entity references, in which 0 and below
// are nil. It returns none for a predeclared type such as int, whose fields may be plain numbers.
func idRefs[E ID]() []Option {
	if reflect.TypeFor[E]().PkgPath() == "" {
		return nil
	}
	toID := func(e E) (uint64, bool) { return uint64(e), e > 0 }
	fromID := func(id uint64) E { return E(id) }
	return []Option{Refs(toID, fromID)}
}
