package inspector

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// keyGroup is a section of the help.
type keyGroup struct {
	title string
	keys  []ui.Binding
}

// keys returns the bindings that apply now. If a key has several, the first wins.
func (m *screen) keys() (all []ui.Binding) {
	switch {
	case m.dialog != nil:
		return m.dialogKeys()
	case m.prompting && m.prompt.Searching():
		return m.prompt.Keys()
	case m.prompting:
		return append(m.prompt.Keys(), m.promptKeys()...)
	case m.entities.search.typing:
		return m.entities.filterKeys()
	case m.entity.search.typing:
		return m.entity.searchKeys()
	}
	for _, group := range m.keyGroups() {
		all = append(all, group.keys...)
	}
	return all
}

// dialogKeys returns the bindings of the open dialog. In a stale dialog, only Esc works.
func (m *screen) dialogKeys() []ui.Binding {
	bindings := m.dialog.keys()
	if m.dialog != m.staleDialog {
		return bindings
	}
	refused := ui.Unless(true, "the game has restarted since this was opened; esc closes it")
	for i, b := range bindings {
		if !slices.Contains(b.Keys(), "esc") {
			bindings[i] = b.Needs(refused)
		}
	}
	return bindings
}

// keyGroups returns the keys of the focused pane, and then those that work anywhere.
func (m *screen) keyGroups() []keyGroup {
	groups := []keyGroup{{paneNames[m.focus], m.keysOf(m.focus)}}
	if m.focus == entitiesID || m.focus == mapID || m.focus == entityID {
		groups = append(groups, m.entityKeys())
	}
	return append(groups, m.commonKeys()...)
}

// keysOf returns the keys of a pane. If the pane has nothing for Enter to open, Enter enlarges it.
func (m *screen) keysOf(id paneID) []ui.Binding {
	keys := m.panes[id].keys()
	bindsEnter := func(b ui.Binding) bool { return slices.Contains(b.Keys(), "enter") }
	if slices.ContainsFunc(keys, bindsEnter) {
		return keys
	}
	return append(keys, ui.Bind("enter", "give the pane the whole screen, or take it back", m.toggleZoom))
}

func (m *screen) toggleZoom() { m.zoomed = !m.zoomed }

// commonKeys returns the keys that work in every pane.
func (m *screen) commonKeys() []keyGroup {
	return []keyGroup{
		{"The past", m.pastKeys()},
		{"Time", m.timeKeys()},
		{"Anywhere", m.globalKeys()},
		{"Moving", m.navigationKeys()},
		{"Panes", m.paneKeys()},
	}
}

// bindCommand binds keys to a command that changes the world.
func (m *screen) bindCommand(keys, command, help string) ui.Binding {
	return ui.Bind(keys, help, func() { m.run(command) }).Needs(m.needWritable)
}

func (m *screen) timeKeys() []ui.Binding {
	// A command that moves time also brings its changes into view.
	bindMove := func(keys, command, help string) ui.Binding {
		return ui.Bind(keys, help, func() {
			m.run(command)
			m.raise(changesID)
		}).Needs(m.needWritable)
	}
	needs := func(c capability.Capability) func() string {
		return func() string { return m.Status.Lacks(c.String()) }
	}
	toggle := "pause"
	if m.Status.Paused {
		toggle = "resume"
	}
	return []ui.Binding{
		ui.Bind("p", "pause, or resume", func() { m.run(toggle) }).Needs(m.needControl, needs(capability.Pause)).Hinted(toggle),
		bindMove("s", "step", "step: run the next system").Needs(needs(capability.Step)).Hinted("step"),
		bindMove("t", "tick", "finish one tick").Needs(needs(capability.Tick)).Hinted("tick"),
		bindMove("b", "back", "take back one system run").Needs(needs(capability.Rewind)).Hinted("back"),
		bindMove("r", "rewind", "take back one tick").Needs(needs(capability.Rewind)),
	}
}

func (m *screen) globalKeys() []ui.Binding {
	return []ui.Binding{
		ui.Bind("/", "filter the entities by a query or by plain text", m.entities.startTyping),
		ui.Bind(":", "open the prompt", m.enterPrompt),
		m.bindCommand("u", "undo", "undo your last edit").Hinted("undo"),
		m.bindCommand("U ctrl+r", "redo", "redo"),
		ui.Bind("ctrl+s", "save the world to a file", func() { m.save(nil) }).Needs(m.needConnection, m.needIdle),
		ui.Bind("?", "list the keys that work here", m.help),
		ui.Bind(tourKey, "hide the hints for a new user, or show them", func() { m.tour.visible = !m.tour.visible }),
		ui.Bind("q", "quit", m.quit).Needs(m.needIdle),
		ui.Bind("ctrl+c", "cancel what is running or waiting, or else quit", m.interrupt),
		ui.Bind("ctrl+z", "suspend", func() { m.Loop.Send(tea.Suspend) }),
	}
}

func (m *screen) navigationKeys() []ui.Binding {
	pageRows := func() int { return max(m.slotOf(m.focus).inside().Dy()-1, 1) }
	motions := ui.Motions(pageRows, m.panes[m.focus].move)
	if m.focus == entityID {
		for i, b := range motions {
			motions[i] = b.Needs(m.entity.needCurrentRows)
		}
	}
	return append(motions,
		ui.Bind("tab", "next pane", func() { m.cycleFocus(1) }).Hinted("pane"),
		ui.Bind("shift+tab", "previous pane", func() { m.cycleFocus(-1) }),
		ui.Bind("z", "give the pane the whole screen, or take it back", m.toggleZoom),
		ui.Bind("esc", "back to Entities", func() {
			m.zoomed = false
			m.focusPane(entitiesID)
		}),
	)
}

// paneKeys binds a digit to each pane.
func (m *screen) paneKeys() []ui.Binding {
	digits := make([]ui.Binding, paneCount)
	for id := range paneCount {
		digits[id] = ui.Bind(strconv.Itoa(int(id)+1), "go to "+paneNames[id], func() { m.focusPane(id) })
	}
	return digits
}

// promptKeys returns the bindings that the screen adds to the prompt's own.
func (m *screen) promptKeys() []ui.Binding {
	pageUp := func() { m.log.move(1 - m.log.size.Y) }
	pageDown := func() { m.log.move(m.log.size.Y - 1) }
	return []ui.Binding{
		ui.Bind("esc", "back to the panes, in the inspector", m.leavePrompt).Hinted("leave"),
		ui.Bind("pgup", "scroll the results up, in the inspector", pageUp).Hinted("scroll"),
		ui.Bind("pgdown", "scroll the results down, in the inspector", pageDown),
	}
}

// cycleFocus moves the focus forwards or backwards through the slots. If there is only one slot, it
// moves through that slot's tabs.
func (m *screen) cycleFocus(by int) {
	slots := m.slots()
	order := slots[0].panes
	if len(slots) > 1 {
		order = nil
		for _, s := range slots {
			order = append(order, m.frontPane(s))
		}
	}
	next := (slices.Index(order, m.focus) + by + len(order)) % len(order)
	m.focusPane(order[next])
}
