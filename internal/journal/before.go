package journal

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/names"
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
	if _, copied := tx.copies[key]; copied || tx.mode < RecordOld || t.Shared() {
		tx.remember(t, p)
	} else if rows := changes(p); !rows.Empty() {
		tx.keep(key, before{p.Copy(&rows), true})
	}
	return p
}

func (tx *Tx) remember(t *Table, p *column.Page) {
	key := pageKey{t.Layout, p.N}
	old, copied := tx.copies[key]
	if tx.mode < RecordOld || copied && !old.partial {
		return
	}
	whole := p.Snapshot()
	if copied {
		whole.Expand()
		whole.Restore(old.Page, old.Present)
	}
	tx.keep(key, before{Page: whole})
}

func (tx *Tx) keep(key pageKey, old before) {
	if tx.copies == nil {
		tx.copies = map[pageKey]before{}
	}
	tx.copies[key] = old
}

// Seal turns the pages edited so far into patches. It reports a write that went
// through a slice, map or pointer of a component declared only as read.
func (tx *Tx) Seal() (err error) {
	var patches Patches
	for key, old := range tx.copies {
		t := tx.store.current(key.layout)
		now := t.data.Page(key.n)
		patch := Patch{Rows: old.Present, Old: old.Page}
		if !old.partial {
			patch.Rows = old.Diff(now)
			if !patch.Rows.Empty() && !tx.mayWrite(t) && now.Present == old.Present {
				err = fmt.Errorf("it writes inside %s, which it declared only as read", names.Quote(t.Name))
			}
			patch.Old = old.Reduce(&patch.Rows)
		}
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
	clear(tx.copies)
	clear(tx.cursors)
	if len(patches) < cap(patches)/2 {
		patches = slices.Clone(patches)
	}
	if patches != nil {
		tx.records = append(tx.records, patches.sorted())
	}
	return err
}
