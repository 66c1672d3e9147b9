package names

import (
	"cmp"
	"strings"
)

// ShortRustPath removes the modules from a Rust type path and its type arguments: a::B<c::D> becomes B<D>.
func ShortRustPath(path string) string {
	var out []byte
	nameStart := 0
	for i := 0; i < len(path); i++ {
		if strings.HasPrefix(path[i:], "::") {
			out = out[:nameStart]
			i++
			continue
		}
		out = append(out, path[i])
		if strings.IndexByte("<>()[],;& ", path[i]) >= 0 {
			nameStart = len(out)
		}
	}
	return string(out)
}

// RustName turns a Rust type path into a name that needs no quotes: Time<Virtual> becomes Time_Virtual.
func RustName(path string) string {
	words := strings.FieldsFunc(ShortRustPath(path), func(r rune) bool { return !IsWordRune(r) })
	return cmp.Or(strings.Join(words, "_"), "component")
}
