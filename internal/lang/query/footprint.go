package query

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Footprint records the fields that expressions read, so that they can run on a copy of only those.
// A nil Footprint records nothing.
type Footprint struct {
	// Names is set if the expressions depend on the names of entities.
	Names bool
	// Unknown is set if they may choose a component at run time.
	Unknown bool

	wholeReads map[*journal.Table]int
	fieldReads map[*journal.Table][]int
}

// NewFootprint returns an empty footprint.
func NewFootprint() *Footprint {
	return &Footprint{wholeReads: map[*journal.Table]int{}, fieldReads: map[*journal.Table][]int{}}
}

// Fields returns the sorted indexes of the fields of t that are read. For a component that is not
// a struct, the one field is [column.Whole]. There are none if only t's presence is tested.
func (f *Footprint) Fields(t *journal.Table) []int {
	if f.wholeReads[t] == 0 {
		return slices.Compact(slices.Sorted(slices.Values(f.fieldReads[t])))
	}
	if t.Type.Kind != schema.KindStruct {
		return []int{column.Whole}
	}
	all := make([]int, len(t.Type.Fields))
	for i := range all {
		all[i] = i
	}
	return all
}

func (f *Footprint) readWhole(t *journal.Table) {
	if f != nil {
		f.wholeReads[t]++
	}
}

// narrow replaces one read of all of t by a read of the given fields.
func (f *Footprint) narrow(t *journal.Table, fields ...int) {
	if f != nil {
		f.wholeReads[t]--
		f.fieldReads[t] = append(f.fieldReads[t], fields...)
	}
}

func (f *Footprint) readUnknown() {
	if f != nil {
		f.Unknown = true
	}
}

// call notes a call of a function. Those that turn an entity into text spell it by its name.
func (f *Footprint) call(name string, args []term) {
	if f == nil {
		return
	}
	mayBeEntity := func(arg term) bool { return arg.typ == nil || value.MayRefer(arg.typ) }
	makesText := name == "string" || name == "toJSON" || name == "join"
	if name == "name" || name == "named" || name == "@" || (makesText && slices.ContainsFunc(args, mayBeEntity)) {
		f.Names = true
	}
}

// MentionsNames reports whether the expressions refer to an entity as @name.
func (c *Compiler) MentionsNames() bool { return len(c.entityNames) > 0 }
