package inspector

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// keyGroup is a section of the help.
type keyGroup struct {
	title string
	keys  []ui.Binding
}

// keys returns what each key does now. The first binding for a key wins.
func (m *screen) keys() (all []ui.Binding) {
	switch {
	case m.dialog != nil:
		all = m.dialog.keys()
		for i, b := range all {
			if !slices.Contains(b.Keys(), "esc") && m.dialog == m.staleDialog {
				all[i] = b.Needs(ui.Unless(true, "the game has restarted since this was opened; esc closes it"))
			}
		}
		return all
	case m.prompting && m.prompt.Searching():
		return m.prompt.Keys()
	case m.prompting:
		return append(m.prompt.Keys(), m.promptKeys()...)
	case m.entities.search.typing:
		return m.entities.filterKeys()
	}
	for _, group := range m.keyGroups() {
		all = append(all, group.keys...)
	}
	return all
}

// keyGroups returns the keys of the focused pane, and then those that work anywhere.
func (m *screen) keyGroups() []keyGroup {
	groups := []keyGroup{{paneNames[m.focus], m.panes[m.focus].keys()}}
	if m.focus == entitiesID || m.focus == mapID || m.focus == entityID {
		groups = append(groups, m.entityKeys())
	}
	return append(groups, m.commonKeys()...)
}

func (m *screen) commonKeys() []keyGroup {
	command := func(keys, text, help string) ui.Binding {
		return ui.Bind(keys, help, func() { m.run(text) }).Needs(m.needWritable)
	}
	moving := func(keys, text, help string) ui.Binding {
		return ui.Bind(keys, help, func() { m.run(text); m.raise(changesID) }).Needs(m.needWritable)
	}
	ours := ui.Unless(m.Status.Sampled, "this game is only sampled, so its time can only be paused")
	toggle := "pause"
	if m.Status.Paused {
		toggle = "resume"
	}
	pause := command("p", toggle, "pause, or resume").Hinted(toggle)

	digits := make([]ui.Binding, paneCount)
	for id := range paneCount {
		digits[id] = ui.Bind(strconv.Itoa(int(id)+1), "go to "+paneNames[id], func() { m.focusPane(id) })
	}
	page := func() int { return max(m.slotOf(m.focus).inside().Dy()-1, 1) }
	motions := ui.Motions(page, m.panes[m.focus].move)
	if m.focus == entityID {
		for i, b := range motions {
			motions[i] = b.Needs(m.entity.needCurrentRows)
		}
	}
	return []keyGroup{
		{"Time", []ui.Binding{
			pause,
			moving("s", "step", "step: run the next system").Hinted("step"),
			moving("t", "tick", "finish one tick").Needs(ours).Hinted("tick"),
			moving("b", "back", "take back one system run").Needs(ours).Hinted("back"),
			moving("r", "rewind", "take back one tick").Needs(ours),
		}},
		{"Anywhere", []ui.Binding{
			ui.Bind("/", "filter the entities by a query or by plain text", m.entities.startTyping),
			ui.Bind(":", "open the prompt", m.enterPrompt),
			command("u", "undo", "undo your last edit").Hinted("undo"),
			command("U ctrl+r", "redo", "redo"),
			ui.Bind("ctrl+s", "save the world to a file", func() { m.save(nil) }).Needs(m.needConnection, m.needIdle),
			ui.Bind("?", "list the keys that work here", m.help),
			ui.Bind("q", "quit", m.quit).Needs(m.needIdle),
			ui.Bind("ctrl+c", "cancel what is running or waiting, or else quit", m.interrupt),
			ui.Bind("ctrl+z", "suspend", func() { m.Loop.Send(tea.Suspend) }),
		}},
		{"Moving", append(motions,
			ui.Bind("tab", "next pane", func() { m.cycleFocus(1) }).Hinted("pane"),
			ui.Bind("shift+tab", "previous pane", func() { m.cycleFocus(-1) }),
			ui.Bind("z", "give the pane the whole screen, or take it back", func() { m.zoomed = !m.zoomed }),
			ui.Bind("esc", "back to Entities", func() { m.zoomed = false; m.focusPane(entitiesID) }),
		)},
		{"Panes", digits},
	}
}

// promptKeys are those that the screen adds to the prompt's own.
func (m *screen) promptKeys() []ui.Binding {
	return []ui.Binding{
		ui.Bind("esc", "back to the panes, in the inspector", m.leavePrompt).Hinted("leave"),
		ui.Bind("pgup", "scroll the results up, in the inspector", func() { m.log.move(1 - m.log.size.Y) }).Hinted("scroll"),
		ui.Bind("pgdown", "scroll the results down, in the inspector", func() { m.log.move(m.log.size.Y - 1) }),
	}
}

// cycleFocus moves the focus to the next slot or, if there is only one, to its next tab.
func (m *screen) cycleFocus(by int) {
	slots := m.slots()
	order := slots[0].panes
	if len(slots) > 1 {
		order = nil
		for _, s := range slots {
			order = append(order, m.frontPane(s))
		}
	}
	m.focusPane(order[(slices.Index(order, m.focus)+by+len(order))%len(order)])
}
