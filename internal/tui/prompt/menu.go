package prompt

import (
	"context"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// Menu is a completion menu for the word before an editor's cursor. It fetches its candidates in
// the background.
type Menu struct {
	Loop   *ui.Loop
	Conn   repl.Conn
	Editor *ui.Editor
	// Prefix is the start of the command that the editor's text continues, such as "print ". It is
	// empty if the editor holds a whole command.
	Prefix string
	// Changed, if set, is called after a candidate is inserted into the editor.
	Changed func()

	completion repl.Completion
	// selected is the position of the inserted candidate, counting from 1, or 0 if there is none.
	selected int
	// requestID identifies the latest request, so that the replies to earlier ones are dropped.
	requestID int
}

// Open reports whether the menu has any candidates to show.
func (m *Menu) Open() bool { return len(m.completion.Candidates) > 0 }

// Close empties the menu, and drops the reply to any pending request.
func (m *Menu) Close() {
	m.requestID++
	m.completion = repl.Completion{}
	m.selected = 0
}

// Suggest opens the menu as the user types, if the cursor follows something that can be completed.
func (m *Menu) Suggest() {
	if before := m.Editor.Before(); before == "" || endsWithAny(before, " \n") {
		m.Close()
		return
	}
	m.request(func(before string) {
		word := before[m.completion.Start:]
		candidates := m.completion.Candidates
		alreadyComplete := len(candidates) == 1 && candidates[0] == word
		nothingToComplete := word == "" && !endsWithAny(before, ".{")
		if alreadyComplete || nothingToComplete {
			m.Close()
		}
	})
}

// endsWithAny reports whether text, which must not be empty, ends with one of the ASCII characters.
func endsWithAny(text, characters string) bool {
	return strings.ContainsAny(text[len(text)-1:], characters)
}

// Next inserts the next candidate if step is 1, or the previous one if step is -1.
func (m *Menu) Next(step int) {
	if m.selected == 0 {
		// The candidates on show may be for text that has changed since, so they are fetched again.
		m.request(func(string) { m.moveSelection(step) })
		return
	}
	m.moveSelection(step)
}

// moveSelection selects a neighbouring candidate, wrapping around at the ends, and inserts it.
func (m *Menu) moveSelection(step int) {
	count := len(m.completion.Candidates)
	if count == 0 {
		return
	}
	m.selected += step
	switch {
	case m.selected < 1:
		m.selected = count
	case m.selected > count:
		m.selected = 1
	}

	m.Editor.Replace(m.completion.Start, m.completion.Candidates[m.selected-1])
	if count == 1 {
		m.Close()
	}
	if m.Changed != nil {
		m.Changed()
	}
}

// request fetches the candidates for the text before the cursor, and then calls onReply with that
// text. If the request fails, or the text has changed meanwhile, the menu closes instead.
func (m *Menu) request(onReply func(before string)) {
	m.requestID++
	m.selected = 0
	id := m.requestID
	before := m.Editor.Before()
	prefix := m.Prefix

	fetch := func(ctx context.Context) (repl.Completion, error) {
		if completion, ok := completeFile(before); ok && prefix == "" {
			return completion, nil
		}
		completion, err := m.Conn.Complete(ctx, prefix+before)
		completion.Start -= len(prefix)
		return completion, err
	}
	ui.Go(m.Loop, fetch, func(completion repl.Completion, err error) {
		if id != m.requestID {
			return
		}
		startsInText := completion.Start >= 0 && completion.Start <= len(before)
		if err != nil || before != m.Editor.Before() || !startsInText {
			m.Close()
			return
		}
		m.completion = completion
		onReply(before)
	})
}

// Line returns the candidates on one line, scrolled to show the selected one. The signature of a
// function follows it if it is the selected or the only candidate.
func (m *Menu) Line(width int) ui.Line {
	var line ui.Line
	for i, candidate := range m.completion.Candidates {
		item := ui.Muted.Text(" " + candidate + " ")
		if i+1 == m.selected {
			item = ui.Plain.Bold(" " + candidate + " ").On(ui.Selected)
		}
		if hint := m.completion.Hints[candidate]; hint != "" && (i+1 == m.selected || len(m.completion.Candidates) == 1) {
			item = append(item, ui.Muted.Text(" "+hint+" ")...)
		}
		// Until the selected candidate is on the line, a full line starts again.
		if i < m.selected && len(line) > 0 && line.Width()+item.Width() >= width {
			line = ui.Muted.Text("…")
		}
		line = append(line, item...)
	}
	return line.Fit(width)
}
