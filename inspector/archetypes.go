package inspector

import (
	"context"
	"errors"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

var errNoArchetypes = errors.New("this game's ecsctl is too old to list archetypes")

// schemaViews is the pane that shows either the components or the archetypes.
type schemaViews struct {
	// pane is the view in front.
	pane
	components *schemaPane
	archetypes *archetypesView
}

// newSchemaViews returns the schema pane. setFilter makes the entities pane list the matches of a filter.
func newSchemaViews(s *session, setFilter func(string)) *schemaViews {
	components := &schemaPane{session: s, setFilter: setFilter}
	return &schemaViews{
		pane:       components,
		components: components,
		archetypes: &archetypesView{session: s, setFilter: setFilter},
	}
}

func (v *schemaViews) showsComponents() bool { return v.pane == v.components }

// keys returns the keys of the view in front, with the key that switches views after its Enter.
func (v *schemaViews) keys() []ui.Binding {
	var other pane = v.components
	otherName := "components"
	if v.showsComponents() {
		other = v.archetypes
		otherName = "archetypes"
	}
	const help = "list the archetypes, which are the combinations of components, or go back"
	return slices.Insert(v.pane.keys(), 1, ui.Bind("A", help, func() { v.pane = other }).Hinted(otherName))
}

// archetype is a combination of components, with the number of entities that have exactly those.
type archetype struct {
	components []any // their names
	entities   int
}

func (a archetype) key() string { return link.Literal(a.components) }

func listArchetypes(ctx context.Context, conn repl.Conn) ([]archetype, error) {
	found, err := readListing(ctx, conn, "archetypes", link.Window{}, decodeArchetype)
	if err != nil && strings.HasPrefix(link.Message(err), "unknown name archetypes") {
		return nil, errNoArchetypes
	}
	return found, err
}

func decodeArchetype(row listingRow) archetype {
	return archetype{components: as[[]any](row("components")), entities: int(as[int64](row("entities")))}
}

// archetypesView lists the archetypes, the most common first.
type archetypesView struct {
	*session
	setFilter func(string)
	feed      link.Feed[[]archetype]
	list      ui.List
	table     ui.Table
}

func (p *archetypesView) sync(size image.Point) {
	p.feed.OnUpdate = func(previous []archetype, _ string) { keepCursor(&p.list, previous, p.feed.Value, archetype.key) }
	p.feed.LowPriority = p.isLargeWorld() // The command goes through every component of every entity.
	p.feed.Request(p.Monitor, "archetypes", listArchetypes)
	p.list.Resize(len(p.feed.Value), size.Y-1-archetypeDetailRows(size.Y))
}

// archetypeDetailRows returns how many rows, of a pane of the given height, are kept for all the
// components of the selected archetype. The table may cut them short.
func archetypeDetailRows(height int) int { return height / 3 }

func (p *archetypesView) move(rows int) { p.list.MoveTo(p.list.Cursor + rows) }

func (p *archetypesView) click(at image.Point) { p.list.MoveTo(p.list.Top + at.Y - 1) }

func (p *archetypesView) keys() []ui.Binding {
	selected := itemAt(p.feed.Value, p.list)
	return []ui.Binding{
		ui.Bind("enter", "list the entities of the archetype", func() { p.setFilter(p.filterFor(selected)) }).
			Hinted("open").Needs(p.needCurrentView, ui.Unless(selected.entities == 0, "there are no entities")),
	}
}

// filterFor returns the filter that matches the entities of an archetype, and no others.
func (p *archetypesView) filterFor(a archetype) string {
	var tests []string
	for _, t := range p.catalog.Value.tables {
		if !t.resource && slices.Contains(a.components, any(t.Name)) {
			tests = append(tests, t.presenceTest())
		}
	}
	tests = append(tests, "len(components(self)) == "+strconv.Itoa(len(a.components)))
	return strings.Join(tests, " && ")
}

func (p *archetypesView) footer() ui.Line {
	return ui.Spaced(1, ui.Muted.Text("archetype"), position(p.list))
}

func (p *archetypesView) draw(c ui.Canvas, focused bool) {
	switch {
	case p.feed.Err != nil:
		c.DrawMessage(ui.Red, link.Message(p.feed.Err))
		return
	case p.feed.Key == "":
		return
	case len(p.feed.Value) == 0:
		c.DrawMessage(ui.Muted, "There are no entities yet.")
		return
	}

	const barWidth = 4
	mostCommon := float64(p.feed.Value[0].entities)
	from, to := p.list.Visible()
	var rows [][]ui.Line
	for _, a := range p.feed.Value[from:to] {
		components := ui.Plain.Text(p.catalog.Value.componentSummary(a.components))
		if len(a.components) == 0 {
			components = ui.Muted.Text("none")
		}
		gauge := ui.Cyan.Text(bar(float64(a.entities)/mostCommon, barWidth))
		rows = append(rows, []ui.Line{ui.Spaced(1, ui.Plain.Text(formatCount(a.entities)), gauge.Left(barWidth)), components})
	}
	columns := []ui.Column{
		{Title: ui.Muted.Text("entities"), Right: true},
		{Title: ui.Muted.Text("components"), Loose: true},
	}
	for y, line := range p.table.Lines(columns, rows, c.W-2) {
		c.Put(1, y, line)
	}
	c.Select(1+p.list.Cursor-from, focused)
	p.drawSelected(c.Below(c.H - archetypeDetailRows(c.H)))
}

// drawSelected draws the components of the selected archetype, under a rule.
func (p *archetypesView) drawSelected(c ui.Canvas) {
	selected := itemAt(p.feed.Value, p.list)
	c.Put(1, 0, ui.Faint.Text(strings.Repeat("─", max(c.W-2, 0))))
	c.Below(1).DrawMessage(ui.Muted, p.catalog.Value.componentSummary(selected.components))
}
