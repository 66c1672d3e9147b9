package capability

import "errors"

// Set says what a world can do. It holds the reason for each capability that the world lacks, so
// the zero Set can do everything. A reason is shown to users as it is.
type Set [count]string

// Can reports whether the world has c.
func (s *Set) Can(c Capability) bool { return s[c] == "" }

// Reason returns why the world lacks c, or "" if it has c.
func (s *Set) Reason(c Capability) string { return s[c] }

// Require returns the reason as an error if the world lacks c.
func (s *Set) Require(c Capability) error {
	if s.Can(c) {
		return nil
	}
	return errors.New(s[c])
}

// Deny takes the capabilities away. One that is missing already keeps its first reason.
func (s *Set) Deny(reason string, missing ...Capability) {
	for _, c := range missing {
		if s.Can(c) {
			s[c] = reason
		}
	}
}

// Owned returns the capabilities of a world that holds its own data and runs its own systems.
func Owned() Set {
	return Set{Seek: "only a recording knows its future"}
}

// Game returns the most that a live game with its own ECS and main loop can do. An engine starts
// from it, and denies more.
func Game() Set {
	s := Owned()
	s.Deny("the game's own ECS has no transactions, so a failed edit is put back as far as the game allows", Rollback)
	s.Deny("the game's own ECS gives out its ids, so an entity that returns has a new one", KeepIDs)
	s.Deny("the game's systems do not say what they read and write", DeclaredAccess)
	s.Deny("the game's own components have a history while you step, and if you record them", FullHistory)
	s.Deny("only component data went back; whatever else the game keeps stays as it is", FullRewind)
	s.Deny("the game decides when its data may be read", DirectReads)
	return s
}

// Sampled returns s without what needs a view of each system run.
func Sampled(s Set) Set {
	s[FullHistory] = "the game's own components have a history only while you record them, and it is sampled"
	s.Deny("a tick here is one look at the game, which misses what comes and goes between two", ExactHistory)
	s.Deny("this game is only sampled, so its time can only be paused",
		Tick, ListSystems, SwitchSystems, ScriptSystems, SetRate, Rewind)
	return s
}
