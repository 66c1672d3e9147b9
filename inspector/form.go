package inspector

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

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

// form is the dialog that defines a component or a resource, or changes its definition.
type form struct {
	*session
	// original is the definition that is being changed. Its Type is nil for a new definition.
	original table
	name     *ui.Editor
	// rows has a row for each field, and always ends with a blank row.
	rows []formRow
	// cursor is the index of the focused cell, counted across and then down. The name is -1.
	cursor int
	// problem is the text of the last error.
	problem string
	// forceable is true if the problem is a refusal that the word force would override.
	forceable bool
}

type formRow struct {
	cells [cellCount]*ui.Editor
	// originalName is the field's name when the form opened, so that a renamed field keeps its data.
	originalName string
}

func newFormRow(name, typ string, initial any) formRow {
	initialText := ""
	if initial != nil {
		initialText = link.Literal(initial)
	}
	return formRow{
		cells:        [cellCount]*ui.Editor{ui.NewEditor(name), ui.NewEditor(typ), ui.NewEditor(initialText)},
		originalName: name,
	}
}

func (r formRow) texts() (texts [cellCount]string) {
	for i, cell := range r.cells {
		texts[i] = strings.TrimSpace(cell.Text())
	}
	return texts
}

func (r formRow) blank() bool { return r.texts() == [cellCount]string{} }

func newForm(s *session, original table) *form {
	f := &form{session: s, original: original, name: ui.NewEditor(original.Name), cursor: -1}
	switch t := original.Type; {
	case t == nil: // a new definition has no fields yet
	case t.Kind == schema.KindStruct:
		for _, member := range t.Fields {
			f.rows = append(f.rows, newFormRow(member.Name, member.Type.String(), member.Default))
		}
	case schema.Equal(original.Value, t.Zero()):
		f.rows = append(f.rows, newFormRow("", t.String(), nil))
	default:
		f.rows = append(f.rows, newFormRow("", t.String(), original.Value))
	}
	f.rows = append(f.rows, newFormRow("", "", nil))
	f.moveBy(0)
	return f
}

func (f *form) moveBy(cells int) {
	first := -1
	if f.original.Type != nil {
		first = 0 // the name of an existing definition cannot be edited here
	}
	f.cursor = max(min(f.cursor+cells, len(f.rows)*cellCount-1), first)
}

func (f *form) keys() []ui.Binding {
	down := cellCount
	if f.cursor < 0 {
		down = 1
	}
	onField := f.cursor >= 0 && f.cursor/cellCount != len(f.rows)-1
	return []ui.Binding{
		ui.Bind("enter", "define it", func() { f.accept(false) }).Hinted("define"),
		ui.Bind("tab", "next cell", func() { f.moveBy(1) }).Hinted("next"),
		ui.Bind("shift+tab", "previous cell", func() { f.moveBy(-1) }),
		ui.Bind("down", "next field", func() { f.moveBy(down) }),
		ui.Bind("up", "previous field", func() { f.moveBy(-cellCount) }),
		ui.Bind("ctrl+x", "delete the field", f.deleteField).
			Hinted("delete field").Needs(ui.Unless(!onField, "there is no field here")),
		ui.Bind("ctrl+f", "define it even though data is lost", func() { f.accept(true) }).
			Hinted("force").Needs(ui.Unless(!f.forceable, "nothing has been refused")),
		cancelKey(f.closeDialog),
	}
}

func (f *form) deleteField() {
	row := f.cursor / cellCount
	f.rows = slices.Delete(f.rows, row, row+1)
	f.clearError()
}

func (f *form) clearError() {
	f.problem = ""
	f.forceable = false
}

func (f *form) input(msg tea.Msg) {
	editor := f.name
	if f.cursor >= 0 {
		editor = f.rows[f.cursor/cellCount].cells[f.cursor%cellCount]
	}
	if editor.Update(msg) {
		f.clearError()
	}
	if !f.rows[len(f.rows)-1].blank() {
		f.rows = append(f.rows, newFormRow("", "", nil))
	}
}

