package inspector

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// drawHeader draws the top row of the screen, which shows the target and the state of its world.
// A narrow screen loses the least important parts first.
func (m *screen) drawHeader(c ui.Canvas) {
	if !m.HasStatus && m.StatusErr == nil {
		return
	}
	target := ui.Plain.Bold(m.options.Target).Fit(max(c.W/4, 8))
	tick := m.tickLabel()
	clock := ui.Spaced(2, m.runStateLabel(), tick)
	nextSystem := m.nextSystemLabel()
	script := watchIndicator(m.watcher)
	editState := m.editStateLabel()
	entityCount := ui.Muted.Text(countNoun(m.Status.Entities, "entity"))
	if m.inPast() {
		clock = m.pastLabel()
		nextSystem = ui.Spaced(1, ui.Muted.Text("now"), m.runStateLabel(), ui.Plain.Text(tickText(m.presentTickUnderWay())))
		entityCount = ui.Hint("$", "back to now")
	}

	left := ui.Spaced(2, ui.Accent.Bold(" ecsctl"), target, clock, nextSystem)
	right := ui.Spaced(2, script, editState, m.shareLabel(), entityCount)
	fits := func() bool { return left.Width()+right.Width()+1 < c.W }
	if !fits() {
		left = ui.Join(ui.Space(1), ui.Spaced(1, target, clock, nextSystem))
	}
	if !fits() {
		if m.watcher != nil && m.watcher.Failed {
			// The failure of a watched script matters more than the target or the count.
			left = ui.Join(ui.Space(1), clock)
			right = ui.Spaced(2, script, editState)
		} else {
			right = ui.Spaced(2, editState, entityCount)
		}
	}

	c.Put(0, 0, left)
	if fits() {
		c.PutRight(0, ui.Join(right, ui.Space(1)))
	}
}

// tickLabel names the present tick. A world that has stopped partway through a tick is in that tick,
// as the Log and why number it.
func (m *screen) tickLabel() ui.Line {
	if m.Status.Paused && m.Status.MidTick {
		return ui.Join(ui.Muted.Text("in tick "), ui.Plain.Text(tickText(m.presentTickUnderWay())))
	}
	return ui.Join(ui.Muted.Text("tick "), ui.Plain.Text(tickText(m.Status.Tick)))
}

// pastLabel says which moment of history the panes show.
func (m *screen) pastLabel() ui.Line {
	moment := m.Moment()
	label := "◀ PAST"
	if moment.TickUnderWay() > m.presentTickUnderWay() {
		label = "▷ AHEAD" // A recording goes on after its present.
	}
	if moment.Step > 0 {
		return ui.Magenta.Bold(label + " in tick " + tickText(moment.TickUnderWay()) + ", after " + m.lastSystem)
	}
	return ui.Magenta.Bold(label + " tick " + tickText(moment.Tick))
}

// shareLabel says what share of a running game's time ecsctl is taking. It is nil if that is unknown.
func (m *screen) shareLabel() ui.Line {
	const highShare = 0.05
	share, known := m.Share()
	if !known || m.StatusErr != nil {
		return nil
	}
	color := ui.Muted
	if share > highShare {
		color = ui.Yellow
	}
	return color.Text(fmt.Sprintf("cost %.1f%%", 100*share))
}

// runStateLabel says whether the world is running, or why its state is unknown.
func (m *screen) runStateLabel() ui.Line {
	switch {
	case link.IsDisconnected(m.StatusErr):
		return ui.Red.Bold("○ stale")
	case m.StatusErr != nil:
		return ui.Red.Bold("○ no answer")
	case m.Status.Stop != nil:
		return ui.Orange.Bold("■ stopped")
	case m.Status.Paused:
		return ui.Yellow.Bold("■ paused ") // The space makes it as wide as "running".
	}
	return ui.Green.Bold("▶ running")
}

// nextSystemLabel names the system that a paused world will run next. It is nil if there is none.
func (m *screen) nextSystemLabel() ui.Line {
	if !m.Status.Paused || m.Status.Next == "" {
		return nil
	}
	return ui.Join(ui.Muted.Text("next "), ui.Plain.Text(m.Status.Next))
}

// editStateLabel says that the world is read-only or has unsaved changes. Otherwise it is nil.
func (m *screen) editStateLabel() ui.Line {
	switch {
	case m.Status.ReadOnly:
		return ui.Magenta.Text("read-only")
	case m.unsaved():
		return ui.Orange.Text("unsaved")
	}
	return nil
}
