package inspector

import (
	"image"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// oldValueRefreshes is how many refreshes of a running world an old value stays on the screen for.
const oldValueRefreshes = 30

// entityPane shows the selected entity or resource as a tree of values.
type entityPane struct {
	*session
	feed   link.Feed[snapshot]
	folds  folds
	search fieldSearch
	rows   []*node
	list   ui.List
	// cursorPath is the path that the cursor stays on, even when another entity is selected.
	cursorPath string
	// oldValues holds, by path, the previous value of each field that changed recently.
	oldValues map[string]oldValue
	// labelWidth never shrinks while one selection is shown, so that the values do not shift.
	labelWidth int
}

// oldValue is what a path held before it changed.
type oldValue struct {
	value any
	added bool // the component is new, so it has no old value
	age   int  // the refreshes since the change
}

func newEntityPane(s *session) *entityPane {
	p := &entityPane{
		session:   s,
		folds:     folds{open: map[string]bool{}, pages: map[string]paging{}},
		search:    fieldSearch{editor: ui.NewEditor("")},
		oldValues: map[string]oldValue{},
	}
	p.feed.OnUpdate = p.onSnapshot
	return p
}

// forgetIDs keeps an entity of a restarted game from being compared with the entity that had its id
// before.
func (p *entityPane) forgetIDs() { p.feed.Value.selection = selection{} }

// headerRows returns the number of rows above the values: the title, and the search if it is shown.
func (p *entityPane) headerRows() int {
	if p.search.visible() {
		return 2
	}
	return 1
}

func (p *entityPane) sync(size image.Point) {
	p.list.Resize(len(p.rows), size.Y-p.headerRows())
	if p.selection == (selection{}) {
		return
	}
	if p.isStill() {
		p.history.sync(p.session)
	}
	request := snapshotRequest{
		selection:     p.selection,
		withReferrers: p.folds.open[referrersPath],
		pages:         maps.Clone(p.folds.pages),
	}
	p.feed.Request(p.Monitor, request.key(), request.read)
}

// needCurrentRows is the [ui.Need] of a key that acts on a row. Such a key waits until the rows are
// those of the selection.
func (p *entityPane) needCurrentRows() string {
	otherRows := p.selectionPending || p.feed.Value.selection.key() != p.selection.key()
	return ui.Unless(p.viewPending && otherRows, ui.Later)()
}

// onSnapshot works out what has changed since the previous snapshot, and rebuilds the rows.
func (p *entityPane) onSnapshot(previous snapshot, _ string) {
	current := &p.feed.Value
	current.status = p.Status
	current.inPast = p.inPast()
	current.tick = p.shownTick()
	switch {
	case current.selection.key() != previous.selection.key():
		p.oldValues = map[string]oldValue{}
		p.labelWidth = 0
	case current.Ref.Dead:
		current.Components = previous.Components // A dead entity keeps the values that were last shown.
		current.tick = previous.tick
	case current.inPast || previous.inPast:
		clear(p.oldValues)
	case current.status.Paused && current.status.Tick > previous.status.Tick+1:
		clear(p.oldValues) // the changes of several ticks would look like those of the last step
	case current.status.Version != previous.status.Version:
		p.recordOldValues(previous.Components, current.Components)
	}

	// The selected entity may have been renamed or despawned.
	if current.selection.key() == p.selection.key() && current.Ref.ID != "" {
		p.selection.ref = schema.Ref{ID: p.selection.ref.ID, Name: current.Ref.Name, Dead: current.Ref.Dead}
	}
	p.rebuild()
}

// recordOldValues expires old values, and records those that differ between before and after.
func (p *entityPane) recordOldValues(before, after []repl.Component) {
	for path, old := range p.oldValues {
		old.age++
		p.oldValues[path] = old
		if p.Status.Paused || old.age > oldValueRefreshes {
			delete(p.oldValues, path)
		}
	}
	for _, c := range after {
		i := slices.IndexFunc(before, func(other repl.Component) bool { return other.Name == c.Name })
		if i < 0 {
			p.oldValues[value.Root(c.Name)] = oldValue{added: true}
			continue
		}
		value.Diff(value.Root(c.Name), before[i].Value, c.Value, func(path string, old, _ any) {
			p.oldValues[path] = oldValue{value: old}
		})
	}
}

// oldValueOf returns what n held before the last step or, failing that, before a recent refresh. It
// returns false if n has not changed.
func (p *entityPane) oldValueOf(n *node) (oldValue, bool) {
	if p.isStill() {
		for _, c := range p.history.Value.Changes {
			if c.Entity.ID == p.feed.Value.selection.ref.ID && c.Path == n.path && schema.Equal(c.New, n.value) {
				return oldValue{value: c.Old, added: c.Op == "add"}, true
			}
		}
	}
	old, ok := p.oldValues[n.path]
	return old, ok
}

// rebuild recomputes the rows from the snapshot and the folds, and keeps the cursor on its path.
func (p *entityPane) rebuild() {
	p.rows = p.folds.flatten(p.feed.Value, p.search.needle())
	p.search.isPartial = p.search.needle() != "" && p.feed.Value.isPartlyRead()
	p.list.Len = len(p.rows)
	at := slices.IndexFunc(p.rows, func(n *node) bool { return n.path == p.cursorPath })
	if at < 0 {
		at = p.list.Cursor
	}
	p.list.MoveTo(at)
	if p.cursorPath == "" {
		p.cursorPath = p.cursorNode().path
	}
	for _, n := range p.rows {
		if n.kind == valueNode {
			p.labelWidth = max(p.labelWidth, 2*n.depth+ui.Plain.Text(n.label).Width())
		}
	}
}

// cursorNode returns the row under the cursor, or a placeholder if there are no rows.
func (p *entityPane) cursorNode() *node {
	if p.list.Cursor < len(p.rows) {
		return p.rows[p.list.Cursor]
	}
	return &node{kind: moreNode, typ: anyType}
}

// selectedField returns the code that names the value under the cursor, or nil if there is none.
func (p *entityPane) selectedField() link.Code {
	if n := p.cursorNode(); n.kind == valueNode && p.feed.Value.selection.key() == p.selection.key() {
		return p.address(n)
	}
	return nil
}

func (p *entityPane) move(rows int) {
	p.list.MoveTo(p.list.Cursor + rows)
	p.cursorPath = p.cursorNode().path
}

func (p *entityPane) click(at image.Point) {
	row := p.list.Top + at.Y - p.headerRows()
	if at.Y < p.headerRows() || row >= len(p.rows) {
		return
	}
	p.move(row - p.list.Cursor)
	n := p.cursorNode()
	if onFoldMark := at.X <= 2*n.depth+2; onFoldMark && n.foldable {
		p.setOpen(n, !n.open)
	}
}

func (p *entityPane) setOpen(n *node, open bool) {
	if n.holdsMatch && !open {
		p.setMessage(ui.Yellow, "the search keeps this unfolded; esc clears it")
		return
	}
	p.folds.open[n.path] = open
	p.cursorPath = n.path
	p.rebuild()
}
