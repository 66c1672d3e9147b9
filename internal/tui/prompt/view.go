package prompt

import (
	"image"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// symbolWidth is the width of the prompt symbol, by which all rows of a command are indented.
const symbolWidth = 2

// View returns the rows of the prompt and the position of the cursor in them. A command of more
// than height rows is scrolled to show the cursor.
func (m *Model) View(width, height int) (rows []ui.Line, cursor image.Point) {
	if m.search != nil {
		return m.searchView(width)
	}
	rows, cursor = m.commandRows(width)

	height = max(height, 1)
	top := max(cursor.Y-height+1, 0)
	cursor.Y -= top
	return rows[top:min(top+height, len(rows))], cursor
}

// searchView returns the single row of a history search, which shows the query and its match.
func (m *Model) searchView(width int) (rows []ui.Line, cursor image.Point) {
	query := m.search.query
	var match ui.Line
	switch {
	case m.search.match >= 0:
		match = Highlight(strings.ReplaceAll(m.history.Entries[m.search.match], "\n", " "))
	case query.Text() != "":
		match = ui.Muted.Text("no match")
	}

	label := ui.Yellow.Text("search: ")
	row := ui.Join(label, ui.Plain.Text(query.Text()), ui.Space(3), match)
	cursor.X = label.Width() + ui.Plain.Text(query.Before()).Width()
	return []ui.Line{row.Fit(width)}, cursor
}

// commandRows returns the whole command, highlighted and wrapped, and the position of the cursor.
func (m *Model) commandRows(width int) (rows []ui.Line, cursor image.Point) {
	before := m.editor.Before()
	cursorLine := strings.Count(before, "\n")
	cursorColumn := ui.Plain.Text(before[strings.LastIndexByte(before, '\n')+1:]).Width()

	for i, text := range strings.Split(m.editor.Text(), "\n") {
		line := ui.Join(Highlight(text), ui.Space(1)) // The space holds a cursor at the end of the line.
		prefix := promptSymbol(i)
		start := 0 // the column of the line at which the next row starts
		for _, row := range line.Wrap(max(width-symbolWidth, 1)) {
			end := start + row.Width()
			if i == cursorLine && start <= cursorColumn && cursorColumn < end {
				cursor = image.Pt(symbolWidth+cursorColumn-start, len(rows))
			}
			rows = append(rows, ui.Join(prefix, row))
			prefix = ui.Space(symbolWidth)
			start = end
		}
	}
	return rows, cursor
}

// Footer returns the line under the prompt: the completion menu, or the progress of a command.
func (m *Model) Footer(width int) ui.Line {
	if m.menu.Open() {
		return m.menu.Line(width)
	}
	return m.Progress()
}
