package journal

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// before is how a page was when the transaction first wrote to it.
type before struct {
	*column.Page
	// partial is set if Page has just the rows that have changed.
	partial bool
}

// Overwrite is [Tx.Edit] for a caller that can tell from the page which rows it is
// about to change, adding or removing none. Only those are copied, and nothing is compared.
func (tx *Tx) Overwrite(t *Table, n uint64, changes func(*column.Page) column.Mask) *column.Page {
	tx.cursor(t)
	tx.mustDeclareWrite(t)
	tx.mustWrite()
	p, key := t.data.Edit(n), pageKey{t.Layout, n}
	if _, copied := tx.copied[key]; copied || tx.mode < RecordOld || t.Shared() {
		tx.remember(t, p)
	} else if rows := changes(p); !rows.Empty() {
		tx.keep(key, before{p.Snapshot(&rows), true})
	}
	return p
}

func (tx *Tx) remember(t *Table, p *column.Page) {
	key := pageKey{t.Layout, p.N}
	i, copied := tx.copied[key]
	if tx.mode < RecordOld || (copied && !tx.copies[i].partial) {
		return
	}
	whole := before{Page: p.Snapshot(&p.Present)}
	if !copied {
		tx.keep(key, whole)
		return
	}
	whole.Expand()
	whole.Restore(tx.copies[i].Page, tx.copies[i].Present)
	tx.copies[i] = whole
}

func (tx *Tx) keep(key pageKey, old before) {
	if tx.copied == nil {
		tx.copied = map[pageKey]int{}
	}
	tx.copied[key], tx.copies = len(tx.copies), append(tx.copies, old)
}

// reduce returns the given rows of a snapshot. A system that changes much of a page
// will do so in every tick, so its patch borrows the snapshot, for [History.Recycle].
// Such an entry has old values only, so no follower or undo list holds it.
func (tx *Tx) reduce(old *column.Page, rows column.Mask) Patch {
	if old.Dense() && rows.Count() >= column.DenseCopyThreshold && tx.author.IsRun() && tx.mode == RecordOld && !tx.External() {
		old.Present.And(&rows)
		tx.borrowed = append(tx.borrowed, old)
		return Patch{Rows: rows, Old: old}
	}
	return Patch{Rows: rows, Old: old.Reduce(&rows)}
}

// Seal turns the pages edited so far into patches. It reports a write that went
// through a slice, map or pointer of a component declared only as read.
func (tx *Tx) Seal() (err error) {
	var patches Patches
	for _, old := range tx.copies {
		t := tx.store.current(old.Layout)
		now, rows := t.data.Page(old.N), old.Present
		if !old.partial {
			rows = old.Diff(now)
			if !rows.Empty() && !tx.mayWrite(t) && now.Present == old.Present {
				err = fmt.Errorf("it writes inside %s, which it declared only as read", names.Quote(t.Name))
			}
		}
		patch := tx.reduce(old.Page, rows)
		if patch.Rows.Empty() {
			continue
		}
		if tx.mode == RecordBoth {
			patch.New = now.Copy(&patch.Rows)
		}
		if patches == nil {
			patches = make(Patches, 0, len(tx.copies))
		}
		patches = append(patches, patch)
	}
	tx.copies = nil
	clear(tx.copied)
	clear(tx.cursors)
	if len(patches) < cap(patches)/2 {
		patches = slices.Clone(patches)
	}
	if patches != nil {
		tx.records = append(tx.records, patches.sorted())
	}
	return err
}
