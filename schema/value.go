package schema

import (
	"slices"
)

// Entity is a handle to an entity of one world. The zero Entity is nil.
type Entity uint64

// Ref identifies an entity to a client, which has no access to the world's handles.
type Ref struct {
	ID   string `json:"id"` // the id in its world's format, such as "@12"
	Name string `json:"name,omitzero"`
	Dead bool   `json:"dead,omitzero"`
}

// Object is a struct or a map: members in a fixed order, with distinct keys.
type Object struct {
	Keys   []any
	Values []any
}

// Opaque stands for a Go value that has no schema, such as a func or a texture.
type Opaque struct {
	Text string
	// Value is the Go value itself. It does not survive a file or the wire.
	Value any
}

// Index returns the position of key, or -1.
func (o *Object) Index(key any) int {
	if name, ok := key.(string); ok {
		return slices.IndexFunc(o.Keys, func(k any) bool { s, ok := k.(string); return ok && s == name })
	}
	return slices.IndexFunc(o.Keys, func(k any) bool { return Compare(k, key) == 0 })
}

// Get returns the member at key, or nil.
func (o *Object) Get(key any) any {
	if i := o.Index(key); i >= 0 {
		return o.Values[i]
	}
	return nil
}

// With returns a copy of o in which key has the given value.
func (o *Object) With(key, value any) *Object {
	i := o.Index(key)
	if i < 0 {
		return &Object{append(slices.Clip(o.Keys), key), append(slices.Clip(o.Values), value)}
	}
	values := slices.Clone(o.Values)
	values[i] = value
	return &Object{o.Keys, values}
}

// Sorted returns o with its members in the order of their keys.
func (o *Object) Sorted() *Object {
	if slices.IsSortedFunc(o.Keys, Compare) {
		return o
	}
	order := make([]int, len(o.Keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return Compare(o.Keys[a], o.Keys[b]) })
	sorted := &Object{make([]any, len(order)), make([]any, len(order))}
	for i, from := range order {
		sorted.Keys[i] = o.Keys[from]
		sorted.Values[i] = o.Values[from]
	}
	return sorted
}
