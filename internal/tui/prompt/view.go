package prompt

import (
	"image"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// View returns the rows of the prompt, at most height of them, and the cursor's place in them.
func (m *Model) View(width, height int) (rows []ui.Line, cursor image.Point) {
	if s := m.search; s != nil {
		label := ui.Yellow.Text("search: ")
		found := ui.Muted.Text("no match")
		if s.found >= 0 {
			found = Highlight(strings.ReplaceAll(m.history.Entries[s.found], "\n", " "))
		} else if s.editor.Text() == "" {
			found = nil
		}
		row := ui.Join(label, ui.Plain.Text(s.editor.Text()), ui.Space(3), found)
		return []ui.Line{row.Fit(width)}, image.Pt(label.Width()+ui.Plain.Text(s.editor.Before()).Width(), 0)
	}

	const indent = 2
	room, before := max(width-indent, 1), m.editor.Before()
	for i, text := range strings.Split(m.editor.Text(), "\n") {
		line, x := Highlight(text), -1
		if i == strings.Count(before, "\n") {
			x = ui.Plain.Text(before[strings.LastIndexByte(before, '\n')+1:]).Width()
		}
		for n, part := range ui.Join(line, ui.Space(1)).Wrap(room) { // the space is where the cursor rests
			lead := ui.Space(indent)
			if n == 0 {
				lead = marker(i)
			}
			if x >= 0 && x < part.Width() {
				cursor = image.Pt(indent+x, len(rows))
			}
			rows, x = append(rows, ui.Join(lead, part)), x-part.Width()
		}
	}
	top := max(cursor.Y-max(height, 1)+1, 0)
	return rows[top:min(top+max(height, 1), len(rows))], cursor.Sub(image.Pt(0, top))
}

// Footer returns what belongs under the prompt: completions, or the progress of a command.
func (m *Model) Footer(width int) ui.Line {
	if m.menu.Open() {
		return m.menu.Line(width)
	}
	return m.Progress()
}
