package inspector

import (
	"context"
	"image"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	maxPins  = 8
	maxMarks = 1000
)

// entitiesPane is the table of entities. It holds only the rows that it shows.
type entitiesPane struct {
	*session
	search search
	order  ordering
	tree   tree
	page   link.Feed[page]
	list   ui.List
	table  ui.Table
	// onPin means that the cursor is among the pinned rows.
	onPin bool
	// cursorSync is what the next page must settle. tracked is the selection that the cursor stands for.
	cursorSync     cursorSync
	cursorEntityID string
}

// cursorSync says how the cursor and the selection are to meet.
type cursorSync int

const (
	inSync                     cursorSync = iota
	selectCursorRow                       // the selection goes to the cursor
	selectCursorRowUnlessShown            // the same, unless the selection is on the page
	seekSelection                         // the cursor goes to the selection
)

func newEntitiesPane(s *session) *entitiesPane {
	p := &entitiesPane{session: s}
	p.search.menu = prompt.Menu{Loop: s.Loop, Conn: s.Conn, Editor: ui.NewEditor(""), Prefix: "count "}
	p.search.menu.Changed, p.page.OnUpdate = p.resetCursor, p.onPage
	return p
}

// resetCursor goes to the top of a list that has a new meaning.
func (p *entitiesPane) resetCursor() {
	p.list.Cursor, p.list.Top, p.onPin, p.cursorSync = 0, 0, false, selectCursorRowUnlessShown
}

// forgetIDs drops the ids of a game that has restarted.
func (p *entitiesPane) forgetIDs() { p.tree.open = nil }

func (p *entitiesPane) filtering() bool { return p.search.typing || p.search.text() != "" }

// headerRows returns the rows above the pinned ones.
func (p *entitiesPane) headerRows() int {
	if p.filtering() {
		return 2
	}
	return 1
}

func (p *entitiesPane) sync(size image.Point) {
	known := p.catalog.Value
	if !known.has(p.order.by) {
		p.order.by = field{}
	}
	if !known.has(p.tree.parent) {
		p.tree = tree{}
	}
	p.list.Resize(p.list.Len, size.Y-p.headerRows()-len(p.pins))
	if e := p.selection.ref; e.ID != p.cursorEntityID {
		p.cursorEntityID, p.onPin, p.cursorSync = e.ID, false, seekSelection
		if i := p.page.Value.index(e); i >= 0 && p.page.Done() {
			p.list.MoveTo(p.page.Value.top + i)
			p.cursorSync = inSync
		}
	}
	p.selectionPending = p.selectionPending || p.cursorSync == selectCursorRow || p.cursorSync == selectCursorRowUnlessShown
	request := pageRequest{
		catalog: known, filterText: p.search.text(), fallback: p.filter, columns: p.columns, order: p.order, tree: p.tree,
		pins: p.pins, top: p.list.Top, count: p.list.Height, epoch: p.Epoch(),
	}
	if shown := p.page.Value; p.isLargeWorld() && shown.epoch == request.epoch && shown.filterText == request.filterText && shown.order == request.order {
		request.scrolling, request.cachedIDs = true, shown.cachedIDs
	}
	if p.cursorSync == seekSelection {
		request.seek = p.selection.ref
	}
	p.page.Request(p.Monitor, request.key(), request.read)
}

func (p *entitiesPane) onPage(was page, _ string) {
	now := p.page.Value
	if len(now.columns) != len(was.columns) || now.tree.parent.selector != was.tree.parent.selector {
		p.table.Reset()
	}
	goal, at := p.cursorSync, now.index(p.selection.ref)
	p.filter, p.cursorSync, p.list.Len, p.list.Top = now.cond, inSync, now.total, now.top
	p.onPin = p.onPin && p.pins.has(p.selection.ref)
	p.list.Cursor = min(max(p.list.Cursor, now.top), now.top+max(len(now.rows)-1, 0))
	switch {
	case p.onPin:
	case at >= 0 && goal != selectCursorRow:
		p.list.Cursor = now.top + at
	case goal == selectCursorRow || goal == selectCursorRowUnlessShown || p.selection == selection{}:
		p.selectAtCursor()
	case goal == inSync && was.index(p.selection.ref) >= 0 && !p.isLargeWorld():
		p.cursorSync = seekSelection // others have pushed it out of the window
	}
}

// selectAtCursor selects the entity under the cursor, now or when its row arrives.
func (p *entitiesPane) selectAtCursor() {
	shown := p.page.Value
	if i := p.list.Cursor - shown.top; i >= 0 && i < len(shown.rows) {
		p.selectRow(shown.rows[i].ref)
	} else if shown.total > 0 {
		p.cursorSync = selectCursorRow
	}
}

func (p *entitiesPane) selectRow(e schema.Ref) {
	p.selectEntity(e)
	p.cursorEntityID = e.ID
	if p.cursorSync == seekSelection {
		p.cursorSync = inSync
	}
}

func (p *entitiesPane) move(rows int) {
	to := p.list.Cursor + rows
	if p.onPin {
		to = p.pins.index(p.selection.ref) - len(p.pins) + rows
	}
	p.onPin = len(p.pins) > 0 && (to < 0 || p.list.Len == 0)
	if p.onPin {
		p.selectRow(p.pins[min(max(len(p.pins)+to, 0), len(p.pins)-1)])
		p.list.MoveTo(0)
		return
	}
	p.list.MoveTo(to)
	p.selectAtCursor()
}

