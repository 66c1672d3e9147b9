package journal

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// DefaultRate is the tick rate of a new world, in ticks per second.
const DefaultRate = 60

// CheckRate returns an error if a tick rate, in ticks per second, is out of range.
func CheckRate(rate float64) error {
	if rate >= 0.001 && rate <= 1e6 {
		return nil
	}
	return errors.New("the rate must be from 0.001 to 1000000 ticks a second")
}

// Meta is the state of a world apart from its entities. Its maps and slices are copied before any
// change, so a copy of a Meta is a snapshot.
type Meta struct {
	Clock
	// Timers is keyed by system name. The key "" is for commands, and for the game outside its
	// systems.
	Timers   map[string]Timer
	Systems  []*System // in running order
	Disabled map[string]bool
	// Definitions holds the functions, procedures and prefabs.
	Definitions *Definitions
}

// Clock is a world's position in time.
type Clock struct {
	Tick       int64         // the number of completed ticks
	LastSystem string        // during a tick, the system that ran last; between ticks, ""
	DT         float64       // during a tick, its length in seconds
	Time       float64       // the total length of the completed ticks, in seconds
	Rate       float64       // ticks per second
	Seed       int64         // the seed of all random streams
	NextID     schema.Entity // the id of the next entity to be spawned

	// An external game may call its systems repeatedly and in any order, so LastSystem is only the
	// furthest that it has come in the list of systems.
	Calls    int    // during an external game's tick, how many calls its frame has made
	LastCall string // the last of those calls, unless a script has run since

	// Replayed is, in a recording, how many of its changes have been applied.
	Replayed int
}

// Timer is the state that one system keeps between runs.
type Timer struct {
	Time  float64 // the world's time when the system's current interval began
	Tick  int64   // the world's tick when that interval began
	Draws uint64  // how many of the system's runs used random numbers
}

// Index returns the position of the system with exactly this name, or -1.
func (m *Meta) Index(name string) int {
	return slices.IndexFunc(m.Systems, func(s *System) bool { return s.Name == name })
}

// Resolve returns the system that a user means by name.
func (m *Meta) Resolve(name string) (*System, error) {
	all := make([]string, len(m.Systems))
	for i, s := range m.Systems {
		all[i] = s.Name
	}
	i, err := names.Resolve("system", name, all)
	if err != nil {
		return nil, err
	}
	return m.Systems[i], nil
}

// Put adds sys at the end of the running order, or replaces the system of the same name in place.
// If before or after names a system, sys goes next to that system instead.
func (m *Meta) Put(sys *System, before, after string) error {
	at := m.Index(sys.Name)
	if at < 0 || m.Systems[at].Every != sys.Every {
		m.restartInterval(sys.Name)
	}
	neighbour := before + after
	switch {
	case before != "" && after != "":
		return fmt.Errorf("system %s can go before one system or after one, not both", names.Quote(sys.Name))
	case neighbour == "" && at >= 0:
		m.Systems = slices.Clone(m.Systems)
		m.Systems[at] = sys
		return nil
	case neighbour == "":
		m.Systems = append(slices.Clip(m.Systems), sys)
		return nil
	}
	other, err := m.Resolve(neighbour)
	if err != nil {
		return err
	}
	if other.Name == sys.Name {
		return fmt.Errorf("system %s cannot go next to itself", names.Quote(sys.Name))
	}
	to := m.Index(other.Name)
	if after != "" {
		to++
	}
	if at >= 0 && (to == at || to == at+1) {
		return m.Put(sys, "", "")
	}
	if at >= 0 {
		m.removeAt(at)
		if at < to {
			to--
		}
	}
	m.Systems = slices.Insert(slices.Clone(m.Systems), to, sys)
	return nil
}

// Drop removes the system with exactly this name, if there is one.
func (m *Meta) Drop(name string) {
	if at := m.Index(name); at >= 0 {
		m.removeAt(at)
		m.Timers = withEntry(m.Timers, name, Timer{})
		m.Disabled = withEntry(m.Disabled, name, false)
	}
}

// removeAt removes a system from the running order. If that system ran last, the tick continues
// from its predecessor.
func (m *Meta) removeAt(at int) {
	if m.LastSystem == m.Systems[at].Name {
		m.LastSystem = m.previousName(at)
	}
	m.Systems = slices.Delete(slices.Clone(m.Systems), at, at+1)
}

// previousName returns the name of the system before position at, or "" if there is none.
func (m *Meta) previousName(at int) string {
	if at <= 0 {
		return ""
	}
	return m.Systems[at-1].Name
}

// Enable switches a system on or off. Switching it on restarts its interval.
func (m *Meta) Enable(name string, on bool) {
	if m.Disabled[name] == on {
		m.Disabled = withEntry(m.Disabled, name, !on)
		if on {
			m.restartInterval(name)
		}
	}
}

func (m *Meta) restartInterval(name string) {
	m.SetTimer(name, Timer{Time: m.Time, Tick: m.Tick, Draws: m.Timers[name].Draws})
}

// SetTimer replaces one timer.
func (m *Meta) SetTimer(name string, t Timer) { m.Timers = withEntry(m.Timers, name, t) }

// Reseed sets the seed and restarts every random stream.
func (m *Meta) Reseed(seed int64) {
	m.Seed = seed
	for name, t := range m.Timers {
		t.Draws = 0
		m.SetTimer(name, t)
	}
}

// withEntry returns m with one entry changed, without modifying m. Setting the zero value deletes
// the entry.
func withEntry[V comparable](m map[string]V, key string, v V) map[string]V {
	if m[key] == v {
		return m
	}
	out := make(map[string]V, len(m)+1)
	maps.Copy(out, m)
	var zero V
	out[key] = v
	if v == zero {
		delete(out, key)
	}
	return out
}

// rewindTo resets the clock and the timers to those of past. The list of systems, and which of them
// are enabled, stay as they are.
func (m *Meta) rewindTo(past Meta) {
	m.Clock = past.Clock
	m.Timers = past.Timers
	m.Definitions = m.Definitions.markRewound(m.NextID)

	// If the system that ran last has since been dropped, continue from its nearest predecessor.
	for at := past.Index(m.LastSystem); m.LastSystem != "" && m.Index(m.LastSystem) < 0; at-- {
		m.LastSystem = past.previousName(at)
	}
	for _, old := range past.Systems {
		if m.Index(old.Name) < 0 {
			m.SetTimer(old.Name, Timer{})
		}
	}
	m.Systems = slices.Clone(m.Systems)
	for i, sys := range m.Systems {
		at := past.Index(sys.Name)
		sameInterval := at >= 0 && past.Systems[at].Every == sys.Every
		if !sameInterval || past.Disabled[sys.Name] {
			m.restartInterval(sys.Name)
		}
		if sys.Script == nil {
			continue
		}

		// The script may have captured entities whose ids will now be reused.
		vars := markRewound(sys.Script.Vars, m.NextID).(*schema.Object)
		if !schema.Equal(vars, sys.Script.Vars) {
			script := *sys.Script
			script.Vars = vars
			changed := *sys
			changed.Script = &script
			m.Systems[i] = &changed
		}
	}
}
