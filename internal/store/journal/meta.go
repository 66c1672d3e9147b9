package journal

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// DefaultRate is the ticks a second of a new world.
const DefaultRate = 60

// CheckRate refuses a number of ticks a second that no clock can keep.
func CheckRate(rate float64) error {
	if rate >= 0.001 && rate <= 1e6 {
		return nil
	}
	return errors.New("the rate must be from 0.001 to 1000000 ticks a second")
}

// Meta is the state of a world apart from its entities. Its maps and slices are
// replaced, never changed, so a copy is a snapshot.
type Meta struct {
	Clock
	Timers   map[string]Timer // by system; "" is for commands, and for the game outside systems
	Systems  []*System        // in running order
	Disabled map[string]bool
}

// Clock is where a world stands in time.
type Clock struct {
	Tick   int64   // whole ticks completed
	Done   string  // in mid-tick, the system that ran last
	DT     float64 // in mid-tick, the seconds that this tick lasts
	Time   float64 // the seconds that the completed ticks lasted
	Rate   float64
	Seed   int64
	NextID schema.Entity
}

// Timer is the state of one system.
type Timer struct {
	Time  float64 // when its interval began
	Tick  int64
	Draws uint64 // how many of its runs used random numbers
}

// System is the definition of a system.
type System struct {
	Name          string
	Reads, Writes []string // no name is in both
	// Declared makes touching any other component an error.
	Declared bool
	Every    Interval
	Always   bool
	Parallel bool

	// At most one body is set. With none, this is a Go system known only from a file.
	Run    func(*Tx) error
	Script *Script
	// External marks a function that a foreign game calls from its own loop, asking leave first.
	External bool
}

// Native reports whether the system is the running game's own.
func (s *System) Native() bool { return s.Run != nil || s.External }

// Script is the source of a system written in the command language.
type Script struct {
	Source string         // the whole system command
	Vars   *schema.Object // the outer variables that it captured
	File   string         // where it was written, for errors
	Line   int
}

// Interval is a length of time or a number of ticks. The zero value is none.
type Interval struct {
	Duration time.Duration
	Ticks    int64
}

func (i Interval) String() string {
	if i.Ticks > 0 {
		return names.Count(i.Ticks, "tick")
	}
	return i.Duration.String()
}

// Index returns the place of the system with exactly this name, or -1.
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

// Put adds sys at the end, or replaces its namesake in place. With before or
// after, it goes next to that system instead.
func (m *Meta) Put(sys *System, before, after string) error {
	at := m.Index(sys.Name)
	if at < 0 || m.Systems[at].Every != sys.Every {
		m.restart(sys.Name)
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
		m.unlist(at)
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
		m.unlist(at)
		m.Timers, m.Disabled = with(m.Timers, name, Timer{}), with(m.Disabled, name, false)
	}
}

func (m *Meta) unlist(at int) {
	if m.Done == m.Systems[at].Name {
		m.Done = m.nameBefore(at)
	}
	m.Systems = slices.Delete(slices.Clone(m.Systems), at, at+1)
}

func (m *Meta) nameBefore(at int) string {
	if at <= 0 {
		return ""
	}
	return m.Systems[at-1].Name
}

// Enable switches a system on or off. Its interval starts again when it comes on.
func (m *Meta) Enable(name string, on bool) {
	if m.Disabled[name] == on {
		m.Disabled = with(m.Disabled, name, !on)
		if on {
			m.restart(name)
		}
	}
}

func (m *Meta) restart(name string) {
	m.SetTimer(name, Timer{Time: m.Time, Tick: m.Tick, Draws: m.Timers[name].Draws})
}

// SetTimer replaces one timer.
func (m *Meta) SetTimer(name string, t Timer) { m.Timers = with(m.Timers, name, t) }

// Reseed starts every random stream afresh.
func (m *Meta) Reseed(seed int64) {
	m.Seed = seed
	for name, t := range m.Timers {
		t.Draws = 0
		m.SetTimer(name, t)
	}
}

// with returns a copy of m with one entry changed. It keeps no zero values.
func with[V comparable](m map[string]V, key string, v V) map[string]V {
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

// rewindTo takes the clocks back to past. Systems and their toggles stay as they are.
func (m *Meta) rewindTo(past Meta) {
	m.Clock, m.Timers = past.Clock, past.Timers
	for at := past.Index(m.Done); m.Done != "" && m.Index(m.Done) < 0; at-- {
		m.Done = past.nameBefore(at)
	}
	for _, old := range past.Systems {
		if m.Index(old.Name) < 0 {
			m.SetTimer(old.Name, Timer{})
		}
	}
	m.Systems = slices.Clone(m.Systems)
	for i, sys := range m.Systems {
		if at := past.Index(sys.Name); at < 0 || past.Systems[at].Every != sys.Every || past.Disabled[sys.Name] {
			m.restart(sys.Name)
		}
		if sys.Script == nil {
			continue
		}
		if vars := unmake(sys.Script.Vars, m.NextID).(*schema.Object); !schema.Equal(vars, sys.Script.Vars) {
			changed, script := *sys, *sys.Script
			script.Vars, changed.Script = vars, &script
			m.Systems[i] = &changed
		}
	}
}
