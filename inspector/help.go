package inspector

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// These are the widths of the two columns of the help dialog.
const (
	helpKeysWidth        = 15
	helpDescriptionWidth = 58
)

// essentialKeys are the keys that the help begins with, in every pane.
var essentialKeys = []struct{ key, help string }{
	{"/", "find entities by name or query; in Entity, find a field"},
	{"enter", "open what is selected; on a value, that is its editor"},
	{"tab", "go to the next pane; a digit goes straight to its pane"},
	{"p", "pause the game, or resume it"},
	{"s", "step: run the next system, and show what it changed"},
	{"w", "why: list who changed the selected entity or value"},
	{"u", "undo your last edit"},
	{":", "type a command; help lists them"},
}

// help opens a pager that lists the essential keys, and then all that work in the focused pane.
func (m *screen) help() {
	lines := []ui.Line{ui.Accent.Bold("Start here")}
	for _, essential := range essentialKeys {
		lines = append(lines, helpLines(ui.Bind(essential.key, essential.help, nil))...)
	}

	var listedKeys []string
	for _, group := range m.keyGroups() {
		lines = append(lines, nil, ui.Accent.Bold(group.title))
		for _, binding := range group.keys {
			// An earlier binding of the same key takes priority, so this one would never run.
			if slices.Contains(listedKeys, binding.Keys()[0]) {
				continue
			}
			listedKeys = append(listedKeys, binding.Keys()...)
			lines = append(lines, helpLines(binding)...)
		}
	}
	m.open(newPager("Keys", prompt.Plain(lines...), m.closeDialog))
}

// helpLines returns the keys of a binding beside its wrapped description. A binding that cannot run
// now is dimmed, and says why.
func helpLines(binding ui.Binding) []ui.Line {
	help := binding.Help()
	keys := ui.Plain.Bold(help.Key)
	description := ui.Plain.Text(help.Desc)
	if !binding.Available() {
		keys = ui.Muted.Text(help.Key)
		description = ui.Muted.Text(help.Desc + " (" + binding.Refusal() + ")")
	}

	var lines []ui.Line
	for _, row := range description.Wrap(helpDescriptionWidth) {
		lines = append(lines, ui.Join(keys.Left(helpKeysWidth), row))
		keys = nil // Only the first row shows the keys.
	}
	return lines
}
