package column

// Repeat stores in each of the given rows a deep copy of the value in the slot from. p must be
// dense.
func (p *Page) Repeat(from int, rows *Mask) {
	others := *rows
	others.Remove(from)
	if others.Empty() {
		return
	}
	p.Present.Or(&others)

	buf := listPool.Get().(*[3]List)
	defer listPool.Put(buf)
	to := others.List(&buf[0])
	source := buf[1][:len(to)]
	for i := range source {
		source[i] = uint16(from)
	}
	for i := range p.Layout.columns {
		p.Layout.columns[i].move(p.vectors[i], to, p.vectors[i], source, true)
	}
}
