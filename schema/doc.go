// Package schema describes components: their types, the values those types
// hold, and how a value is checked against a type or carried over to another.
//
// A game that only registers Go structs never needs this package. It is for
// code that handles components it was not compiled with.
//
// # Values
//
// Where a value is an any, it is one of:
//
//	nil        an absent optional, or no entity
//	bool
//	int64      every integer that fits
//	uint64     only those above math.MaxInt64
//	float64    a float32 appears as the number it prints as
//	string     also an enum value without data
//	Entity     or, outside its world, Ref
//	[]any      a list or array
//	*Object    a struct or map; an enum value with data is {name: data}
//	Opaque     a Go value that can be seen but not edited
//
// Values and types are shared freely, so neither is changed once built.
package schema
