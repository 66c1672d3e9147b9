package column

import "sync"

// slab hands out the vectors of dense pages so that those of one column lie side by side in memory.
// A scan then reads long runs of addresses, which the processor prefetches and translates faster.
//
// A run stays allocated while any of its pages is in use, so runs grow only as the table does.
type slab struct {
	mu        sync.Mutex
	free      []vector // for each column, what is left of the current run
	pagesLeft int      // how many pages fit in that
	allocated int      // how many pages have been handed out
}

// maxRunBytes bounds a run, counting all the columns of its pages.
const maxRunBytes = 1 << 20

// take returns zeroed vectors with a row for every slot of a page. The layout must have no pointers,
// because a page that is no longer used would keep what they point to alive.
func (s *slab) take(l *Layout) []vector {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pagesLeft == 0 {
		mostPages := maxRunBytes / max(l.RowBytes()*PageSize, 1)
		s.pagesLeft = max(min(s.allocated/8, mostPages), 1)
		s.free = l.newVectors(s.pagesLeft * PageSize)
	}
	s.pagesLeft--
	s.allocated++

	vectors := make([]vector, len(s.free))
	for i, run := range s.free {
		vectors[i] = vector{run.slice.Slice3(0, PageSize, PageSize), run.base}
		if s.pagesLeft > 0 {
			s.free[i] = vector{run.slice.Slice(PageSize, run.slice.Len()), l.columns[i].at(run, PageSize)}
		}
	}
	if s.pagesLeft == 0 {
		s.free = nil
	}
	return vectors
}
