package core

import (
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// tickLength returns the seconds that the current tick lasts, or that the next will.
func (w *World) tickLength() float64 {
	switch m := &w.store.Meta; {
	case m.Done != "":
		return m.DT
	case w.paced:
		return w.dt
	default:
		return 1 / m.Rate
	}
}

// runnable reports whether sys is switched on and has a body that can run here.
func (w *World) runnable(m *journal.Meta, sys *journal.System) bool {
	return !m.Disabled[sys.Name] && w.loaded(sys)
}

func (w *World) loaded(sys *journal.System) bool {
	return sys.Native() || (sys.Script != nil && w.debugger != nil)
}

// due reports whether sys runs in the current tick, which lasts dt, and if so
// the seconds that it simulates and its timer afterwards.
func due(m *journal.Meta, sys *journal.System, dt float64) (seconds float64, timer journal.Timer, ok bool) {
	timer = m.Timers[sys.Name]
	elapsed := m.Time + dt - timer.Time
	switch {
	case sys.Every.Ticks > 0:
		ok = m.Tick+1-timer.Tick >= sys.Every.Ticks
		seconds = elapsed
	case sys.Every.Duration > 0:
		// The slack forgives rounding, so that 60 ticks of 1/60 s make a second.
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

// nextDue returns the first system after the named one that runs in this tick, or nil.
func (w *World) nextDue(m *journal.Meta, after string, dt float64) *journal.System {
	for _, sys := range m.Systems[m.Index(after)+1:] {
		if _, _, ok := due(m, sys, dt); ok && w.runnable(m, sys) {
			return sys
		}
	}
	return nil
}

// nextGroup returns the systems to run next: one or, with together, as many as can run at once.
func (w *World) nextGroup(dt float64, together bool) (group []*journal.System) {
	m := &w.store.Meta
	for sys := w.nextDue(m, m.Done, dt); sys != nil; sys = w.nextDue(m, sys.Name, dt) {
		conflicts := func(other *journal.System) bool { return disturbs(sys, other) || disturbs(other, sys) }
		if len(group) > 0 && (!sys.Parallel || slices.ContainsFunc(group, conflicts)) {
			break
		}
		group = append(group, sys)
		if !together || !sys.Parallel {
			break
		}
	}
	return group
}

// disturbs reports whether a writes what b touches.
func disturbs(a, b *journal.System) bool {
	return slices.ContainsFunc(a.Writes, func(name string) bool {
		return slices.Contains(b.Reads, name) || slices.Contains(b.Writes, name)
	})
}

// pass moves the place in the tick past sys, and completes the tick if no system is left.
func (w *World) pass(m *journal.Meta, sys *journal.System, dt float64) {
	_, timer, _ := due(m, sys, dt)
	m.SetTimer(sys.Name, timer)
	m.Done, m.DT = sys.Name, dt
	if w.nextDue(m, sys.Name, dt) == nil {
		completeTick(m, dt)
	}
}

func completeTick(m *journal.Meta, dt float64) {
	m.Tick, m.Time, m.Done, m.DT = m.Tick+1, m.Time+dt, "", 0
}
