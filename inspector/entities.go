package inspector

import (
	"image"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	maxPins  = 8
	maxMarks = 1000
)

// entitiesPane is the list of entities. It holds only the page of rows that it shows, so its cost
// does not depend on the size of the world.
type entitiesPane struct {
	*session
	search search
	order  ordering
	tree   tree
	page   link.Feed[page]
	// values keeps the rows of the page live while the page itself is too expensive to read often.
	values link.Feed[[]entityRow]
	list   ui.List
	table  ui.Table

	// onPin is true while the cursor is among the pinned rows.
	onPin bool
	// cursorSync is what to do when the next page arrives.
	cursorSync cursorSync
	// cursorEntityID is the selection as this pane last saw it. Any other selection was made
	// elsewhere, and the cursor must go and find it.
	cursorEntityID string
}

// cursorSync says how to make the cursor and the selection agree when the next page arrives.
type cursorSync int

const (
	// inSync means that they agree already.
	inSync cursorSync = iota
	// selectCursorRow selects the row under the cursor.
	selectCursorRow
	// selectCursorRowUnlessShown does the same, unless the selection is on the page.
	selectCursorRowUnlessShown
	// seekSelection scrolls to the selection, and puts the cursor on it.
	seekSelection
)

func newEntitiesPane(s *session) *entitiesPane {
	p := &entitiesPane{session: s}
	p.search.menu = prompt.Menu{Loop: s.Loop, Conn: s.Conn, Editor: ui.NewEditor(""), Prefix: "count "}
	p.search.menu.Changed = p.resetCursor
	p.page.OnUpdate = p.onPage
	p.values.OnUpdate = p.onValues
	p.values.Supplementary = true
	return p
}

// resetCursor goes to the top of the list, after its filter or order has changed.
func (p *entitiesPane) resetCursor() {
	p.list.Cursor = 0
	p.list.Top = 0
	p.onPin = false
	p.cursorSync = selectCursorRowUnlessShown
}

// forgetIDs drops the entity ids of a game that has restarted.
func (p *entitiesPane) forgetIDs() { p.tree.open = nil }

func (p *entitiesPane) filtering() bool { return p.search.typing || p.search.text() != "" }

// headerRows returns the number of rows above the pinned entities: the column titles, and the
// filter if it is shown.
func (p *entitiesPane) headerRows() int {
	if p.filtering() {
		return 2
	}
	return 1
}

func (p *entitiesPane) sync(size image.Point) {
	// The schema may have lost the field that the list is arranged by.
	if !p.catalog.Value.has(p.order.by) {
		p.order.by = field{}
	}
	if !p.catalog.Value.has(p.tree.parent) {
		p.tree = tree{}
	}
	p.list.Resize(p.list.Len, size.Y-p.headerRows()-len(p.pins))

	p.followSelection()
	if p.cursorSync == selectCursorRow || p.cursorSync == selectCursorRowUnlessShown {
		p.selectionPending = true
	}
	request := p.pageRequest()
	p.page.Request(p.Monitor, request.key(), request.read)
	if p.page.Expensive() {
		p.requestValues()
	}
}

// followSelection moves the cursor to an entity that was selected outside this pane. If the entity
// is not on the page, the next page seeks it.
func (p *entitiesPane) followSelection() {
	e := p.selection.ref
	if e.ID == p.cursorEntityID {
		return
	}
	p.cursorEntityID = e.ID
	p.onPin = false
	p.cursorSync = seekSelection
	if i := p.page.Value.index(e); i >= 0 && p.page.Done() {
		p.list.MoveTo(p.page.Value.top + i)
		p.cursorSync = inSync
	}
}

// pageRequest describes the page that the pane should show now.
func (p *entitiesPane) pageRequest() pageRequest {
	request := pageRequest{
		catalog:    p.catalog.Value,
		filterText: p.search.text(),
		fallback:   p.filter,
		columns:    p.columns,
		order:      p.order,
		tree:       p.tree,
		pins:       p.pins,
		top:        p.list.Top,
		count:      p.list.Height,
		epoch:      p.Epoch(),
		large:      p.isLargeWorld(),
	}
	shown := p.page.Value
	sameList := shown.filterText == request.filterText && shown.order == request.order
	// In a running world, the ids are out of date anyway, until the page is next refreshed.
	idsUsable := shown.epoch == request.epoch || !p.Status.Paused
	if sameList && idsUsable && request.top != shown.top && request.large {
		request.scrolling = true
		request.cachedIDs = shown.cachedIDs
	}
	if p.cursorSync == seekSelection {
		request.seek = p.selection.ref
	}
	return request
}

// onPage takes over a new page, and makes the cursor and the selection agree.
func (p *entitiesPane) onPage(previous page, _ string) {
	current := p.page.Value
	if len(current.columns) != len(previous.columns) || !current.tree.parent.equal(previous.tree.parent) {
		p.table.Reset()
	}
	p.filter = current.cond
	p.onPin = p.onPin && p.pins.has(p.selection.ref)
	p.list.Len = current.total
	p.list.Top = current.top
	p.list.Cursor = min(max(p.list.Cursor, current.top), current.top+max(len(current.rows)-1, 0))

	pending := p.cursorSync
	p.cursorSync = inSync
	if p.onPin {
		return
	}
	row := current.index(p.selection.ref)
	if pending == selectCursorRowUnlessShown && (row < 0 || current.rows[row].onlyAncestor) {
		// A new filter selects its first match, and not an ancestor above it.
		firstMatch := slices.IndexFunc(current.rows, func(r entityRow) bool { return !r.onlyAncestor })
		p.list.Cursor = max(p.list.Cursor, current.top+firstMatch)
		pending = selectCursorRow
	}
	switch {
	case row >= 0 && pending != selectCursorRow:
		p.list.Cursor = current.top + row
	case pending == selectCursorRow || p.selection == selection{}:
		p.selectAtCursor()
	case pending == inSync && previous.index(p.selection.ref) >= 0 && !p.isLargeWorld():
		p.cursorSync = seekSelection // other entities have pushed the selection off the page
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
	// The pinned rows have negative indexes, so the last of them is -1.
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
