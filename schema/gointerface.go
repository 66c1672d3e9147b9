package schema

import "reflect"

// HeldTypes describes the values that a Go interface holds, which are known only at run time.
// Package world/host implements it. Its methods may be called from any goroutine.
type HeldTypes interface {
	// TypeOf returns the type of a value that the interface holds.
	TypeOf(held reflect.Value) *Type
	// Seen returns the types that TypeOf has returned so far.
	Seen() []*Type
	// Choose returns the Go type in which the interface should hold v, the type for that, and v as
	// that type stores it. current is what the interface holds now, or the zero Value.
	Choose(current reflect.Value, v any) (reflect.Type, *Type, any)
}
