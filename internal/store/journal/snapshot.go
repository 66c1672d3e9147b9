package journal

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// pageSnapshot holds a page's values from before the transaction first wrote to it.
type pageSnapshot struct {
	*column.Page
	// partial is set if Page holds only the rows that [Tx.Overwrite] was told would change.
	partial bool
	// after, if set, holds the new values of the rows of a partial snapshot.
	after *column.Page
}

// Overwrite is a faster [Tx.Edit] for a caller that knows which rows it is about to change, and
// that adds and removes none. changes returns those rows, given the page. Only they are copied, and
// [Tx.Seal] does not need to compare them.
func (tx *Tx) Overwrite(t *Table, n uint64, changes func(*column.Page) column.Mask) *column.Page {
	tx.cursor(t)
	tx.mustDeclareWrite(t)
	tx.mustBeWritable()

	tx.reservePage(t, n)
	p := t.editPage(n)
	key := pageKey{t.Layout, n}
	if _, copied := tx.snapshotIndex[key]; copied || tx.mode < RecordOld || t.HasReferences() {
		tx.snapshotPage(t, p)
	} else if rows := changes(p); !rows.Empty() {
		defer tx.stopRecordingClock(tx.startRecordingClock())
		tx.addSnapshot(key, pageSnapshot{Page: p.Snapshot(&rows), partial: true})
	}
	return p
}

// snapshotPage saves the old values of all of p, unless they are saved already or tx does not
// record.
func (tx *Tx) snapshotPage(t *Table, p *column.Page) {
	t.writes++
	key := pageKey{t.Layout, p.N}
	i, copied := tx.snapshotIndex[key]
	if tx.mode < RecordOld || (copied && !tx.snapshots[i].partial) {
		return
	}
	defer tx.stopRecordingClock(tx.startRecordingClock())
	whole := pageSnapshot{Page: p.Snapshot(&p.Present)}
	if !copied {
		tx.addSnapshot(key, whole)
		return
	}

	// The rows of the partial snapshot have changed in p, so take their old values from it.
	whole.Expand()
	whole.Restore(tx.snapshots[i].Page, tx.snapshots[i].Present)
	tx.snapshots[i] = whole
}

func (tx *Tx) addSnapshot(key pageKey, old pageSnapshot) {
	if tx.snapshotIndex == nil {
		tx.snapshotIndex = map[pageKey]int{}
	}
	tx.snapshotIndex[key] = len(tx.snapshots)
	tx.snapshots = append(tx.snapshots, old)
}

// makePatch returns a patch with the given rows of a snapshot, and of the page now if tx
// records new values.
//
// A system that changes much of a page is likely to do so in every tick. Its patch therefore
// borrows the dense snapshot instead of packing it, and [History.Recycle] releases the snapshot
// later. That is safe because such an entry has only old values, so no subscriber or undo list
// keeps it.
func (tx *Tx) makePatch(snapshot pageSnapshot, now *column.Page, rows column.Mask) Patch {
	old := snapshot.Page
	if snapshot.after != nil && tx.mode == RecordBoth {
		return Patch{Rows: rows, Old: old, New: snapshot.after}
	}
	if tx.mode == RecordBoth && !rows.Empty() {
		before, after := column.PackChange(old, now, &rows)
		return Patch{Rows: rows, Old: before, New: after}
	}
	largeChange := old.Dense() && rows.Count() >= column.DenseCopyThreshold
	if largeChange && tx.author.IsRun() && tx.mode == RecordOld && !tx.External() {
		old.Present.And(&rows)
		tx.borrowed = append(tx.borrowed, old)
		return Patch{Rows: rows, Old: old}
	}
	return Patch{Rows: rows, Old: old.Reduce(&rows)}
}

// Seal compares the pages edited so far with their snapshots, and records the differences as
// patches. It returns an error if the system wrote through a slice, map or pointer of a component
// that it declared only as read.
func (tx *Tx) Seal() (err error) {
	if len(tx.snapshots) > 0 {
		defer tx.stopRecordingClock(tx.startRecordingClock())
	}
	var patches Patches
	for _, old := range tx.snapshots {
		t := tx.store.tableOf(old.Layout)
		now := t.data.Page(old.N)
		rows := old.Present
		if !old.partial {
			rows = old.Diff(now)
			if !rows.Empty() && !tx.mayWrite(t) && now.Present == old.Present {
				err = fmt.Errorf("it writes inside %s, which it declared only as read", names.Quote(t.Name))
			}
		}
		patch := tx.makePatch(old, now, rows)
		if patch.Rows.Empty() {
			continue
		}
		if patches == nil {
			patches = make(Patches, 0, len(tx.snapshots))
		}
		patches = append(patches, patch)
	}

	tx.snapshots = nil
	clear(tx.snapshotIndex)
	clear(tx.cursors)

	// History keeps the slice, so do not leave it mostly unused.
	if len(patches) < cap(patches)/2 {
		patches = slices.Clone(patches)
	}
	if patches != nil {
		tx.records = append(tx.records, patches.sorted())
	}
	return err
}

// Pending seals the edits so far, and returns an entry that has only their records.
func (tx *Tx) Pending() (*Entry, error) {
	err := tx.Seal()
	return &Entry{Records: tx.records}, err
}
