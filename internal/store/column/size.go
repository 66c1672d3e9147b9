package column

// RowBytes returns the bytes that one row takes in a page, without what the row refers to.
func (l *Layout) RowBytes() (total int) {
	for i := range l.columns {
		total += int(l.columns[i].size)
	}
	return total
}

// PointerFree reports whether the values consist only of booleans and numbers.
func (l *Layout) PointerFree() bool {
	for i := range l.columns {
		if !l.columns[i].pointerFree {
			return false
		}
	}
	return true
}

// ReferencedBytes estimates the memory that the given rows of p refer to, such as the text of their
// strings. It skips the rows that p lacks.
func (p *Page) ReferencedBytes(rows *Mask) (total int) {
	present := *rows
	present.And(p.Rows())
	if present.Empty() {
		return 0
	}
	for i := range p.Layout.columns {
		col := &p.Layout.columns[i]
		if col.pointerFree {
			continue
		}
		for slot := range present.Slots() {
			total += col.referencedBytes(p.vectors[i], p.row(slot))
		}
	}
	return total
}
