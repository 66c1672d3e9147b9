package inspector

import (
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// question is a dialog that offers a few answers, each on its own key.
type question struct {
	title   string
	text    string
	answers []ui.Binding
	close   func()
}

// confirm asks a yes-or-no question, and calls onYes if the user answers yes.
func (s *session) confirm(title, text string, onYes func()) {
	yes := func() {
		s.closeDialog()
		onYes()
	}
	s.open(&question{
		title: title,
		text:  text,
		answers: []ui.Binding{
			ui.Bind("y enter", "yes", yes).Hinted("yes"),
			ui.Bind("n", "no", s.closeDialog).Hinted("no"),
		},
		close: s.closeDialog,
	})
}

// lines returns the wrapped text of the question, a blank line, and the answers.
func (q *question) lines() []ui.Line {
	text := ui.Plain.Text(q.text).Wrap(dialogTextWidth)
	return append(text, nil, ui.Hints(q.keys(), dialogTextWidth))
}

func (q *question) size() image.Point { return image.Pt(dialogWidth, borderSize+len(q.lines())) }

func (q *question) draw(c ui.Canvas) {
	c = box(c, q.title, nil)
	for y, line := range q.lines() {
		c.Put(0, y, line)
	}
}

func (q *question) keys() []ui.Binding {
	return append(slices.Clone(q.answers), cancelKey(q.close))
}

func (q *question) input(tea.Msg) {}
