package brp

import "slices"

// screenReads remembers which components a screen reads. The game is held while it does, and it asks
// for them one at a time, so the first request of each refresh fetches all those of the last.
type screenReads struct {
	// fetched has the components that are up to date in this refresh.
	fetched []int
	// asked has the components that the screen has asked for in this refresh.
	asked []int
	// askedLastTime has the components that the screen asked for in its previous refresh.
	askedLastTime []int
}

// beginRefresh notes a pull of the structure, with which each refresh starts.
func (s *screenReads) beginRefresh() {
	s.fetched = nil
	if len(s.asked) > 0 {
		s.askedLastTime = s.asked
		s.asked = nil
	}
}

// noteFetched marks components as up to date until the next refresh.
func (s *screenReads) noteFetched(components []int) { s.fetched = append(s.fetched, components...) }

// widen returns the components to request when the screen asks for some. It returns none if those
// are up to date.
func (s *screenReads) widen(wanted []int) []int {
	s.asked = append(s.asked, wanted...)
	isFetched := func(c int) bool { return slices.Contains(s.fetched, c) }
	missing := slices.DeleteFunc(slices.Clone(wanted), isFetched)
	if len(missing) == 0 {
		return nil
	}
	all := slices.DeleteFunc(slices.Concat(missing, s.askedLastTime), isFetched)
	slices.Sort(all)
	return slices.Compact(all)
}
