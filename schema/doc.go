// Package schema describes components: their types, the values those types
// hold, and how a value is checked against a type or carried over to another.
//
// A game that only registers Go structs never needs this package. It is for
// code that handles components it was not compiled with.
//
// # Values
//
// A value that is passed as an any has one of these Go types:
//
//	nil        an absent optional, or no entity
//	bool
//	int64      every integer that fits
//	uint64     only those above math.MaxInt64
//	float64    a float32 is widened so that it prints the same: see Float32
//	string     also an enum value without data
//	Entity     or, outside its world, Ref
//	[]any      a list or array
//	*Object    a struct or map; an enum value with data is {name: data}
//	Opaque     a Go value that can be seen but not edited
//
// Values and types are shared freely, so they must not be modified once built.
package schema
