package journal

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

const (
	// maxRedoBytes limits the newer values that one page of a [Past] keeps for moving forward.
	maxRedoBytes = 128 << 10
	// maxShortMove is the most spans that a page crosses one at a time. A longer move is a jump.
	maxShortMove = 256
)

// pastTable is one table of a [Past]. It implements [backend.Table].
type pastTable struct {
	past   *Past
	layout *column.Layout
	// spans holds every patch to the table, oldest first.
	spans []span
	pages map[uint64]*pastPage
	// numbers lists, in order, the pages that have or have had rows. It is nil until Seek needs it.
	numbers []uint64
}

// span is the patches that one record made to one table, in order of page number.
type span struct {
	position int64
	patches  Patches
}

// pastPage is a dense copy of a page, as it was at some point in history.
type pastPage struct {
	*column.Page
	// nextSpan counts the spans whose changes the page includes.
	nextSpan int
	// redo holds the new values of the spans from nextSpan up to redoEnd, newest first.
	redo      []redoPatch
	redoEnd   int
	redoBytes int
}

type redoPatch struct {
	span   int
	rows   *column.Mask
	values *column.Page
}

func (t *pastTable) addSpan(position int64, patches Patches) {
	t.spans = append(t.spans, span{position, patches})
	if t.numbers != nil {
		t.addNumbers(patches)
	}
}

func (t *pastTable) addNumbers(patches Patches) {
	for i := range patches {
		if at, known := slices.BinarySearch(t.numbers, patches[i].Old.N); !known {
			t.numbers = slices.Insert(t.numbers, at, patches[i].Old.N)
		}
	}
}

// spansBefore returns how many spans precede a position.
func (t *pastTable) spansBefore(position int64) int {
	return countBefore(t.spans, position, func(s span) int64 { return s.position })
}

// forgetFrom drops the spans from a position on, and the pages that depend on them.
func (t *pastTable) forgetFrom(position int64) {
	kept := t.spansBefore(position)
	if kept < len(t.spans) {
		t.spans = slices.Delete(t.spans, kept, len(t.spans))
		maps.DeleteFunc(t.pages, func(_ uint64, p *pastPage) bool { return p.redoEnd > kept })
	}
}

