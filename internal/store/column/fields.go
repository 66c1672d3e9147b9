package column

import (
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/value"
)

// maxPlainRowBytes is the size of the largest Go value that is copied whole, even if only some of
// its fields are wanted.
const maxPlainRowBytes = 256

// Detached returns the layout for copies of l's pages that are read while the game runs. That is l
// itself, unless its Go values share memory with the game or need the game's code to be read.
func (l *Layout) Detached() *Layout {
	if l.Go == nil {
		return l
	}
	hasGameRefs := l.External && value.MayRefer(l.Type)
	if isPlainData(l.Go) && l.Go.Size() <= maxPlainRowBytes && !hasGameRefs {
		return l
	}
	return NewLayout(l.Component)
}

// isPlainData reports whether t consists only of booleans, numbers and strings.
func isPlainData(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlainData(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isPlainData(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() == reflect.String || isPointerFree(t)
}

// CopyFields returns a dense copy of p in the layout to, which came from [Layout.Detached]. Only
// the given fields are sure to be valid in the copy. For a component that is not a struct, the
// one field is [Whole]. [Page.Release] recycles the copy.
func (p *Page) CopyFields(to *Layout, fields []int) *Page {
	out, ok := to.snapshotPool.Get().(*Page)
	if !ok {
		out = &Page{Layout: to, dense: true, vectors: to.newVectors(to.Capacity())}
	}
	out.N = p.N
	out.Present = p.Present
	if len(fields) == 0 || p.Present.Empty() {
		return out
	}

	buf := listPool.Get().(*[3]List)
	defer listPool.Put(buf)
	slots := p.Present.List(&buf[0])
	rows := p.RowsOf(slots, &buf[1])
	if to.Go != nil {
		fields = []int{Whole} // One column holds the whole Go value.
	}
	for _, field := range fields {
		i := max(field, 0)
		if to == p.Layout {
			to.columns[i].move(out.vectors[i], slots, p.vectors[i], rows, false)
		} else {
			out.convertField(field, slots, p, rows)
		}
	}
	return out
}

// convertField copies one field from the Go values of src to its own column in p.
func (p *Page) convertField(field int, slots []uint16, src *Page, rows []uint16) {
	var path []int
	if field != Whole {
		path = []int{field}
	}
	from, to := src.Layout.Part(path), p.Layout.Part(path)
	sameKind := from.Kind != reflect.Invalid && from.Kind == to.Kind
	switch {
	case sameKind && from.Kind == reflect.String:
		Move[string](p.Strided(to), slots, src.Strided(from), rows)
	case sameKind && from.size == 8:
		Move[[8]byte](p.Strided(to), slots, src.Strided(from), rows)
	case sameKind && from.size == 4:
		Move[[4]byte](p.Strided(to), slots, src.Strided(from), rows)
	default:
		for _, slot := range slots {
			p.Set(int(slot), field, src.Get(int(slot), field))
		}
	}
}
