package inspector

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

func (p *entitiesPane) keys() []ui.Binding {
	shown := p.page.Value
	inTree := ui.Unless(!shown.tree.parent.exists(), "this is not a tree; T makes one")
	notInTree := ui.Unless(p.tree.parent.exists(), `a tree is in the order of ids; T and "no tree" leave it`)
	filterWorks := ui.Unless(shown.filterErr != nil || p.page.Err != nil, "the filter has an error")
	fewEnough := ui.Unless(p.list.Len > maxMarks,
		"over "+formatCount(maxMarks)+" are listed; narrow the filter, or use set … where at the prompt")
	roomToPin := ui.Unless(len(p.pins) >= maxPins && !p.pins.has(p.selection.ref), "unpin another first")
	references := p.catalog.Value.fieldsOfType(ofKind(schema.KindEntity))
	hasReferences := ui.Unless(len(references) == 0, "no field holds an entity")

	return []ui.Binding{
		ui.Bind("enter", "open the entity, or a marked one if there are any", p.enter).
			Hinted("open").Needs(p.needSelection),
		ui.Bind("/", "filter by a query or by plain text", p.startTyping).Hinted("filter"),
		ui.Bind("space", "mark the entity, so that an edit applies to all the marked", p.mark).
			Needs(p.needLiveSelection),
		ui.Bind("*", "mark all that are listed", p.markAll).
			Needs(p.needConnection, p.needCurrentView, filterWorks, fewEnough),
		ui.Bind("P", "pin the entity to the top, or unpin it", p.togglePin).Needs(p.needSelection, roomToPin),
		ui.Bind("C", "add a column, or take one out", p.pickColumn),
		ui.Bind("o", "sort; the same choice again reverses", p.pickOrder).Needs(notInTree),
		ui.Bind("T", "arrange as a tree, by a field that holds an entity", p.pickTree).Needs(hasReferences),
		ui.Bind("l right", "unfold, in a tree", p.unfold).Needs(inTree),
		ui.Bind("h left", "fold, or go to the parent, in a tree", p.fold).Needs(inTree),
		ui.Bind("w", "why: list who changed the entity", func() { p.why(link.Fill("%", p.selection.ref)) }).
			Needs(p.needConnection, p.needSelection),
		p.escapeKey(),
	}
}

// escapeKey binds Esc to clear the marks, or else the filter, or else the zoom.
func (p *entitiesPane) escapeKey() ui.Binding {
	const help = "clear the marks, or else the filter"
	switch {
	case len(p.marks) > 0:
		return ui.Bind("esc", help, func() { p.marks = nil }).Hinted("unmark")
	case p.filtering():
		return ui.Bind("esc", help, p.clearFilter).Hinted("clear")
	}
	return ui.Bind("esc", help, func() { p.zoomed = false })
}

// enter opens the entity pane. If entities are marked, it opens one of them, so that edits apply to
// them all.
func (p *entitiesPane) enter() {
	if len(p.marks) > 0 && !p.marks.has(p.selection.ref) {
		p.selectEntity(p.marks[len(p.marks)-1])
	}
	p.focusPane(entityID)
}

func (p *entitiesPane) mark() {
	p.marks = p.marks.toggled(p.selection.ref)
	p.move(1)
}

func (p *entitiesPane) markAll() {
	cond := p.filter
	if cond == nil {
		cond = link.Raw("true")
	}
	read := func(ctx context.Context, conn repl.Conn) (repl.Rows, error) {
		return link.Read[repl.Rows](ctx, conn, link.Window{Rows: maxMarks}, link.Fill("select self where (%)", cond))
	}
	fetch(p.session, read, func(found repl.Rows) { p.marks = firstColumnRefs(found) })
}

func (p *entitiesPane) togglePin() {
	p.pins = p.pins.toggled(p.selection.ref)
	p.onPin = false
}

func (p *entitiesPane) pickColumn() {
	p.pick("Columns", fieldChoices(p.catalog.Value.fields, p.columns, p.toggleColumn))
}

// pickOrder asks what to sort by. Choosing the current order again reverses it.
func (p *entitiesPane) pickOrder() {
	current := p.order
	sort := func(chosen ordering) {
		sameKey := chosen.by.equal(current.by) && chosen.byName == current.byName
		chosen.descending = sameKey && !current.descending
		p.order = chosen
		p.resetCursor()
	}
	sortByField := func(f field) {
		sort(ordering{by: f})
		if !slices.ContainsFunc(p.columns, f.equal) {
			p.toggleColumn(f)
		}
	}

	choices := []choice{
		{label: "id", current: current.byID(), take: func() { sort(ordering{}) }},
		{label: "name", current: current.byName, take: func() { sort(ordering{byName: true}) }},
	}
	sortable := p.catalog.Value.fieldsOfType(func(t *schema.Type) bool {
		return !ofKind(schema.KindStruct, schema.KindOpaque)(t)
	})
	p.pick("Sort by", append(choices, fieldChoices(sortable, []field{current.by}, sortByField)...))
}

// pickTree asks which field holds an entity's parent.
func (p *entitiesPane) pickTree() {
	setParent := func(f field) {
		p.tree = tree{parent: f}
		p.order = ordering{}
		p.resetCursor()
	}
	choices := fieldChoices(p.catalog.Value.parentFields(), []field{p.tree.parent}, setParent)
	choices = append(choices, choice{label: "no tree", take: func() { setParent(field{}) }})
	p.pick("Put each entity under its", choices)
}

// selectedRow returns the row of the selected entity, or the zero row if it is not on the page.
func (p *entitiesPane) selectedRow() entityRow {
	if i := p.page.Value.index(p.selection.ref); i >= 0 {
		return p.page.Value.rows[i]
	}
	return entityRow{}
}

func (p *entitiesPane) unfold() {
	if row := p.selectedRow(); p.filter == nil && row.children > 0 && !p.tree.isOpen(row.ref) {
		p.tree.open = append(slices.Clip(p.tree.open), row.lineage)
	}
}

// fold folds the selected entity. If that is folded already, or the tree is filtered, fold selects
// its parent.
func (p *entitiesPane) fold() {
	if row := p.selectedRow(); p.filter == nil && p.tree.isOpen(row.ref) {
		p.tree = p.tree.folded(row.ref)
	} else if n := len(row.lineage); n > 1 {
		p.selectEntity(row.lineage[n-2])
	}
}
