package journal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
)

// History holds the latest entries of a world, with no gap between the oldest entry and the
// present. An entry therefore needs only its old values: its new values are the old values of later
// entries, or else the world's current values.
type History struct {
	limit   int // the most bytes to keep
	bytes   int // the total size of entries
	entries []*Entry
	retired []*Entry // the entries that wait for [History.Recycle]

	// lastBarrier is the tick of the last entry that no world can revert, and lastSpawn that of the last
	// spawn or despawn, which an external game cannot revert.
	lastBarrier, lastSpawn int64

	// evicted counts the entries that have left from the front, and revision every other removal or change.
	evicted  int64
	revision uint64
	// past is the view that [History.WithPast] keeps between calls, or nil.
	past *Past
}

// Entries returns the entries, oldest first. The caller must not keep or change the slice.
func (h *History) Entries() []*Entry { return h.entries }

// Size returns the bytes in use, and the limit.
func (h *History) Size() (bytes, limit int) { return h.bytes, h.limit }

// SetLimit sets the most bytes that h may use, and drops the oldest entries to fit.
func (h *History) SetLimit(limit int) {
	h.limit = limit
	for h.bytes > h.limit {
		h.bytes -= h.entries[0].bytes
		h.Retire(h.entries[0])
		h.entries[0] = nil
		h.entries = h.entries[1:]
		h.noteEviction()
	}
}

// Retire queues an entry that is not in history, or is leaving it, for [History.Recycle].
func (h *History) Retire(e *Entry) {
	// A tick evicts about as many entries as it adds, so a short queue is enough.
	const maxRetired = 8
	if e.borrowed != nil && len(h.retired) < maxRetired {
		h.retired = append(h.retired, e)
	}
}

// Recycle empties the retired entries and releases their snapshots for later system runs to reuse.
// It must be called only when nothing can still read a retired entry.
func (h *History) Recycle() {
	for _, e := range h.retired {
		for _, p := range e.borrowed {
			p.Release()
		}
		e.Records = nil
		e.leftovers = nil
		e.borrowed = nil
	}
	clear(h.retired)
	h.retired = h.retired[:0]
}

// Clear drops every entry. It must be called when a change goes unrecorded, which leaves a gap.
func (h *History) Clear() {
	h.noteRewrite()
	h.entries = nil
	h.bytes = 0
	h.lastBarrier = 0
	h.lastSpawn = 0
}

// Append adds the entry just committed.
func (h *History) Append(e *Entry) {
	if e.Coverage == CoversNone || (e.Cause != ByUser && e.Redefines() != "") {
		h.lastBarrier = e.Tick()
	}
	for p := range e.Patches() {
		if p.Old.Layout == backend.Alive {
			h.lastSpawn = e.Tick()
		}
	}
	h.entries = append(h.entries, e)
	h.bytes += e.bytes
	h.SetLimit(h.limit)
}

// EarliestTick returns the earliest number of completed ticks that h can go back to.
func (h *History) EarliestTick(now Clock) int64 {
	if len(h.entries) > 0 {
		now = h.entries[0].Before.Clock
	}
	if now.LastSystem != "" {
		return now.Tick + 1
	}
	return now.Tick
}

// EarliestRevertibleTick is like [History.EarliestTick], but stops at an entry that a rewind cannot cross.
func (h *History) EarliestRevertibleTick(tx *Tx) int64 {
	if tx.Can(capability.Seek) {
		return h.EarliestTick(tx.Meta.Clock) // A recording can cross anything.
	}
	earliest := max(h.EarliestTick(tx.Meta.Clock), h.lastBarrier)
	if tx.External() {
		return max(earliest, h.lastSpawn)
	}
	return earliest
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

// IndexOfRun returns the index of the entry of the nth most recent system run.
func (h *History) IndexOfRun(n int64) (int, error) {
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

// IndexOfTick returns the index of the first entry of the nth most recent tick. A tick that is under way
// counts as one.
func (h *History) IndexOfTick(now Clock, n int64) (int, error) {
	tick := now.Tick - n
	if now.LastSystem != "" {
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

// Since returns the index of the first entry that was made after the given number of ticks had
// completed.
func (h *History) Since(tick int64, now Clock) (int, error) {
	earliest := h.EarliestTick(now)
	switch {
	case tick < earliest && earliest > now.Tick:
		return 0, fmt.Errorf("history begins partway through tick %d, which is still under way", earliest)
	case tick < earliest:
		return 0, fmt.Errorf("history reaches back only to tick %d", earliest)
	}
	i, _ := slices.BinarySearchFunc(h.entries, tick, func(e *Entry, tick int64) int {
		return cmp.Compare(e.Before.Tick, tick)
	})
	return i, nil
}

// Truncate drops the entries from index i on and marks them as Rewound. The caller must have
// reverted them.
func (h *History) Truncate(i int) {
	h.noteRewrite()
	for _, e := range h.entries[i:] {
		for part := e; part != nil; part = part.original {
			part.Rewound = true
		}
		h.bytes -= e.bytes
	}
	clear(h.entries[i:])
	h.entries = h.entries[:i]
}
