package brp

import "slices"

// screenReads remembers which components a screen reads. The game is held while it does, and it asks
// for them one at a time, so the first request of each refresh fetches all those of the last.
type screenReads struct {
	// current has the components that have been reported since the last pull of the structure.
	current []int
	// now has the components that the screen has asked for since then, and before those of its refresh before.
	now, before []int
}

// begin notes a pull of the structure.
func (s *screenReads) begin() {
	s.current = nil
	if len(s.now) > 0 {
		s.before = s.now
		s.now = nil
	}
}

// widen returns the components to request when the screen asks for some. It returns none if those are current.
func (s *screenReads) widen(wanted []int) []int {
	s.now = append(s.now, wanted...)
	isCurrent := func(c int) bool { return slices.Contains(s.current, c) }
	missing := slices.DeleteFunc(slices.Clone(wanted), isCurrent)
	if len(missing) == 0 {
		return nil
	}
	all := slices.DeleteFunc(slices.Concat(missing, s.before), isCurrent)
	slices.Sort(all)
	return slices.Compact(all)
}
