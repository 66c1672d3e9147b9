// Package column stores component values in pages of typed columns. A page is the unit that
// backends hand out, that queries read and that the journal copies.
//
// The main types are:
//
//   - [Layout], which says how the values of one component are arranged in memory.
//   - [Page], which holds one component's values for [PageSize] consecutive entities.
//   - [Mask], a bit set that selects entities within a page.
//
// A slot is an entity's position within its page. A row is the position of that entity's value
// within the page's columns. In a dense page the two are equal. A packed page stores only the
// values that are present, so the row of a slot is the number of present slots before it.
//
// A component that is defined at run time has one column per field. A component that is
// registered from a Go type has a single column of that type, so systems get real pointers. The
// files whose names start with "go" convert, copy and compare such Go values.
package column
