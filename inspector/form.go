package inspector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

const formWidth = 72

// The cells of a form's row.
const (
	nameCell = iota
	typeCell
	defaultCell
	cellCount
)

// form defines a component or a resource, or changes one.
type form struct {
	*session
	original table // with no Type, a new one
	name     *ui.Editor
	// rows always ends with a blank one.
	rows []formRow
	// cursor counts cells across and down. The name is -1.
	cursor  int
	problem string
	// forceable means that the problem is a refusal that force overrules.
	forceable bool
}

type formRow struct {
	cells [cellCount]*ui.Editor
	// originalName is the field's name when the form opened, so that renaming it keeps its data.
	originalName string
}

func newFormRow(name, typ string, initial any) formRow {
	text := ""
	if initial != nil {
		text = link.Literal(initial)
	}
	return formRow{[cellCount]*ui.Editor{ui.NewEditor(name), ui.NewEditor(typ), ui.NewEditor(text)}, name}
}

func (r formRow) texts() (texts [cellCount]string) {
	for i, cell := range r.cells {
		texts[i] = strings.TrimSpace(cell.Text())
	}
	return texts
}

func (r formRow) blank() bool { return r.texts() == [cellCount]string{} }

func newForm(s *session, was table) *form {
	f := &form{session: s, original: was, name: ui.NewEditor(was.Name), cursor: -1}
	switch t := was.Type; {
	case t == nil:
	case t.Kind == schema.KindStruct:
		for _, member := range t.Fields {
			f.rows = append(f.rows, newFormRow(member.Name, member.Type.String(), member.Default))
		}
	case schema.Equal(was.Value, t.Zero()):
		f.rows = append(f.rows, newFormRow("", t.String(), nil))
	default:
		f.rows = append(f.rows, newFormRow("", t.String(), was.Value))
	}
	f.rows = append(f.rows, newFormRow("", "", nil))
	f.moveBy(0)
	return f
}

func (f *form) moveBy(cells int) {
	first := -1
	if f.original.Type != nil {
		first = 0 // the name is fixed
	}
	f.cursor = max(min(f.cursor+cells, len(f.rows)*cellCount-1), first)
}

func (f *form) keys() []ui.Binding {
	down := cellCount
	if f.cursor < 0 {
		down = 1
	}
	return []ui.Binding{
		ui.Bind("enter", "define it", func() { f.accept(false) }).Hinted("define"),
		ui.Bind("tab", "next cell", func() { f.moveBy(1) }).Hinted("next"),
		ui.Bind("shift+tab", "previous cell", func() { f.moveBy(-1) }),
		ui.Bind("down", "next field", func() { f.moveBy(down) }),
		ui.Bind("up", "previous field", func() { f.moveBy(-cellCount) }),
		ui.Bind("ctrl+x", "delete the field", func() {
			f.rows = slices.Delete(f.rows, f.cursor/cellCount, f.cursor/cellCount+1)
			f.problem, f.forceable = "", false
		}).Hinted("delete field").Needs(ui.Unless(f.cursor < 0 || f.cursor/cellCount == len(f.rows)-1, "there is no field here")),
		ui.Bind("ctrl+f", "define it even though data is lost", func() { f.accept(true) }).Hinted("force").
			Needs(ui.Unless(!f.forceable, "nothing has been refused")),
		cancelKey(f.close),
	}
}

func (f *form) input(msg tea.Msg) {
	editor := f.name
	if f.cursor >= 0 {
		editor = f.rows[f.cursor/cellCount].cells[f.cursor%cellCount]
	}
	if editor.Update(msg) {
		f.problem, f.forceable = "", false
	}
	if !f.rows[len(f.rows)-1].blank() {
		f.rows = append(f.rows, newFormRow("", "", nil))
	}
}

// definition is a form's text, safe to read from another goroutine.
type definition struct {
	name            string
	resource, force bool
	fields          [][cellCount]string
	was             []string
}

func (f *form) accept(force bool) {
	d := definition{name: strings.TrimSpace(f.name.Text()), resource: f.original.resource, force: force}
	for _, row := range f.rows {
		if !row.blank() {
			d.fields, d.was = append(d.fields, row.texts()), append(d.was, row.originalName)
		}
	}
	done := func(err error) {
		if err != nil {
			f.showError(err)
		} else if f.dialog == f {
			f.close()
		}
	}
	if f.original.Type == nil && slices.ContainsFunc(f.catalog.Value.tables, func(t table) bool { return t.Name == d.name }) {
		done(fmt.Errorf("%s is defined already; e in Schema changes it", names.Quote(d.name)))
		return
	}
	await(f.session, d.command, func(code link.Code, err error) {
		if err != nil {
			done(err)
		} else {
			f.submit(code, done)
		}
	})
}

// showError shows an error, with the form's own advice in place of that for the prompt.
func (f *form) showError(err error) {
	failure, ok := errors.AsType[*repl.Error](err)
	f.problem, f.forceable = link.Message(err), ok && failure.Forceable
	if advice := strings.LastIndex(f.problem, "; "); f.forceable && advice >= 0 {
		f.problem = f.problem[:advice] + "; ctrl+f forces it"
	}
}