// find returns the span's patch to page n, or nil.
func (s span) find(n uint64) *Patch {
	// A system often patches consecutive pages, so try that position before searching.
	if guess := n - s.patches[0].Old.N; guess < uint64(len(s.patches)) && s.patches[guess].Old.N == n {
		return &s.patches[guess]
	}
	low, high := 0, len(s.patches)
	for low < high {
		middle := (low + high) / 2
		switch cmp.Compare(s.patches[middle].Old.N, n) {
		case 0:
			return &s.patches[middle]
		case -1:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// mustBeRecorded fails if history may lack changes to the table since the view's position.
func (t *pastTable) mustBeRecorded() {
	p := t.past
	if IsExternal(t.layout) {
		if err := p.source.CheckRecorded(t.layout, p.store.Meta.Tick); err != nil {
			Fail("%w", err)
		}
	}
}

func (t *pastTable) Len() (rows int) {
	for p := t.Seek(0); p != nil; p = t.Seek(p.N + 1) {
		rows += p.Present.Count()
	}
	return rows
}

func (t *pastTable) Edit(uint64) *column.Page {
	Fail("the past cannot be changed")
	return nil
}

func (t *pastTable) Page(n uint64) *column.Page {
	t.mustBeRecorded()
	return t.pageAtPosition(n)
}

func (t *pastTable) Seek(n uint64) *column.Page {
	t.mustBeRecorded()
	if t.numbers == nil {
		present := t.presentNumbers()
		t.past.catchUp()
		t.numbers = present
		for _, s := range t.spans {
			t.addNumbers(s.patches)
		}
	}
	from, _ := slices.BinarySearch(t.numbers, n)
	for _, n := range t.numbers[from:] {
		if p := t.pageAtPosition(n); p != nil {
			return p
		}
	}
	return nil
}

// presentNumbers returns the sorted numbers of the pages that the table has now. It is never nil.
func (t *pastTable) presentNumbers() []uint64 {
	numbers := []uint64{}
	if shadow := t.past.source.Shadow[t.layout]; shadow != nil {
		return append(numbers, slices.Sorted(maps.Keys(shadow))...)
	}
	if present := t.past.source.Present.store.tableOf(t.layout); present != nil {
		for p := present.data.Seek(0); p != nil; p = present.data.Seek(p.N + 1) {
			numbers = append(numbers, p.N)
		}
	}
	return numbers
}

// presentPage returns page n as it is after the last entry, or nil.
func (t *pastTable) presentPage(n uint64) *column.Page {
	if shadow := t.past.source.Shadow[t.layout]; shadow != nil {
		return shadow[n]
	}
	if present := t.past.source.Present.store.tableOf(t.layout); present != nil {
		return present.data.Page(n)
	}
	return nil
}

// pageAtPosition returns page n as it was at the view's position, or nil if it had no rows.
func (t *pastTable) pageAtPosition(n uint64) *column.Page {
	t.past.catchUp()
	target := t.spansBefore(t.past.position)
	var page *column.Page
	p := t.pages[n]
	if p == nil && target == len(t.spans) {
		page = t.presentPage(n)
	} else {
		page = t.movePage(p, n, target).Page
	}
	if page.Rows().Empty() {
		return nil
	}
	return page
}

// movePage brings page n to just before the target span. p is the page as it is cached, or nil.
func (t *pastTable) movePage(p *pastPage, n uint64, target int) *pastPage {
	switch {
	case p == nil || target > p.nextSpan+maxShortMove:
		p = t.loadPage(n, target)
	case target > p.redoEnd:
		// History holds no new values, so the page returns from further ahead and keeps them as it goes.
		p = t.loadPage(n, t.lookAhead(n, target))
		t.stepBack(p, target)
	case target >= p.nextSpan:
		p.stepForward(target)
	case t.past.OneWay || target < p.nextSpan-maxShortMove:
		t.jumpBack(p, target)
	default:
		t.stepBack(p, target)
	}
	return p
}

// loadPage copies page n from the present, and takes it back to just before the target span.
func (t *pastTable) loadPage(n uint64, target int) *pastPage {
	present := t.presentPage(n)
	t.past.catchUp()
	t.past.source.Present.reserve(t.layout.Capacity() * t.layout.RowBytes())
	p := &pastPage{Page: column.NewPage(t.layout, n), nextSpan: len(t.spans)}
	p.Expand()
	if present != nil {
		p.Restore(present, present.Present)
	}
	t.jumpBack(p, target)
	t.pages[n] = p
	return p
}

// jumpBack takes p back to just before the target span. It writes each row once, from the oldest
// patch that has it.
func (t *pastTable) jumpBack(p *pastPage, target int) {
	var restored column.Mask
	for _, s := range t.spans[target:p.nextSpan] {
		patch := s.find(p.N)
		if patch == nil {
			continue
		}
		rows := patch.Rows
		rows.AndNot(&restored)
		if !rows.Empty() {
			p.Restore(patch.Old, rows)
			restored.Or(&rows)
		}
	}
	*p = pastPage{Page: p.Page, nextSpan: target, redoEnd: target}
}

// lookAhead returns the furthest span from which page n can step back to target and keep every new
// value on the way.
func (t *pastTable) lookAhead(n uint64, target int) int {
	end := target
	bytes := 0
	for ; end < min(len(t.spans), target+maxShortMove); end++ {
		if patch := t.spans[end].find(n); patch != nil {
			bytes += patch.Old.Bytes()
		}
		if bytes > maxRedoBytes {
			break
		}
	}
	return end
}

// stepBack takes p back to just before the target span, and keeps the values that it replaces.
func (t *pastTable) stepBack(p *pastPage, target int) {
	for p.nextSpan > target {
		p.nextSpan--
		patch := t.spans[p.nextSpan].find(p.N)
		if patch == nil {
			continue
		}
		values := p.Copy(&patch.Rows)
		p.redo = append(p.redo, redoPatch{p.nextSpan, &patch.Rows, values})
		p.redoBytes += values.Bytes()
		p.Restore(patch.Old, patch.Rows)

		for p.redoBytes > maxRedoBytes && len(p.redo) > 1 {
			p.redoEnd = p.redo[0].span
			p.redoBytes -= p.redo[0].values.Bytes()
			p.redo[0] = redoPatch{}
			p.redo = p.redo[1:]
		}
	}
}

// stepForward brings p to just before the target span, which must not be beyond redoEnd.
func (p *pastPage) stepForward(target int) {
	for last := len(p.redo) - 1; last >= 0 && p.redo[last].span < target; last-- {
		next := p.redo[last]
		p.Restore(next.values, *next.rows)
		p.redoBytes -= next.values.Bytes()
		p.redo = slices.Delete(p.redo, last, last+1)
	}
	p.nextSpan = target
}
