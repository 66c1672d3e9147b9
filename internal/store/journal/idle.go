package journal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// AppendIdle adds an entry that the game made during a pause. Consecutive idle entries that touch
// the same components are merged, so a long pause takes little memory. The idle entries that remain
// touch different components, so their order does not matter.
func (h *History) AppendIdle(tx *Tx, e *Entry) {
	related := append(h.removeIdleTouching(e.layouts()), e)
	net := tx.net(related, nil)
	if len(net.Patches)+len(net.NameChanges) == 0 {
		return
	}

	merged := &Entry{
		Author:  e.Author,
		Before:  related[0].Before,
		After:   e.After,
		Records: net.oldValueRecords(),
		idle:    true,
		authors: []string{cmp.Or(e.Name, "the game")},
	}
	for _, r := range related {
		merged.authors = append(merged.authors, r.authors...)
	}
	slices.Sort(merged.authors)
	merged.authors = slices.Compact(merged.authors)
	if len(merged.authors) > 1 {
		merged.Author = Author{Cause: ByAlways, Name: strings.Join(merged.authors, ", ")}
	}

	merged.estimateBytes()
	h.Append(merged)
}

// removeIdleTouching removes and returns those of the idle entries at the end of h that touch any
// of the given layouts.
func (h *History) removeIdleTouching(layouts []*column.Layout) (removed []*Entry) {
	start := len(h.entries)
	for start > 0 && h.entries[start-1].idle {
		start--
	}
	h.noteMerge(start)
	isGiven := func(l *column.Layout) bool { return slices.Contains(layouts, l) }
	rest := slices.DeleteFunc(h.entries[start:], func(e *Entry) bool {
		if !slices.ContainsFunc(e.layouts(), isGiven) {
			return false
		}
		removed = append(removed, e)
		h.bytes -= e.bytes
		return true
	})
	h.entries = h.entries[:start+len(rest)]
	return removed
}

// oldValueRecords drops the new values from net's patches, and returns net as an entry's records.
func (net Net) oldValueRecords() []Record {
	for i := range net.Patches {
		net.Patches[i].New = nil
	}
	records := []Record{net.Patches}

	// Two entities may have swapped names. Clearing every name first keeps names unique at each step.
	for _, n := range net.NameChanges {
		records = append(records, NameChange{Entity: n.Entity, Old: n.Old})
	}
	for _, n := range net.NameChanges {
		records = append(records, NameChange{Entity: n.Entity, New: n.New})
	}
	return records
}

// layouts lists the tables that e touched. A name change counts as touching [backend.Alive].
func (e *Entry) layouts() (all []*column.Layout) {
	for p := range e.Patches() {
		all = append(all, p.Old.Layout)
	}
	isNameChange := func(r Record) bool {
		_, ok := r.(NameChange)
		return ok
	}
	if slices.ContainsFunc(e.Records, isNameChange) {
		all = append(all, backend.Alive)
	}
	return slices.Compact(all)
}