func (d definition) command(ctx context.Context, conn repl.Conn) (link.Code, error) {
	if d.name == "" {
		return nil, errors.New("it needs a name")
	}
	bare := len(d.fields) == 1 && d.fields[0][nameCell] == ""
	var members []link.Code
	for i, cells := range d.fields {
		name := cells[nameCell]
		if name == "" && !bare {
			return nil, fmt.Errorf("field %d needs a name", i+1)
		}
		code, err := d.member(ctx, conn, i)
		if err != nil && !bare {
			err = fmt.Errorf("%s: %s", names.Quote(name), link.Message(err))
		}
		if err != nil {
			return nil, err
		}
		if !bare {
			code = link.Fill("%%", link.Name(name), code)
		}
		members = append(members, code)
	}
	code := link.Fill("define %", link.Name(d.name))
	if d.resource {
		code = link.Fill("define resource %", link.Name(d.name))
	}
	if bare {
		code = append(code, members[0]...)
	} else if members != nil {
		code = link.Fill("% { % }", code, link.List(", ", members...))
	}
	if d.force {
		code = link.Fill("% force", code)
	}
	return code, nil
}

// member returns what follows the name of a field.
func (d definition) member(ctx context.Context, conn repl.Conn, i int) (link.Code, error) {
	cells := d.fields[i]
	if err := checkType(cells[typeCell]); err != nil {
		return nil, err
	}
	code := link.Raw(": " + cells[typeCell])
	if cells[defaultCell] != "" {
		v, err := evaluate(ctx, conn, cells[defaultCell])
		if err != nil {
			return nil, cmp.Or(typeError(ctx, conn, cells[typeCell]), err)
		}
		code = link.Fill("% = %", code, v)
	}
	if was := d.was[i]; was != "" && was != cells[nameCell] {
		code = link.Fill("% from %", code, link.Raw("self"+names.Member(d.name)+names.Member(was)))
	}
	return code, nil
}

// typeError returns what the world finds wrong with a type, if anything. It refuses the rest of the command, as a read.
func typeError(ctx context.Context, conn repl.Conn, text string) error {
	const lead = "define probe: "
	_, err := link.Read[repl.Note](ctx, conn, link.Window{}, link.Raw(lead+text))
	if failure, ok := errors.AsType[*repl.Error](err); ok && failure.Column > len(lead) {
		return err
	}
	return nil
}

// checkType makes sure that text cannot reach out of a type's place in a command. The world checks the rest.
func checkType(text string) error {
	if text == "" {
		return errors.New("it needs a type, such as int")
	}
	depth, end := 0, 0
	_, err := syntax.Parse(&syntax.Source{Text: text}, func(p *syntax.Parser) {
		for t := p.Peek(); t.Kind != syntax.EOF; t = p.After(t) {
			switch {
			case t.Is("(") || t.Is("[") || t.Is("{"):
				depth++
			case depth > 0 && (t.Is(")") || t.Is("]") || t.Is("}")):
				depth--
			case depth == 0 && end > 0 && !t.Is("?"), depth == 0 && end == 0 && t.Kind != syntax.Word:
				p.Fail(t.Span, "unexpected %s in the type", t.Text())
			}
			end = t.To
		}
	})
	if err == nil && (depth > 0 || end < len(text)) {
		return errors.New("the type is not finished")
	}
	return err
}

func (f *form) notes() []ui.Line {
	if f.problem != "" {
		return ui.Red.Text(f.problem).Wrap(formWidth - 4)
	}
	return []ui.Line{
		ui.Muted.Text("bool  int  float  string  entity  int(0..9)  enum(a, b)  [T]  T?"),
		ui.Muted.Text("With no fields it is a tag. One type with no name is a bare value."),
	}
}

func (f *form) size() image.Point { return image.Pt(formWidth, 6+len(f.rows)+len(f.notes())) }

func (f *form) draw(c ui.Canvas) {
	title := "Define a component"
	switch {
	case f.original.Type != nil:
		title = "Change " + f.original.Name
	case f.original.resource:
		title = "Define a resource"
	}
	c = box(c, title, nil)
	cell := func(r image.Rectangle, e *ui.Editor, focused bool) {
		text := prompt.HighlightValue(e.Text())
		if text == nil && !focused {
			text = ui.Faint.Text("·")
		}
		e.Draw(c.Sub(r), text, focused)
		if focused {
			c.Sub(r).Select(0, true)
		}
	}
	c.Put(0, 0, ui.Muted.Text("name"))
	cell(ui.Rect(6, 0, c.W-6, 1), f.name, f.cursor < 0)

	edges, remarks := [cellCount + 1]int{0, c.W * 28 / 100, c.W * 74 / 100, c.W + 1}, f.notes()
	room := max(c.H-4-len(remarks), 1)
	top := max(f.cursor/cellCount-room+1, 0)
	for i, heading := range []string{"field", "type", "default"} {
		c.Put(edges[i], 2, ui.Muted.Text(heading))
		for y, row := range f.rows[top:min(top+room, len(f.rows))] {
			cell(ui.Rect(edges[i], 3+y, edges[i+1]-edges[i]-1, 1), row.cells[i], f.cursor == (top+y)*cellCount+i)
		}
	}
	for i, line := range remarks {
		c.Put(0, 4+room+i, line)
	}
}