func (p *entitiesPane) click(at image.Point) {
	shown := p.page.Value
	switch y := at.Y - p.headerRows(); {
	case y < 0 || y >= len(shown.pinned)+len(shown.rows):
	case y < len(shown.pinned):
		p.onPin = true
		p.selectRow(shown.pinned[y].ref)
	default:
		p.onPin = false
		p.list.MoveTo(shown.top + y - len(shown.pinned))
		p.selectAtCursor()
	}
}

func (p *entitiesPane) keys() []ui.Binding {
	known := &p.catalog.Value
	inTree := ui.Unless(!p.page.Value.tree.parent.exists(), "this is not a tree; T makes one")
	keys := []ui.Binding{
		ui.Bind("enter", "open the entity, or a marked one if there are any", p.enter).Hinted("open").Needs(p.needSelection),
		ui.Bind("/", "filter by a query or by plain text", p.startTyping).Hinted("filter"),
		ui.Bind("space", "mark the entity, so that an edit applies to all the marked", p.mark).Needs(p.needLiveSelection),
		ui.Bind("*", "mark all that are listed", p.markAll).Needs(p.needConnection, p.needCurrentView,
			ui.Unless(p.page.Value.filterErr != nil || p.page.Err != nil, "the filter has an error"),
			ui.Unless(p.list.Len > maxMarks, "over "+formatCount(maxMarks)+" are listed; narrow the filter, or use set … where at the prompt")),
		ui.Bind("P", "pin the entity to the top, or unpin it", func() { p.pins, p.onPin = p.pins.toggled(p.selection.ref), false }).
			Needs(p.needSelection, ui.Unless(len(p.pins) >= maxPins && !p.pins.has(p.selection.ref), "unpin another first")),
		ui.Bind("C", "add a column, or take one out", func() { p.pick("Columns", fieldChoices(known.fields, p.columns, p.toggleColumn)) }),
		ui.Bind("o", "sort; the same choice again reverses", p.pickOrder).Needs(ui.Unless(p.tree.parent.exists(), `a tree is in the order of ids; T and "no tree" leave it`)),
		ui.Bind("T", "arrange as a tree, by a field that holds an entity", p.pickTree).
			Needs(ui.Unless(len(known.fieldsOfType(ofKind(schema.KindEntity))) == 0, "no field holds an entity")),
		ui.Bind("l right", "unfold, in a tree", p.unfold).Needs(inTree),
		ui.Bind("h left", "fold, or go to the parent, in a tree", p.fold).Needs(inTree),
		ui.Bind("w", "why: list who changed the entity", func() { p.why(link.Fill("%", p.selection.ref)) }).Needs(p.needConnection, p.needSelection),
	}
	const help = "clear the marks, or else the filter"
	switch {
	case len(p.marks) > 0:
		return append(keys, ui.Bind("esc", help, func() { p.marks = nil }).Hinted("unmark"))
	case p.filtering():
		return append(keys, ui.Bind("esc", help, p.clearFilter).Hinted("clear"))
	}
	return append(keys, ui.Bind("esc", help, func() { p.zoomed = false }))
}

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
	fetch(p.session, func(ctx context.Context, conn repl.Conn) (repl.Rows, error) {
		return link.Read[repl.Rows](ctx, conn, link.Window{Rows: maxMarks}, link.Fill("select self where (%)", cond))
	}, func(found repl.Rows) {
		p.marks = nil
		for _, row := range found.Rows {
			p.marks = append(p.marks, as[schema.Ref](row[0]))
		}
	})
}

func (p *entitiesPane) pickOrder() {
	was := p.order
	sort := func(by ordering) {
		by.descending = by.by.selector == was.by.selector && by.byName == was.byName && !was.descending
		p.order = by
		p.resetCursor()
	}
	choices := []choice{
		{label: "id", current: !was.byName && !was.by.exists(), take: func() { sort(ordering{}) }},
		{label: "name", current: was.byName, take: func() { sort(ordering{byName: true}) }},
	}
	plain := p.catalog.Value.fieldsOfType(func(t *schema.Type) bool { return !ofKind(schema.KindStruct, schema.KindOpaque)(t) })
	p.pick("Sort by", append(choices, fieldChoices(plain, []field{was.by}, func(f field) {
		sort(ordering{by: f})
		if !slices.ContainsFunc(p.columns, func(other field) bool { return other.selector == f.selector }) {
			p.toggleColumn(f)
		}
	})...))
}

func (p *entitiesPane) pickTree() {
	arrange := func(f field) {
		p.tree, p.order = tree{parent: f}, ordering{}
		p.resetCursor()
	}
	choices := fieldChoices(p.catalog.Value.parentFields(), []field{p.tree.parent}, arrange)
	p.pick("Put each entity under its", append(choices, choice{label: "no tree", take: func() { arrange(field{}) }}))
}

func (p *entitiesPane) selectedRow() entityRow {
	if i := p.page.Value.index(p.selection.ref); i >= 0 {
		return p.page.Value.rows[i]
	}
	return entityRow{}
}

func (p *entitiesPane) unfold() {
	if row := p.selectedRow(); row.children > 0 && !p.tree.isOpen(row.ref) {
		p.tree.open = append(slices.Clip(p.tree.open), row.lineage)
	}
}

func (p *entitiesPane) fold() {
	if row := p.selectedRow(); p.tree.isOpen(row.ref) {
		p.tree = p.tree.folded(row.ref)
	} else if n := len(row.lineage); n > 1 {
		p.selectEntity(row.lineage[n-2])
	}
}
