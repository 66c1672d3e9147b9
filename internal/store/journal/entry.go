package journal

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Cause says what kind of author made a transaction.
type Cause uint8

// The causes.
const (
	ByUser   Cause = iota // a command
	ByGame                // the game, outside any system
	ByTick                // a system in its turn; or, with no name, a tick in which none was left to run
	ByStep                // a system run alone, out of turn
	ByAlways              // a system that runs while the world is paused
	ByRewind              // back or rewind
)

// Author is who made a transaction.
type Author struct {
	Cause Cause
	Name  string // the system, or the text of the command
}

// IsRun reports whether the transaction is a system run that back counts.
func (a Author) IsRun() bool { return (a.Cause == ByTick || a.Cause == ByStep) && a.Name != "" }

// Entry is a committed transaction. Only Rewound changes afterwards, until [History.Recycle].
type Entry struct {
	Author
	Before, After Meta
	Records       []Record
	// Rewound is set once back or rewind has taken the entry out of history.
	Rewound  bool
	Coverage Coverage
	// Warnings says what of the transaction a foreign game did not get.
	Warnings []string

	whole    *Entry // the entry that this is a part of, if any
	bytes    int
	borrowed []*column.Page // the snapshots that its patches have as Old
	idle     bool           // it was made during a pause, by the game
	authors  []string       // of the idle entries that it merges
}

// Record is a step of a transaction: [Patches], [Naming] or [Redefinition].
type Record interface{ weigh() int }

// Patches are changes to distinct pages, with spawns and despawns first.
type Patches []Patch

// Patch is a change to one page.
type Patch struct {
	Rows column.Mask
	// Old and New hold those of Rows that were present before and after. Systems
	// record only Old, unless someone is following the changes.
	Old, New *column.Page
}

// NameChange is a change to one entity's name.
type NameChange struct {
	Entity   schema.Entity
	Old, New string
}

// Redefinition replaces a component with all its data. From is nil when it is
// first defined, and To when it is dropped.
type Redefinition struct {
	From, To *column.Layout
	Old, New []*column.Page
	// Renamed maps the new name of a field to its old one.
	Renamed map[string]string
}

func (ps Patches) weigh() (total int) {
	for i := range ps {
		total += int(unsafe.Sizeof(ps[i])) + ps[i].Old.Bytes() + ps[i].New.Bytes()
	}
	return total
}

func (n NameChange) weigh() int { return int(unsafe.Sizeof(n)) + len(n.Old) + len(n.New) }

func (r *Redefinition) weigh() (total int) {
	for _, pages := range [][]*column.Page{r.Old, r.New} {
		for _, p := range pages {
			total += p.Bytes()
		}
	}
	return total
}

// Bytes estimates the memory that e keeps alive.
func (e *Entry) Bytes() int { return e.bytes }

func (e *Entry) weigh() {
	const perRecord, perTimer = 48, 96
	e.bytes = int(unsafe.Sizeof(*e)) + len(e.Name)
	for _, r := range e.Records {
		e.bytes += perRecord + r.weigh()
	}
	if e.Before.Timers[e.stream()] != e.After.Timers[e.stream()] {
		e.bytes += perTimer * max(len(e.After.Timers), 8)
	}
}

// stream names the author's timer and random stream.
func (a Author) stream() string {
	if a.Cause == ByUser || a.Cause == ByGame {
		return ""
	}
	return a.Name
}

// Tick returns the number, from 1, of the tick in which e was made. Between
// ticks it is the number of the last one.
func (e *Entry) Tick() int64 {
	if e.Cause == ByTick || e.Before.Done != "" {
		return e.Before.Tick + 1
	}
	return e.Before.Tick
}

// Patches yields every patch of e, oldest first.
func (e *Entry) Patches() iter.Seq[*Patch] {
	return func(yield func(*Patch) bool) {
		for _, r := range e.Records {
			patches, _ := r.(Patches)
			for i := range patches {
				if !yield(&patches[i]) {
					return
				}
			}
		}
	}
}

// Spawned reports whether e spawned the entity.
func (e *Entry) Spawned(entity schema.Entity) bool {
	n, slot := column.Locate(entity)
	for p := range e.Patches() {
		if p.Old.Layout == backend.Alive && p.Old.N == n && p.Rows.Has(slot) {
			return !p.Old.Has(slot)
		}
	}
	return false
}

// Redefines returns the name of a component whose definition e changed, or "".
func (e *Entry) Redefines() string {
	for _, r := range e.Records {
		if r, ok := r.(*Redefinition); ok && r.To != nil {
			return r.To.Name
		} else if ok {
			return r.From.Name
		}
	}
	return ""
}

// OutlastsRewind reports whether e defined a component, or did nothing but add, replace or drop systems.
func (e *Entry) OutlastsRewind() bool {
	return e.Redefines() != "" || (len(e.Records) == 0 && !slices.Equal(e.Before.Systems, e.After.Systems))
}

// Touched counts the entities that e changed.
func (e *Entry) Touched() (n int) {
	if len(e.Records) == 0 {
		return 0
	}
	if ps, ok := e.Records[0].(Patches); ok && len(e.Records) == 1 && len(ps) > 0 && ps[0].Old.Layout == ps[len(ps)-1].Old.Layout && !ps[0].Old.Layout.Resource {
		for i := range ps { // one component, so no entity comes twice
			n += ps[i].Rows.Count()
		}
		return n
	}
	pages := map[uint64]*column.Mask{}
	at := func(page uint64) *column.Mask {
		if pages[page] == nil {
			pages[page] = new(column.Mask)
		}
		return pages[page]
	}
	for p := range e.Patches() {
		if !p.Old.Layout.Resource {
			at(p.Old.N).Or(&p.Rows)
		}
	}
	for _, r := range e.Records {
		if naming, ok := r.(NameChange); ok && naming.New != "" {
			page, slot := column.Locate(naming.Entity)
			at(page).Add(slot)
		}
	}
	for _, rows := range pages {
		n += rows.Count()
	}
	return n
}
