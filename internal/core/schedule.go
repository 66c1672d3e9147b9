package core

import (
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// tickLength returns the length of the current tick in seconds. Between ticks, it returns the
// length of the next one.
func (w *World) tickLength() float64 {
	meta := &w.store.Meta
	switch {
	case meta.LastSystem != "":
		return meta.DT
	case w.pacedByGame:
		return w.gameDT
	default:
		return 1 / meta.Rate
	}
}

// runnable reports whether sys is enabled and has a body that can run here.
func (w *World) runnable(m *journal.Meta, sys *journal.System) bool {
	return !m.Disabled[sys.Name] && !sys.Builtin && w.loaded(sys)
}

// loaded reports whether sys has a body that can run here. A Go system that is known
// only from a file has none, and a script needs the interpreter.
func (w *World) loaded(sys *journal.System) bool {
	return sys.Native() || (sys.Script != nil && w.debugger != nil)
}

// due reports whether sys runs in the current tick, which lasts dt. If so, it also
// returns the seconds that the run simulates and the system's timer afterwards.
func due(m *journal.Meta, sys *journal.System, dt float64) (seconds float64, timer journal.Timer, ok bool) {
	timer = m.Timers[sys.Name]
	elapsed := m.Time + dt - timer.Time
	switch {
	case sys.Every.Ticks > 0:
		ok = m.Tick+1-timer.Tick >= sys.Every.Ticks
		seconds = elapsed
	case sys.Every.Duration > 0:
		// The slack of dt/1000 forgives rounding, so that 60 ticks of 1/60 s make a second.
		interval := sys.Every.Duration.Seconds()
		seconds = interval * math.Floor((elapsed+dt/1000)/interval)
		ok = seconds > 0
	default:
		return dt, timer, true
	}
	timer.Time += seconds
	timer.Tick = m.Tick + 1
	return seconds, timer, ok
}

// nextSystem returns the system whose turn is next in this tick, or nil.
func (w *World) nextSystem() *journal.System {
	if meta := &w.store.Meta; w.announced != "" && !meta.Disabled[w.announced] {
		if i := w.indexOfSystem(meta, w.announced); i >= 0 {
			return meta.Systems[i]
		}
	}
	return w.nextDue(&w.store.Meta, w.store.Meta.LastSystem, w.tickLength())
}

// nextDue returns the first system after the named one that runs in this tick, or nil.
func (w *World) nextDue(m *journal.Meta, after string, dt float64) *journal.System {
	for _, sys := range m.Systems[w.indexOfSystem(m, after)+1:] {
		if _, _, ok := due(m, sys, dt); ok && w.runnable(m, sys) {
			return sys
		}
	}
	return nil
}

// indexOfSystem is like [journal.Meta.Index], but starts where the last search ended. A tick asks for
// the systems in order, so it takes linear time in all.
func (w *World) indexOfSystem(m *journal.Meta, name string) int {
	for i := range m.Systems {
		at := (w.systemHint + i) % len(m.Systems)
		if m.Systems[at].Name == name {
			w.systemHint = at
			return at
		}
	}
	return -1
}

// nextGroup returns the systems to run next. It returns at most one unless parallel is set, in
// which case it returns as many as can run at the same time.
func (w *World) nextGroup(dt float64, parallel bool) (group []*journal.System) {
	meta := &w.store.Meta
	for sys := w.nextDue(meta, meta.LastSystem, dt); sys != nil; sys = w.nextDue(meta, sys.Name, dt) {
		conflicts := func(other *journal.System) bool {
			return writesDataOf(sys, other) || writesDataOf(other, sys)
		}
		if len(group) > 0 && (!sys.Parallel || slices.ContainsFunc(group, conflicts)) {
			break
		}
		group = append(group, sys)
		if !parallel || !sys.Parallel {
			break
		}
	}
	return group
}

// writesDataOf reports whether writer writes a component that other reads or writes.
func writesDataOf(writer, other *journal.System) bool {
	return slices.ContainsFunc(writer.Writes, func(name string) bool {
		return slices.Contains(other.Reads, name) || slices.Contains(other.Writes, name)
	})
}

// advanceClock ends the turn of sys in m, and completes the tick if no system is left.
func (w *World) advanceClock(m *journal.Meta, sys *journal.System, dt float64) {
	_, timer, _ := due(m, sys, dt)
	m.SetTimer(sys.Name, timer)
	m.LastSystem = sys.Name
	m.DT = dt
	m.LastCall = ""
	// An external game's tick ends with its frame, which may yet call any system again.
	if w.hostedGame() == nil && w.nextDue(m, sys.Name, dt) == nil {
		completeTick(m, dt)
	}
}

func completeTick(m *journal.Meta, dt float64) {
	m.Tick++
	m.Time += dt
	m.LastSystem = ""
	m.LastCall = ""
	m.Calls = 0
	m.DT = 0
}
