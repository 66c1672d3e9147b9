package inspector

import (
	"context"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

const pickerRows = 12

// picker is a list to choose from, narrowed by typing.
type picker struct {
	title  string
	editor *ui.Editor
	shown  []choice
	list   ui.List
	table  ui.Table
	close  func()
	// narrow calls offer with the choices for some text, at once or later.
	narrow func(text string)
	// waiting means that the choices are not yet those for the text, and eager that Enter was pressed meanwhile.
	waiting, eager bool
}

type choice struct {
	label, detail string
	// current marks what is in force now.
	current bool
	take    func()
}

// newPicker returns a picker that typing narrows by fuzzy search.
func newPicker(title string, choices []choice, closeIt func()) *picker {
	p := &picker{title: title, editor: ui.NewEditor(""), close: closeIt}
	p.list.Height = max(min(len(choices), pickerRows), 1)
	labels := make([]string, len(choices))
	for i, c := range choices {
		labels[i] = c.label
	}
	p.narrow = func(text string) {
		found := choices
		if text != "" {
			found = nil
			for _, match := range fuzzy.Find(text, labels) {
				found = append(found, choices[match.Index])
			}
		}
		p.offer(found)
	}
	p.narrow("")
	p.list.MoveTo(slices.IndexFunc(choices, func(c choice) bool { return c.current }))
	return p
}

func (s *session) pick(title string, choices []choice) { s.open(newPicker(title, choices, s.close)) }

// fieldChoices offers fields, marking those in use.
func fieldChoices(fields, current []field, take func(field)) (choices []choice) {
	for _, f := range fields {
		inUse := slices.ContainsFunc(current, func(other field) bool { return other.selector == f.selector })
		choices = append(choices, choice{f.String(), typeText(f.typ), inUse, func() { take(f) }})
	}
	return choices
}

func typeText(t *schema.Type) string {
	if t.Kind == schema.KindStruct && len(t.Fields) == 0 {
		return "tag"
	}
	return t.String()
}

// pickEntity offers nil and the entities that match what is typed. The world does the searching.
func (s *session) pickEntity(title string, now schema.Ref, take func(any)) {
	const most = 100
	p := newPicker(title, nil, s.close)
	p.list.Height = pickerRows
	var found link.Feed[[]choice]
	found.OnUpdate = func([]choice, string) {
		if s.dialog == p {
			p.offer(found.Value)
		}
	}
	p.narrow = func(text string) {
		known := s.catalog.Value
		found.Request(s.Monitor, "/"+text, func(ctx context.Context, conn repl.Conn) (choices []choice, err error) {
			cond := link.Raw("true")
			if text != "" {
				cond = textMatch(text, known)
			}
			rows, err := link.Read[repl.Rows](ctx, conn, link.Window{Rows: most}, link.Fill("select self, components(self) where %", cond))
			if text == "" && now.ID != "" {
				choices = append(choices, choice{label: now.String(), current: true, take: func() { take(now) }})
			}
			if text == "" || text == "nil" {
				choices = append(choices, choice{"nil", "no entity", now.ID == "", func() { take(nil) }})
			}
			for _, row := range rows.Rows {
				if e := as[schema.Ref](row[0]); text != "" || e.ID != now.ID {
					choices = append(choices, choice{e.String(), known.componentSummary(as[[]any](row[1])), e.ID == now.ID, func() { take(e) }})
				}
			}
			if i := slices.IndexFunc(choices, func(c choice) bool { return c.label == text || c.label == "@"+text }); i > 0 {
				choices = slices.Concat(choices[i:i+1], choices[:i], choices[i+1:])
			}
			return choices, err
		})
	}
	p.waiting = true
	p.narrow("")
	s.open(p)
}

func (p *picker) offer(choices []choice) {
	p.shown, p.waiting = choices, false
	p.list.Resize(len(choices), p.list.Height)
	p.list.MoveTo(0)
	if p.eager {
		p.accept()
	}
}

func (p *picker) accept() {
	p.eager = p.waiting
	if !p.waiting && len(p.shown) > 0 {
		p.close()
		p.shown[p.list.Cursor].take()
	}
}

func (p *picker) size() image.Point { return image.Pt(dialogWidth, p.list.Height+3) }

func (p *picker) draw(c ui.Canvas) {
	c = box(c, p.title, position(p.list))
	text := ui.Plain.Text(p.editor.Text())
	if text == nil {
		text = ui.Faint.Text("type to search")
	}
	p.editor.Draw(c.Sub(ui.Rect(c.Put(0, 0, ui.Accent.Bold("› ")), 0, c.W, 1)), text, true)
	c = c.Below(1)
	if len(p.shown) == 0 && !p.waiting {
		c.Put(2, 0, ui.Muted.Text("nothing matches"))
	}
	p.list.Resize(len(p.shown), min(p.list.Height, c.H))
	from, to := p.list.Visible()
	var rows [][]ui.Line
	for _, item := range p.shown[from:to] {
		mark := ui.Space(2)
		if item.current {
			mark = ui.Green.Text("● ")
		}
		rows = append(rows, []ui.Line{ui.Join(mark, ui.Plain.Text(item.label)), ui.Muted.Text(item.detail)})
	}
	for y, line := range p.table.Lines([]ui.Column{{}, {Loose: true}}, rows, c.W)[1:] {
		c.Put(0, y, line)
		if from+y == p.list.Cursor {
			c.Select(y, true)
		}
	}
}

func (p *picker) keys() []ui.Binding {
	by := func(rows int) func() { return func() { p.list.MoveTo(p.list.Cursor + rows) } }
	return []ui.Binding{
		ui.Bind("enter", "choose", p.accept).Hinted("choose").Needs(ui.Unless(len(p.shown) == 0 && !p.waiting, "nothing matches")),
		ui.Bind("down ctrl+n ctrl+j tab", "next choice", by(1)).Hinted("next"),
		ui.Bind("up ctrl+p ctrl+k shift+tab", "previous choice", by(-1)).Hinted("previous"),
		ui.Bind("pgdown", "a page down", by(p.list.Height)),
		ui.Bind("pgup", "a page up", by(-p.list.Height)),
		cancelKey(p.close),
	}
}

func (p *picker) input(msg tea.Msg) {
	if p.editor.Update(msg) {
		p.waiting = true
		p.narrow(p.editor.Text())
	}
}

func (p *picker) click(at image.Point) {
	if from, to := p.list.Visible(); at.In(ui.Rect(0, 2, dialogWidth, to-from)) {
		p.list.MoveTo(from + at.Y - 2)
		p.accept()
	}
}

// position says where the cursor of a list is.
func position(l ui.List) ui.Line {
	if l.Len == 0 {
		return nil
	}
	return ui.Muted.Text(formatCount(l.Cursor+1) + " of " + formatCount(l.Len))
}
