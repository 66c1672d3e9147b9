package inspector

import (
	"context"
	"image"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// inputDialog asks for one line of text. If the text is rejected, the dialog stays open and shows
// the error.
type inputDialog struct {
	title string
	// note is shown under the text while the completion menu is closed.
	note   string
	editor *ui.Editor
	menu   prompt.Menu
	// isExpression turns on highlighting and completion.
	isExpression bool
	// errorText says why the last submission was rejected. It is empty before any rejection.
	errorText string

	submit func(text string, done func(error))
	close  func()
}

// ask opens an input dialog with the initial text selected. When the user presses Enter, submit
// receives the text and must call done, at once or later. A nil error closes the dialog.
func (s *session) ask(title, note, initial string, submit func(text string, done func(error))) *inputDialog {
	editor := ui.NewEditor(initial)
	editor.Selected = true
	d := &inputDialog{
		title:  title,
		note:   note,
		editor: editor,
		menu:   prompt.Menu{Loop: s.Loop, Conn: s.Conn, Editor: editor, Prefix: "print "},
		submit: submit,
	}
	d.close = func() {
		// A late reply must not close a dialog that was opened after this one.
		if s.dialog == d {
			s.closeDialog()
		}
	}
	s.open(d)
	return d
}

// askText asks for plain text, and runs the command that is built from it.
func (s *session) askText(title, note, initial string, command func(string) link.Code) {
	s.ask(title, note, initial, func(text string, done func(error)) {
		s.submit(command(text), done)
	})
}

// askCode asks for an expression, and runs template with the expression in place of its %.
func (s *session) askCode(title, note, template string) {
	d := s.ask(title, note, "", func(text string, done func(error)) {
		code, err := link.Expression(text)
		if err != nil {
			done(err)
			return
		}
		s.submit(link.Fill(template, code), done)
	})
	d.isExpression = true
}

// askValue asks for an expression, evaluates it in the world, and passes its value to use.
func (s *session) askValue(title, note, initial string, use func(value any, done func(error))) {
	d := s.ask(title, note, initial, func(text string, done func(error)) {
		read := func(ctx context.Context, conn repl.Conn) (any, error) {
			return evaluate(ctx, conn, text)
		}
		await(s, read, func(value any, err error) {
			if err != nil {
				done(err)
				return
			}
			use(value, done)
		})
	})
	d.isExpression = true
}

// evaluate returns the value of an expression that the user typed.
func evaluate(ctx context.Context, conn repl.Conn, text string) (any, error) {
	code, err := link.Expression(text)
	if err != nil {
		return nil, err
	}
	return link.Eval[any](ctx, conn, code)
}

// submit runs a command for a dialog, and passes its error, or nil, to done.
func (s *session) submit(code link.Code, done func(error)) {
	s.runThen(code, func(_ []repl.Result, err error) { done(err) })
}

// These are the rows inside an input dialog.
const (
	inputTextRow = iota
	inputNoteRow
	inputFirstErrorRow
)

func (d *inputDialog) size() image.Point {
	return image.Pt(dialogWidth, borderSize+inputFirstErrorRow+len(d.errorLines()))
}

func (d *inputDialog) errorLines() []ui.Line {
	if d.errorText == "" {
		return nil
	}
	return ui.Red.Text(d.errorText).Wrap(dialogTextWidth)
}

func (d *inputDialog) draw(c ui.Canvas) {
	c = box(c, d.title, nil)
	d.editor.Draw(c.Below(inputTextRow), d.styledText(), true)
	if d.menu.Open() {
		c.Put(0, inputNoteRow, d.menu.Line(c.W))
	} else {
		c.Put(0, inputNoteRow, ui.Muted.Text(d.note))
	}
	for i, line := range d.errorLines() {
		c.Put(0, inputFirstErrorRow+i, line)
	}
}

func (d *inputDialog) styledText() ui.Line {
	text := ui.Plain.Text(d.editor.Text())
	if d.isExpression {
		text = prompt.HighlightValue(d.editor.Text())
	}
	if d.editor.Selected {
		text = text.On(ui.Selected)
	}
	return text
}

func (d *inputDialog) keys() []ui.Binding {
	needExpression := ui.Unless(!d.isExpression, "this is plain text")
	return []ui.Binding{
		ui.Bind("enter", "accept", d.accept).Hinted("accept"),
		ui.Bind("tab", "complete", func() { d.menu.Next(1) }).Hinted("complete").Needs(needExpression),
		cancelKey(d.close),
	}
}

func (d *inputDialog) accept() {
	d.menu.Close()
	d.submit(d.editor.Text(), func(err error) {
		if err != nil {
			d.errorText = link.Message(err)
			return
		}
		d.close()
	})
}

func (d *inputDialog) input(msg tea.Msg) {
	changed := d.editor.Update(msg)
	if changed && d.isExpression {
		d.menu.Suggest()
	} else {
		d.menu.Close()
	}
}
