package inspector

import (
	"image"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// schemaPane lists the components and resources.
type schemaPane struct {
	*session
	// setFilter makes the entities pane list the entities that match a filter.
	setFilter func(string)
	// showsUnused is set if the list includes the engine's types that no entity has, such as its resources.
	showsUnused bool
	unused      int // how many of those there are
	tables      []table
	list        ui.List
	table       ui.Table
}

func (p *schemaPane) sync(size image.Point) {
	tables := p.catalog.Value.tables
	used := slices.DeleteFunc(slices.Clone(tables), func(t table) bool { return t.Builtin && t.count == 0 })
	p.unused = len(tables) - len(used)
	if !p.showsUnused {
		tables = used
	}
	keepCursor(&p.list, p.tables, tables, func(t table) string { return t.Name })
	p.tables = tables
	p.list.Resize(len(p.tables), size.Y-1)
}

func (p *schemaPane) move(rows int) { p.list.MoveTo(p.list.Cursor + rows) }

func (p *schemaPane) click(at image.Point) { p.list.MoveTo(p.list.Top + at.Y - 1) }

func (p *schemaPane) keys() []ui.Binding {
	t := itemAt(p.tables, p.list)
	onTable := ui.Unless(t.Type == nil, "nothing is defined yet")
	changeable := ui.Unless(t.native, "it is a type in the game's code")
	bindChange := func(keys, help string, do func()) ui.Binding {
		return ui.Bind(keys, help, do).Needs(p.needWritable, onTable, changeable)
	}
	openForm := func(original table) func() {
		return func() { p.open(newForm(p.session, original)) }
	}
	return []ui.Binding{
		ui.Bind("enter", "list the entities that have the component, or open the resource", func() { p.enter(t) }).
			Hinted("open").Needs(onTable),
		ui.Bind("n", "define a component", openForm(table{})).Hinted("new").Needs(p.needWritable),
		ui.Bind("N", "define a resource", openForm(table{resource: true})).Needs(p.needWritable),
		bindChange("e", "change its fields", openForm(t)).Hinted("change"),
		bindChange("R", "rename it", func() { p.rename(t) }),
		bindChange("d D", "drop it", func() { p.drop(t) }).Hinted("drop"),
		ui.Bind("a", "show or hide the engine's types that no entity has", func() { p.showsUnused = !p.showsUnused }).
			Needs(ui.Unless(p.unused == 0, "no engine type is hidden")),
	}
}

// enter opens a resource, or lists the entities that have a component.
func (p *schemaPane) enter(t table) {
	if t.resource {
		p.navigateTo(selection{resource: t.Name})
	} else {
		p.setFilter(t.presenceTest())
	}
}

// presenceTest returns the condition that an entity has the component t.
func (t table) presenceTest() string {
	if t.Type.Required().Kind == schema.KindBool {
		// The bare name of a bool would match only the entities in which it is true.
		return "has(" + value.Root(t.Name) + ")"
	}
	return value.Root(t.Name)
}

func (p *schemaPane) rename(t table) {
	p.askText("Rename "+t.Name, "the data is kept", t.Name, func(name string) link.Code {
		return link.Fill("rename % to %", link.Name(t.Name), link.Name(name))
	})
}

func (p *schemaPane) drop(t table) {
	kind := "component"
	loss := "its data in " + countNoun(t.count, "entity")
	if t.resource {
		kind = "resource"
		loss = "its value"
	}
	p.confirm("Drop", "Drop "+t.Name+", and "+loss+"?", func() {
		p.run("drop "+kind+" % force", link.Name(t.Name))
	})
}

func (p *schemaPane) footer() ui.Line {
	if p.unused == 0 || p.showsUnused {
		return position(p.list)
	}
	return slices.Concat(ui.Muted.Text("a shows "+countNoun(p.unused, "engine type")+"  "), position(p.list))
}

func (p *schemaPane) draw(c ui.Canvas, focused bool) {
	if len(p.tables) == 0 {
		c.DrawMessage(ui.Muted, "Nothing is defined yet. n defines a component.")
		return
	}
	from, to := p.list.Visible()
	var rows [][]ui.Line
	for _, t := range p.tables[from:to] {
		rows = append(rows, schemaCells(t))
	}
	columns := []ui.Column{
		{Title: ui.Muted.Text("name")},
		{Title: ui.Muted.Text("entities"), Right: true},
		{Title: ui.Muted.Text("type"), Loose: true},
	}
	for y, line := range p.table.Lines(columns, rows, c.W-2) {
		c.Put(1, y, line)
	}
	c.Select(1+p.list.Cursor-from, focused)
}

func schemaCells(t table) []ui.Line {
	count := ui.Plain.Text(formatCount(t.count))
	if t.resource {
		count = ui.Magenta.Text("resource")
	}
	text := typeText(t.Type)
	if t.Type.Kind == schema.KindStruct {
		text = strings.TrimSuffix(strings.TrimPrefix(text, "{ "), " }")
	}
	typ := prompt.HighlightValue(text).With(func(s *ui.Style) {
		if s.Fg == ui.Plain {
			s.Fg = ui.Muted
		}
	})
	return []ui.Line{ui.Plain.Text(t.Name), count, typ}
}
