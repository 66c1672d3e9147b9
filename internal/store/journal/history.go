package journal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// History is the latest entries of a world, with no gap between the oldest and
// the present. That is what lets an entry keep only old values: its new ones
// are the old values of later entries, or else the world's.
type History struct {
	limit   int
	bytes   int
	entries []*Entry
	spent   []*Entry // for [History.Recycle]
}

// Entries returns the entries, oldest first. The caller must not keep or change the slice.
func (h *History) Entries() []*Entry { return h.entries }

// Size returns the bytes in use, and the limit.
func (h *History) Size() (bytes, limit int) { return h.bytes, h.limit }

// SetLimit bounds h in bytes, dropping the oldest entries to fit.
func (h *History) SetLimit(limit int) {
	h.limit = limit
	for h.bytes > h.limit {
		h.bytes -= h.entries[0].bytes
		h.Retire(h.entries[0])
		h.entries[0] = nil
		h.entries = h.entries[1:]
	}
}

// Retire takes an entry that history does not hold, or no longer does.
func (h *History) Retire(e *Entry) {
	const most = 8 // a tick pushes out about as much as it adds
	if e.borrowed != nil && len(h.spent) < most {
		h.spent = append(h.spent, e)
	}
}

// Recycle empties the entries that were retired, so that the next runs can use their
// memory. It is for when no one may still be about to look at one.
func (h *History) Recycle() {
	for _, e := range h.spent {
		for _, p := range e.borrowed {
			p.Release()
		}
		e.Records, e.borrowed = nil, nil
	}
	clear(h.spent)
	h.spent = h.spent[:0]
}

// Clear forgets everything, as it must once a change goes unrecorded.
func (h *History) Clear() { h.entries, h.bytes = nil, 0 }

// Append adds the entry just committed.
func (h *History) Append(e *Entry) {
	h.entries = append(h.entries, e)
	h.bytes += e.bytes
	h.SetLimit(h.limit)
}

// AppendIdle adds an entry that the game made during a pause. Those in a row
// that touch the same components become one, so a long pause takes little room.
// The ones left touch different components, so their order does not matter.
func (h *History) AppendIdle(tx *Tx, e *Entry) {
	start := len(h.entries)
	for start > 0 && h.entries[start-1].idle {
		start--
	}
	touched := e.layouts()
	var related []*Entry
	rest := slices.DeleteFunc(h.entries[start:], func(other *Entry) bool {
		if !slices.ContainsFunc(other.layouts(), func(l *column.Layout) bool { return slices.Contains(touched, l) }) {
			return false
		}
		related = append(related, other)
		h.bytes -= other.bytes
		return true
	})
	h.entries = h.entries[:start+len(rest)]
	related = append(related, e)

	net := tx.net(related, nil)
	for i := range net.Patches {
		net.Patches[i].New = nil
	}
	merged := &Entry{Author: e.Author, Before: related[0].Before, After: e.After, Records: []Record{net.Patches}, idle: true}
	// Names swap through states that a net change skips, so clear them all first.
	for _, n := range net.NameChanges {
		merged.Records = append(merged.Records, NameChange{n.Entity, n.Old, ""})
	}
	for _, n := range net.NameChanges {
		merged.Records = append(merged.Records, NameChange{n.Entity, "", n.New})
	}
	merged.authors = []string{cmp.Or(e.Name, "the game")}
	for _, r := range related {
		merged.authors = append(merged.authors, r.authors...)
	}
	slices.Sort(merged.authors)
	merged.authors = slices.Compact(merged.authors)
	if len(merged.authors) > 1 {
		merged.Author = Author{ByAlways, strings.Join(merged.authors, ", ")}
	}
	if len(net.Patches)+len(net.NameChanges) > 0 {
		merged.weigh()
		h.Append(merged)
	}
}

// layouts lists what e touched. Names count as a part of being alive.
func (e *Entry) layouts() (all []*column.Layout) {
	for p := range e.Patches() {
		all = append(all, p.Old.Layout)
	}
	if slices.ContainsFunc(e.Records, func(r Record) bool { _, ok := r.(NameChange); return ok }) {
		all = append(all, backend.Alive)
	}
	return slices.Compact(all)
}

// EarliestTick returns the earliest number of completed ticks that h can go back to.
func (h *History) EarliestTick(now Clock) int64 {
	if len(h.entries) > 0 {
		now = h.entries[0].Before.Clock
	}
	if now.Done != "" {
		return now.Tick + 1
	}
	return now.Tick
}

// RunCount returns how many system runs h holds.
func (h *History) RunCount() (n int) {
	for _, e := range h.entries {
		if e.IsRun() {
			n++
		}
	}
	return n
}

// Runs returns the index of the entry that lies n system runs back.
func (h *History) Runs(n int64) (int, error) {
	found := int64(0)
	for i, e := range slices.Backward(h.entries) {
		if e.IsRun() {
			found++
			if found == n {
				return i, nil
			}
		}
	}
	return 0, fmt.Errorf("history holds only %s", names.Count(found, "system run"))
}

// Ticks returns the index of the entry that began the tick n ticks back. A tick under way counts as one.
func (h *History) Ticks(now Clock, n int64) (int, error) {
	tick := now.Tick - n
	if now.Done != "" {
		tick++
	}
	i, err := h.Since(tick, now)
	for ; err == nil && i < len(h.entries); i++ {
		if h.entries[i].Cause == ByTick {
			return i, nil
		}
	}
	return 0, cmp.Or(err, errors.New("history holds no tick"))
}

// Since returns the index of the first entry made once the given number of ticks were complete.
func (h *History) Since(tick int64, now Clock) (int, error) {
	if reach := h.EarliestTick(now); tick < reach && reach > now.Tick {
		return 0, fmt.Errorf("history begins partway through tick %d, which is still under way", reach)
	} else if tick < reach {
		return 0, fmt.Errorf("history reaches back only to tick %d", reach)
	}
	i, _ := slices.BinarySearchFunc(h.entries, tick, func(e *Entry, tick int64) int { return cmp.Compare(e.Before.Tick, tick) })
	return i, nil
}

// Truncate drops the entries from index i on, which have been taken back.
func (h *History) Truncate(i int) {
	for _, e := range h.entries[i:] {
		for part := e; part != nil; part = part.whole {
			part.Rewound = true
		}
		h.bytes -= e.bytes
	}
	clear(h.entries[i:])
	h.entries = h.entries[:i]
}
