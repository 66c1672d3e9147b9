package column

import "bytes"

// PackChange returns the given rows of the snapshot old and of the page now, as two packed pages
// that must never be written to. The caller must not use old afterwards. A column that is the same
// in both is stored once.
func PackChange(old, now *Page, rows *Mask) (before, after *Page) {
	l := old.Layout
	missing := without(*rows, &old.Present)
	missing.Or(new(without(*rows, now.Rows())))
	if !missing.Empty() || !old.dense || !now.dense || !l.PointerFree() {
		return old.Reduce(rows), now.Copy(rows)
	}

	defer old.Release()
	before = old.extract(rows, false)
	after = &Page{Layout: l, N: before.N, Present: before.Present, rank: before.rank}
	after.vectors = append(after.vectors, before.vectors...)

	buf := listPool.Get().(*[3]List)
	defer listPool.Put(buf)
	slots := rows.List(&buf[0])
	for i := range l.columns {
		col := &l.columns[i]
		if !bytes.Equal(col.bytes(old.vectors[i], 0, PageSize), col.bytes(now.vectors[i], 0, PageSize)) {
			after.vectors[i] = col.newVector(len(slots))
			if !col.compress(after.vectors[i], now.vectors[i], rows) {
				col.move(after.vectors[i], allSlots[:len(slots)], now.vectors[i], slots, false)
			}
		}
	}
	return before, after
}
