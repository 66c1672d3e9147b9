package inspector

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// help lists the keys that work in the focused pane.
func (m *screen) help() {
	var lines []ui.Line
	var taken []string
	for _, group := range m.keyGroups() {
		lines = append(lines, nil, ui.Accent.Bold(group.title))
		for _, b := range group.keys {
			if slices.Contains(taken, b.Keys()[0]) {
				continue
			}
			taken = append(taken, b.Keys()...)
			keys, text := ui.Plain.Bold(b.Help().Key), ui.Plain.Text(b.Help().Desc)
			reason := b.Refusal()
			if !b.Available() {
				keys, text = ui.Muted.Text(b.Help().Key), ui.Muted.Text(b.Help().Desc+" ("+reason+")")
			}
			const keyWidth, textWidth = 15, 58
			for _, part := range text.Wrap(textWidth) {
				lines, keys = append(lines, ui.Join(keys.Left(keyWidth), part)), nil
			}
		}
	}
	m.open(newPager("Keys", lines[1:], m.close))
}
