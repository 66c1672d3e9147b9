package inspector

import (
	"context"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// dialog is a box over the panes, which takes all the keys. It holds its own
// copy of what it is about, so a refresh leaves it alone.
type dialog interface {
	size() image.Point
	draw(ui.Canvas)
	keys() []ui.Binding
	// input takes a key or a paste that no binding wants.
	input(tea.Msg)
}

const dialogWidth = 64

func cancelKey(cancel func()) ui.Binding {
	return ui.Bind("esc ctrl+c", "cancel", cancel).Hinted("cancel")
}

// box draws a dialog's frame, and returns the inside less a margin.
func box(c ui.Canvas, title string, footer ui.Line) ui.Canvas {
	c = c.Frame(ui.Accent, ui.Accent.Bold(title), footer)
	return c.Sub(ui.Rect(1, 0, c.W-2, c.H))
}

// entry asks for a line of text, and stays open if that is refused.
type entry struct {
	title, note string
	menu        prompt.Menu
	// code marks text that is an expression, which is coloured and completed.
	code    bool
	submit  func(text string, done func(error))
	close   func()
	problem string
}

// ask opens an entry. submit calls done with the outcome, at once or later.
func (s *session) ask(title, note, text string, submit func(text string, done func(error))) *entry {
	e := &entry{title: title, note: note, submit: submit}
	e.menu = prompt.Menu{Loop: s.Loop, Conn: s.Conn, Editor: ui.NewEditor(text), Prefix: "print "}
	e.menu.Editor.Selected = true
	e.close = func() {
		if s.dialog == e {
			s.close()
		}
	}
	s.open(e)
	return e
}

// askText asks for text, which becomes a value in a command.
func (s *session) askText(title, note, text string, command func(string) link.Code) {
	s.ask(title, note, text, func(text string, done func(error)) { s.submit(command(text), done) })
}

// askCode asks for an expression, which becomes a part of a command.
func (s *session) askCode(title, note, template string) {
	s.ask(title, note, "", func(text string, done func(error)) {
		if code, err := link.Expression(text); err != nil {
			done(err)
		} else {
			s.submit(link.Fill(template, code), done)
		}
	}).code = true
}

// askValue asks for an expression, and gives take its value.
func (s *session) askValue(title, note, text string, take func(v any, done func(error))) {
	s.ask(title, note, text, func(text string, done func(error)) {
		await(s, func(ctx context.Context, conn repl.Conn) (any, error) { return evaluate(ctx, conn, text) }, func(v any, err error) {
			if err != nil {
				done(err)
			} else {
				take(v, done)
			}
		})
	}).code = true
}

func evaluate(ctx context.Context, conn repl.Conn, text string) (any, error) {
	code, err := link.Expression(text)
	if err != nil {
		return nil, err
	}
	return link.Eval[any](ctx, conn, code)
}

func (s *session) submit(code link.Code, done func(error)) {
	s.runThen(code, func(_ []repl.Result, err error) { done(err) })
}

func (e *entry) size() image.Point { return image.Pt(dialogWidth, 4+len(e.remarks())) }

func (e *entry) remarks() []ui.Line {
	if e.problem == "" {
		return nil
	}
	return ui.Red.Text(e.problem).Wrap(dialogWidth - 4)
}

func (e *entry) draw(c ui.Canvas) {
	c = box(c, e.title, nil)
	text := ui.Plain.Text(e.menu.Editor.Text())
	if e.code {
		text = prompt.HighlightValue(e.menu.Editor.Text())
	}
	if e.menu.Editor.Selected {
		text = text.On(ui.Selected)
	}
	e.menu.Editor.Draw(c, text, true)
	if e.menu.Open() {
		c.Put(0, 1, e.menu.Line(c.W))
	} else {
		c.Put(0, 1, ui.Muted.Text(e.note))
	}
	for i, line := range e.remarks() {
		c.Put(0, 2+i, line)
	}
}

func (e *entry) keys() []ui.Binding {
	return []ui.Binding{
		ui.Bind("enter", "accept", e.accept).Hinted("accept"),
		ui.Bind("tab", "complete", func() { e.menu.Next(1) }).Hinted("complete").Needs(ui.Unless(!e.code, "this is plain text")),
		cancelKey(e.close),
	}
}

func (e *entry) accept() {
	e.menu.Close()
	e.submit(e.menu.Editor.Text(), func(err error) {
		if err != nil {
			e.problem = link.Message(err)
			return
		}
		e.close()
	})
}

func (e *entry) input(msg tea.Msg) {
	if e.menu.Editor.Update(msg) && e.code {
		e.menu.Suggest()
	} else {
		e.menu.Close()
	}
}

// question offers a few answers, each on its own key.
type question struct {
	title, text string
	answers     []ui.Binding
	close       func()
}

// confirm calls yes if the user says yes.
func (s *session) confirm(title, text string, yes func()) {
	s.open(&question{title, text, []ui.Binding{
		ui.Bind("y enter", "yes", func() { s.close(); yes() }).Hinted("yes"),
		ui.Bind("n", "no", s.close).Hinted("no"),
	}, s.close})
}

func (q *question) lines() []ui.Line {
	return append(ui.Plain.Text(q.text).Wrap(dialogWidth-4), nil, ui.Hints(q.keys(), dialogWidth-4))
}

func (q *question) size() image.Point { return image.Pt(dialogWidth, len(q.lines())+2) }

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

// pager shows text that may be too long for the screen.
type pager struct {
	title     string
	lines     []ui.Line
	close     func()
	width     int
	top, rows int // rows is how many were last drawn
	wrapped   int
}

func newPager(title string, lines []ui.Line, closeIt func()) *pager {
	p := &pager{title: title, lines: lines, close: closeIt, width: max(ui.Plain.Text(title).Width(), 30)}
	for _, line := range lines {
		p.width = max(p.width, line.Width())
	}
	p.wrapped = len(lines)
	return p
}

func (p *pager) size() image.Point { return image.Pt(p.width+4, p.wrapped+2) }

func (p *pager) draw(c ui.Canvas) {
	lines := wrapAll(p.lines, c.W-4)
	p.wrapped, p.rows = len(lines), c.H-2
	var more ui.Line
	p.scroll(0)
	if p.top+p.rows < len(lines) {
		more = ui.Muted.Text(formatCount(len(lines)-p.top-p.rows) + " more ↓")
	}
	c = box(c, p.title, more)
	for y, line := range lines[p.top:] {
		c.Put(0, y, line)
	}
}

func (p *pager) scroll(by int) { p.top = max(min(p.top+by, p.wrapped-max(p.rows, 1)), 0) }

func (p *pager) keys() []ui.Binding {
	keys := ui.Motions(func() int { return p.rows }, p.scroll)
	keys[0].Hint, keys[1].Hint = "down", "up"
	return append(keys, ui.Bind("esc q enter ? ctrl+c", "close", p.close).Hinted("close"))
}

func (p *pager) input(tea.Msg) {}

func wrapAll(lines []ui.Line, width int) (rows []ui.Line) {
	for _, line := range lines {
		rows = append(rows, line.Wrap(width)...)
	}
	return rows
}
