package inspector

import (
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// maxPickerRows is how many choices a picker shows at once.
const maxPickerRows = 12

// picker is a dialog with a search field above a list of choices.
//
// It uses a [ui.List] because a Bubbles list turns whole pages instead of scrolling, and draws each
// item separately, whereas a picker aligns its visible rows in columns.
type picker struct {
	title  string
	editor *ui.Editor
	// matches holds the choices that the latest search found.
	matches []choice
	list    ui.List
	table   ui.Table
	close   func()

	// search finds the choices for a text, and passes them to setMatches, at once or later.
	search func(text string)
	// searching is set while matches is out of date for the editor's text.
	searching bool
	// eager is set if the user pressed Enter during a search. The first match is then chosen as
	// soon as it arrives.
	eager bool
}

// choice is one row of a picker.
type choice struct {
	label  string
	detail string
	// current marks the choice that is in effect now.
	current bool
	// take is called when the user picks this choice.
	take func()
}

// newPicker returns a picker with a fuzzy search of the given choices. Its cursor starts on the
// current choice.
func newPicker(title string, choices []choice, onClose func()) *picker {
	p := &picker{title: title, editor: ui.NewEditor(""), close: onClose}
	p.list.Height = max(min(len(choices), maxPickerRows), 1)
	p.search = func(text string) { p.setMatches(fuzzyMatches(choices, text)) }
	p.setMatches(choices)
	p.list.MoveTo(slices.IndexFunc(choices, func(c choice) bool { return c.current }))
	return p
}

// fuzzyMatches returns the choices whose labels match text, best first. Empty text matches all.
func fuzzyMatches(choices []choice, text string) []choice {
	if text == "" {
		return choices
	}
	labels := make([]string, len(choices))
	for i, c := range choices {
		labels[i] = c.label
	}
	var matches []choice
	for _, match := range fuzzy.Find(text, labels) {
		matches = append(matches, choices[match.Index])
	}
	return matches
}

// pick opens a picker of the given choices.
func (s *session) pick(title string, choices []choice) {
	s.open(newPicker(title, choices, s.closeDialog))
}

// fieldChoices returns one choice for each field, and marks the fields that are in current.
func fieldChoices(fields, current []field, take func(field)) []choice {
	var choices []choice
	for _, f := range fields {
		choices = append(choices, choice{
			label:   f.String(),
			detail:  typeText(f.typ),
			current: slices.ContainsFunc(current, func(other field) bool { return other.selector == f.selector }),
			take:    func() { take(f) },
		})
	}
	return choices
}

// typeText returns the name of a type for display. A struct without fields is called a tag.
func typeText(t *schema.Type) string {
	if t.Kind == schema.KindStruct && len(t.Fields) == 0 {
		return "tag"
	}
	return t.String()
}

// setMatches ends a search by showing its result.
func (p *picker) setMatches(matches []choice) {
	p.matches = matches
	p.searching = false
	p.list.Resize(len(matches), p.list.Height)
	p.list.MoveTo(0)
	if p.eager {
		p.accept()
	}
}

func (p *picker) nothingMatches() bool { return !p.searching && len(p.matches) == 0 }

// accept picks the choice under the cursor. During a search, it waits for the result instead.
func (p *picker) accept() {
	p.eager = p.searching
	if p.searching || len(p.matches) == 0 {
		return
	}
	p.close()
	p.matches[p.list.Cursor].take()
}

// searchFieldRows is the height of a picker's search field.
const searchFieldRows = 1

func (p *picker) size() image.Point {
	return image.Pt(dialogWidth, borderSize+searchFieldRows+p.list.Height)
}

func (p *picker) draw(c ui.Canvas) {
	c = box(c, p.title, position(p.list))
	p.drawSearchField(c)
	p.drawMatches(c.Below(searchFieldRows))
}

func (p *picker) drawSearchField(c ui.Canvas) {
	text := ui.Plain.Text(p.editor.Text())
	if text == nil {
		text = ui.Faint.Text("type to search")
	}
	x := c.Put(0, 0, ui.Accent.Bold("› "))
	p.editor.Draw(c.Sub(ui.Rect(x, 0, c.W, searchFieldRows)), text, true)
}

func (p *picker) drawMatches(c ui.Canvas) {
	if p.nothingMatches() {
		c.Put(2, 0, ui.Muted.Text("nothing matches"))
	}
	p.list.Resize(len(p.matches), min(p.list.Height, c.H))
	from, to := p.list.Visible()

	var rows [][]ui.Line
	for _, match := range p.matches[from:to] {
		rows = append(rows, match.cells())
	}
	columns := []ui.Column{{}, {Loose: true}}
	lines := p.table.Lines(columns, rows, c.W)[1:] // The first line is the empty heading.
	for y, line := range lines {
		c.Put(0, y, line)
		if from+y == p.list.Cursor {
			c.Select(y, true)
		}
	}
}

// cells returns the label and the detail of c, as a row of a table.
func (c choice) cells() []ui.Line {
	mark := ui.Space(2)
	if c.current {
		mark = ui.Green.Text("● ")
	}
	return []ui.Line{ui.Join(mark, ui.Plain.Text(c.label)), ui.Muted.Text(c.detail)}
}

func (p *picker) keys() []ui.Binding {
	moveBy := func(rows int) func() {
		return func() { p.list.MoveTo(p.list.Cursor + rows) }
	}
	needMatch := ui.Unless(p.nothingMatches(), "nothing matches")
	return []ui.Binding{
		ui.Bind("enter", "choose", p.accept).Hinted("choose").Needs(needMatch),
		ui.Bind("down ctrl+n ctrl+j tab", "next choice", moveBy(1)).Hinted("next"),
		ui.Bind("up ctrl+p ctrl+k shift+tab", "previous choice", moveBy(-1)).Hinted("previous"),
		ui.Bind("pgdown", "a page down", moveBy(p.list.Height)),
		ui.Bind("pgup", "a page up", moveBy(-p.list.Height)),
		cancelKey(p.close),
	}
}

func (p *picker) input(msg tea.Msg) {
	if changed := p.editor.Update(msg); changed {
		p.startSearch()
	}
}

func (p *picker) startSearch() {
	p.searching = true
	p.search(p.editor.Text())
}

// click picks the choice at a position, which is relative to the top left corner of the dialog.
func (p *picker) click(at image.Point) {
	const listTop = 1 + searchFieldRows // The list is below the top border and the search field.
	from, to := p.list.Visible()
	if at.In(ui.Rect(0, listTop, dialogWidth, to-from)) {
		p.list.MoveTo(from + at.Y - listTop)
		p.accept()
	}
}

// position returns a footer that says where the cursor of a list is, such as "3 of 20".
func position(l ui.List) ui.Line {
	if l.Len == 0 {
		return nil
	}
	return ui.Muted.Text(formatCount(l.Cursor+1) + " of " + formatCount(l.Len))
}
