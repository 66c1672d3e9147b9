package journal

import (
	"cmp"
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
	ByTick                // a system during a tick or, with no name, a tick that had no system left to run
	ByStep                // a system that was run alone, outside the order of the tick
	ByAlways              // a system that runs while the world is paused
	ByRewind              // the back or rewind command
)

// Role says what part of a tick a system's transaction is.
type Role uint8

// The roles. History credits each to the system, but only a turn counts as a step.
const (
	AsTurn     Role = iota // the system's own run
	AsCommands             // the changes that the system deferred, which its engine has now made
	AsBuiltin              // the work of a [System.Builtin] system
)

// Author identifies who made a transaction.
type Author struct {
	Cause Cause
	Name  string // the system, or the text of the command
	Role  Role
}

// IsRun reports whether the transaction is a system run, which is the unit that the back command
// counts.
func (a Author) IsRun() bool { return a.IsSystem() && a.Role == AsTurn }

// IsSystem reports whether a system made the transaction, in any role.
func (a Author) IsSystem() bool { return (a.Cause == ByTick || a.Cause == ByStep) && a.Name != "" }

// Entry is the record of a committed transaction. Apart from Rewound, it does not change until
// [History.Recycle] empties it.
type Entry struct {
	Author
	Before  Meta
	After   Meta
	Records []Record
	// Rewound is set once the back or rewind command has removed the entry from history.
	Rewound  bool
	Coverage Coverage
	// Warnings describes the parts of the transaction that were not written to an external game.
	Warnings []string
	// Sources has the lines of the game that made the changes, if its engine tracks them.
	Sources []Source

	// leftovers holds some of the patches that [Shadow.Restrict] took out of Records, newest first.
	leftovers Patches

	original *Entry // the entry that [Shadow.Restrict] made this one from, if any
	bytes    int
	borrowed []*column.Page // the pooled snapshots that the patches use as Old
	idle     bool           // whether the game made the entry during a pause
	authors  []string       // the authors of the idle entries that were merged into this one
}

// Record is one step of a transaction: [Patches], [NameChange] or [*Redefinition].
type Record interface{ estimateBytes() int }

// Patches are changes to distinct pages, with spawns and despawns first.
type Patches []Patch

// Patch is a change to one page.
type Patch struct {
	// Rows holds the slots that changed.
	Rows column.Mask
	// Old and New hold the values of Rows before and after the change. A slot that was absent is
	// absent from the page. For a system, New is nil unless the changes have a subscriber.
	Old, New *column.Page
}

// NameChange is a change to one entity's name.
type NameChange struct {
	Entity   schema.Entity
	Old, New string
}

// Redefinition replaces a component's definition and all its data. From is nil when the component
// is first defined, and To is nil when it is dropped.
type Redefinition struct {
	From, To *column.Layout
	Old, New []*column.Page
	// Renamed maps the new name of a field to its old one.
	Renamed map[string]string
}

func (ps Patches) estimateBytes() (total int) {
	for i := range ps {
		total += int(unsafe.Sizeof(ps[i])) + ps[i].Old.Bytes() + ps[i].New.Bytes()
	}
	return total
}

func (n NameChange) estimateBytes() int { return int(unsafe.Sizeof(n)) + len(n.Old) + len(n.New) }

func (r *Redefinition) estimateBytes() (total int) {
	for _, pages := range [][]*column.Page{r.Old, r.New} {
		for _, p := range pages {
			total += p.Bytes()
		}
	}
	return total
}

// Bytes estimates the memory that e keeps alive.
func (e *Entry) Bytes() int { return e.bytes }

// estimateBytes computes the size that [Entry.Bytes] reports.
func (e *Entry) estimateBytes() {
	const (
		perRecord  = 48
		perTimer   = 96
		perPointer = 8
	)
	e.bytes = int(unsafe.Sizeof(*e)) + len(e.Name) + e.leftovers.estimateBytes()
	for _, r := range e.Records {
		e.bytes += perRecord + r.estimateBytes()
	}
	for _, source := range e.Sources {
		e.bytes += source.estimateBytes()
	}
	removedCode, addedCode := codeChange(&e.Before, &e.After)
	if removedCode+addedCode > 0 {
		// The entry also has its own copy of the list that changed.
		e.bytes += removedCode + addedCode + perPointer*(len(e.After.Systems)+len(e.After.Definitions.All()))
	}
	if e.Before.Timers[e.streamName()] != e.After.Timers[e.streamName()] {
		e.bytes += perTimer * max(len(e.After.Timers), 8)
	}
}

// streamName returns the key of the author's timer and random stream in [Meta.Timers].
func (a Author) streamName() string {
	if a.Cause == ByUser || a.Cause == ByGame {
		return ""
	}
	return a.Name
}

// Tick returns the number of the tick in which e was made, counting from 1. For an entry made
// between ticks, it returns the number of the last completed tick.
func (e *Entry) Tick() int64 {
	if e.Cause == ByTick || e.Before.LastSystem != "" {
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
		if r, ok := r.(*Redefinition); ok {
			return cmp.Or(r.To, r.From).Name
		}
	}
	return ""
}

// OutlastsRewind reports whether e's effect survives a rewind. That is so if e changed a
// component's definition, or did nothing but add, replace or drop systems and other scripts.
func (e *Entry) OutlastsRewind() bool {
	changedScripts := !slices.Equal(e.Before.Systems, e.After.Systems) || e.Before.Definitions != e.After.Definitions
	return e.Redefines() != "" || (len(e.Records) == 0 && changedScripts)
}

// Touched counts the entities that e changed.
func (e *Entry) Touched() (n int) {
	if len(e.Records) == 0 {
		return 0
	}
	if patches, ok := e.singleComponentPatches(); ok {
		// Within one component, no entity can appear twice.
		for i := range patches {
			n += patches[i].Rows.Count()
		}
		return n
	}

	pages := map[uint64]*column.Mask{}
	maskOf := func(page uint64) *column.Mask {
		if pages[page] == nil {
			pages[page] = new(column.Mask)
		}
		return pages[page]
	}
	for p := range e.Patches() {
		if !p.Old.Layout.Resource {
			maskOf(p.Old.N).Or(&p.Rows)
		}
	}
	for _, r := range e.Records {
		if change, ok := r.(NameChange); ok && change.New != "" {
			page, slot := column.Locate(change.Entity)
			maskOf(page).Add(slot)
		}
	}
	for _, rows := range pages {
		n += rows.Count()
	}
	return n
}

// singleComponentPatches returns e's patches if e changed one component and nothing else.
func (e *Entry) singleComponentPatches() (Patches, bool) {
	patches, ok := e.Records[0].(Patches)
	if !ok || len(e.Records) != 1 || len(patches) == 0 {
		return nil, false
	}
	first := patches[0].Old.Layout
	last := patches[len(patches)-1].Old.Layout
	return patches, first == last && !first.Resource
}

// sorted sorts ps in place by component name and page number, and returns it. Spawns and despawns
// come first, because [backend.Alive] has an empty name.
func (ps Patches) sorted() Patches {
	slices.SortFunc(ps, func(a, b Patch) int {
		return cmp.Or(cmp.Compare(a.Old.Layout.Name, b.Old.Layout.Name), cmp.Compare(a.Old.N, b.Old.N))
	})
	return ps
}