// accept sends the definition to the world. The form closes if that succeeds, and shows the error
// otherwise.
func (f *form) accept(force bool) {
	d := f.definition(force)
	taken := slices.ContainsFunc(f.catalog.Value.tables, func(t table) bool { return t.Name == d.name })
	if taken && f.original.Type == nil {
		f.showError(fmt.Errorf("%s is defined already; e in Schema changes it", names.Quote(d.name)))
		return
	}
	await(f.session, d.command, func(code link.Code, err error) {
		if err != nil {
			f.showError(err)
			return
		}
		f.submit(code, func(err error) {
			if err != nil {
				f.showError(err)
			} else if f.dialog == f {
				f.closeDialog()
			}
		})
	})
}

func (f *form) definition(force bool) definition {
	d := definition{name: strings.TrimSpace(f.name.Text()), resource: f.original.resource, force: force}
	for _, row := range f.rows {
		if row.blank() {
			continue
		}
		texts := row.texts()
		d.fields = append(d.fields, fieldDefinition{
			name:         texts[nameCell],
			typ:          texts[typeCell],
			initial:      texts[defaultCell],
			originalName: row.originalName,
		})
	}
	return d
}

// showError shows an error in the form. If the error advises adding force to the command, it names
// the form's key for that instead.
func (f *form) showError(err error) {
	failure, ok := errors.AsType[*repl.Error](err)
	f.problem = link.Message(err)
	f.forceable = ok && failure.Forceable
	if advice := strings.LastIndex(f.problem, "; "); f.forceable && advice >= 0 {
		f.problem = f.problem[:advice] + "; ctrl+f forces it"
	}
}

// notes returns the lines below the fields: the error if there is one, or else help on types.
func (f *form) notes() []ui.Line {
	if f.problem != "" {
		return ui.Red.Text(f.problem).Wrap(formWidth - 4)
	}
	return []ui.Line{
		ui.Muted.Text("bool  int  float  string  entity  int(0..9)  enum(a, b)  [T]  T?"),
		ui.Muted.Text("With no fields it is a tag. One type with no name is a bare value."),
	}
}

func (f *form) title() string {
	switch {
	case f.original.Type != nil:
		return "Change " + f.original.Name
	case f.original.resource:
		return "Define a resource"
	}
	return "Define a component"
}

func (f *form) size() image.Point { return image.Pt(formWidth, 6+len(f.rows)+len(f.notes())) }

func (f *form) draw(c ui.Canvas) {
	c = box(c, f.title(), nil)
	c.Put(0, 0, ui.Muted.Text("name"))
	drawFormCell(c.Sub(ui.Rect(6, 0, c.W-6, 1)), f.name, f.cursor < 0)

	notes := f.notes()
	columnEdges := [cellCount + 1]int{0, c.W * 28 / 100, c.W * 74 / 100, c.W + 1}
	visibleRows := max(c.H-4-len(notes), 1)
	top := max(f.cursor/cellCount-visibleRows+1, 0)
	for i, heading := range []string{"field", "type", "default"} {
		x := columnEdges[i]
		width := columnEdges[i+1] - x - 1
		c.Put(x, 2, ui.Muted.Text(heading))
		for y, row := range f.rows[top:min(top+visibleRows, len(f.rows))] {
			focused := f.cursor == (top+y)*cellCount+i
			drawFormCell(c.Sub(ui.Rect(x, 3+y, width, 1)), row.cells[i], focused)
		}
	}
	for i, line := range notes {
		c.Put(0, 4+visibleRows+i, line)
	}
}

func drawFormCell(c ui.Canvas, editor *ui.Editor, focused bool) {
	text := prompt.HighlightValue(editor.Text())
	if text == nil && !focused {
		text = ui.Faint.Text("·")
	}
	editor.Draw(c, text, focused)
	if focused {
		c.Select(0, true)
	}
}
