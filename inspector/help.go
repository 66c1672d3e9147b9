package inspector

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// These are the widths of the two columns of the help dialog.
const (
	helpKeysWidth        = 15
	helpDescriptionWidth = 58
)

// help opens a pager that lists the keys that work in the focused pane.
func (m *screen) help() {
	var lines []ui.Line
	var listedKeys []string
	for i, group := range m.keyGroups() {
		if i > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, ui.Accent.Bold(group.title))
		for _, binding := range group.keys {
			// An earlier binding of the same key takes priority, so this one would never run.
			if slices.Contains(listedKeys, binding.Keys()[0]) {
				continue
			}
			listedKeys = append(listedKeys, binding.Keys()...)
			lines = append(lines, helpLines(binding)...)
		}
	}
	m.open(newPager("Keys", lines, m.closeDialog))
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
