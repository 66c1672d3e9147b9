package inspector

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// oldValueRefreshes is for how many refreshes of a running world an old value is shown.
const oldValueRefreshes = 10

// entityPane is the selected entity or resource, as a tree of values.
type entityPane struct {
	*session
	feed  link.Feed[snapshot]
	folds folds
	rows  []*node
	list  ui.List
	// cursorPath is the path that the cursor keeps to, whichever entity is shown.
	cursorPath string
	oldValues  map[string]oldValue
	// labelWidth only grows while one subject is shown, so that the values stay in line.
	labelWidth int
}

type snapshot struct {
	repl.Entity
	selection selection
	status    repl.Status // when it was asked for
	// expanded has, by path, more of the lists and maps that the game cut short.
	expanded map[string]any
}

// oldValue is what a path held before it changed.
type oldValue struct {
	value any
	added bool
	age   int
}

func newEntityPane(s *session) *entityPane {
	p := &entityPane{session: s, folds: folds{map[string]bool{}, map[string]paging{}}, oldValues: map[string]oldValue{}}
	p.feed.OnUpdate = p.onSnapshot
	return p
}

// forgetIDs keeps an entity of a restarted game from being compared with whatever had its id before.
func (p *entityPane) forgetIDs() { p.feed.Value.selection = selection{} }

func (p *entityPane) sync(size image.Point) {
	of, status, referrers := p.selection, p.Status, p.folds.open[referrersPath]
	p.list.Resize(len(p.rows), size.Y-1)
	if of == (selection{}) {
		return
	}
	if p.Status.Paused {
		p.history.sync(p.session)
	}
	pages := maps.Clone(p.folds.pages)
	p.feed.Request(p.Monitor, fmt.Sprint(of.key(), referrers, pages), func(ctx context.Context, conn repl.Conn) (snapshot, error) {
		code := link.Fill("show % limit 0", of.ref) // looking for referrers reads the whole world
		switch {
		case of.resource != "":
			code = link.Fill("show %", link.Raw(value.Root(of.resource)))
		case referrers:
			code = link.Fill("show %", of.ref)
		}
		e, err := link.Read[repl.Entity](ctx, conn, link.Window{}, code)
		out := snapshot{e, of, status, map[string]any{}}
		for path, page := range pages {
			if err == nil {
				err = out.expand(ctx, conn, path, page)
			}
		}
		return out, err
	})
}

// expand reads as much of a list as is unfolded, or all of a map, if the game has cut it short.
func (s snapshot) expand(ctx context.Context, conn repl.Conn, path string, page paging) error {
	if !slices.ContainsFunc(s.Components, func(c repl.Component) bool { return c.Name == page.component && value.IsCut(c.Value) }) {
		return nil
	}
	place := s.address(path, page.selector)
	part := place
	if page.isList {
		part = link.Fill("%[:%]", place, page.items)
	}
	found, err := link.Eval[[]any](ctx, conn, link.Fill("[%, len(%)]", part, place))
	if _, gone := errors.AsType[*repl.Error](err); gone {
		return nil // the path was that of another entity, or another type
	} else if err != nil {
		return err
	}
	if items, ok := found[0].([]any); ok && len(items) < int(as[int64](found[1])) {
		found[0] = append(items, value.More(int(as[int64](found[1]))-len(items)))
	}
	s.expanded[path] = found[0]
	return nil
}

// address returns the code for a value of the entity or resource.
func (s snapshot) address(path, steps string) link.Code {
	if s.selection.resource == "" {
		return link.Fill("%%", s.Ref, link.Raw(steps))
	}
	return link.Raw(path)
}

// needCurrentRows is the need of keys that act on the rows: that they are those of the selection.
func (p *entityPane) needCurrentRows() string {
	return ui.Unless(p.viewPending && (p.selectionPending || p.feed.Value.selection.key() != p.selection.key()), ui.Later)()
}

func (p *entityPane) onSnapshot(was snapshot, _ string) {
	now := &p.feed.Value
	switch {
	case now.selection.key() != was.selection.key():
		p.oldValues, p.labelWidth = map[string]oldValue{}, 0
	case now.Ref.Dead:
		now.Components = was.Components // its last values say more than none
	case now.status.Paused && now.status.Tick > was.status.Tick+1:
		clear(p.oldValues) // or the last step would seem to have done it all
	case now.status.Version != was.status.Version:
		p.recordOldValues(was.Components, now.Components)
	}
	if now.selection.key() == p.selection.key() && now.Ref.ID != "" {
		p.selection.ref = schema.Ref{ID: p.selection.ref.ID, Name: now.Ref.Name, Dead: now.Ref.Dead}
	}
	p.rebuild()
}

func (p *entityPane) recordOldValues(before, after []repl.Component) {
	for path, old := range p.oldValues {
		old.age++
		p.oldValues[path] = old
	}
	maps.DeleteFunc(p.oldValues, func(_ string, old oldValue) bool { return p.Status.Paused || old.age > oldValueRefreshes })
	for _, c := range after {
		i := slices.IndexFunc(before, func(other repl.Component) bool { return other.Name == c.Name })
		if i < 0 {
			p.oldValues[value.Root(c.Name)] = oldValue{added: true}
			continue
		}
		value.Diff(value.Root(c.Name), before[i].Value, c.Value, func(path string, a, _ any) { p.oldValues[path] = oldValue{value: a} })
	}
}

// oldValueOf returns what n held before the last step, or failing that before the last refresh.
func (p *entityPane) oldValueOf(n *node) (oldValue, bool) {
	if p.Status.Paused {
		for _, c := range p.history.Value.Changes {
			if c.Entity.ID == p.feed.Value.selection.ref.ID && c.Path == n.path && schema.Equal(c.New, n.value) {
				return oldValue{value: c.Old, added: c.Op == "add"}, true
			}
		}
	}
	old, ok := p.oldValues[n.path]
	return old, ok
}

func (p *entityPane) rebuild() {
	p.rows = p.folds.flatten(p.feed.Value)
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

// cursorNode returns the row under the cursor, or a blank one.
func (p *entityPane) cursorNode() *node {
	if p.list.Cursor < len(p.rows) {
		return p.rows[p.list.Cursor]
	}
	return &node{kind: moreNode, typ: anyType}
}

func (p *entityPane) move(rows int) {
	p.list.MoveTo(p.list.Cursor + rows)
	p.cursorPath = p.cursorNode().path
}

func (p *entityPane) click(at image.Point) {
	if row := p.list.Top + at.Y - 1; at.Y > 0 && row < len(p.rows) {
		p.move(row - p.list.Cursor)
		if n := p.cursorNode(); n.foldable && at.X <= 2*n.depth+2 {
			p.setOpen(n, !n.open)
		}
	}
}

func (p *entityPane) setOpen(n *node, open bool) {
	p.folds.open[n.path], p.cursorPath = open, n.path
	p.rebuild()
}

func (p *entityPane) footer() ui.Line {
	switch n := p.cursorNode(); {
	case n.problem != "":
		return ui.Red.Text(n.problem)
	case n.kind != valueNode || p.selection == selection{} || p.focus != entityID:
		return nil
	case n.readOnly:
		return ui.Muted.Text(typeText(n.typ) + ", read-only")
	default:
		return ui.Muted.Text(typeText(n.typ))
	}
}

func (p *entityPane) draw(c ui.Canvas, focused bool) {
	shown := p.feed.Value
	switch {
	case p.selection == selection{}:
		c.Say(ui.Muted, "Nothing is selected.")
		return
	case p.feed.Err != nil:
		c.Say(ui.Red, link.Message(p.feed.Err))
		return
	case p.feed.Key == "":
		return
	}
	c.Put(1, 0, p.title())
	c = c.Below(1)
	from, to := p.list.Visible()
	for y, n := range p.rows[from:to] {
		c.Put(1, y, p.line(n, min(p.labelWidth, c.W/2)).Fit(c.W-2))
	}
	if shown.Ref.Dead {
		c.Restyle(func(s *ui.Style) { *s = ui.Style{Fg: ui.Muted} })
	}
	if focused && len(p.rows) > 0 {
		c.Select(p.list.Cursor-from, true)
	}
	if to < len(p.rows) {
		c.PutRight(c.H-1, ui.Muted.Text("↓"))
	}
	if from > 0 {
		c.PutRight(0, ui.Muted.Text("↑"))
	}
}

func (p *entityPane) title() ui.Line {
	shown := p.feed.Value
	if shown.selection.resource != "" {
		return ui.Spaced(2, ui.Cyan.Bold(shown.selection.resource), ui.Muted.Text("resource"))
	}
	e := shown.Ref
	var id, note ui.Line
	if e.Name != "" {
		id = ui.Muted.Text(e.ID)
	}
	switch {
	case e.Dead:
		note = ui.Red.Bold("is dead")
	case p.editsAllMarked():
		note = ui.Yellow.Text("edits " + formatCount(len(p.marks)) + " marked")
	case len(p.backStack) > 0 && p.backStack[len(p.backStack)-1].resource == "":
		note = ui.Muted.Text("from " + p.backStack[len(p.backStack)-1].ref.String())
	}
	return ui.Spaced(2, ui.Cyan.Bold(schema.Ref{ID: e.ID, Name: e.Name}.String()), id, note)
}

func (p *entityPane) line(n *node, labelWidth int) ui.Line {
	lead := ui.Join(ui.Space(2*n.depth), foldMark(n.foldable, n.open))
	switch n.kind {
	case moreNode:
		return ui.Join(lead, ui.Muted.Text(n.label))
	case referrersNode:
		if n.open {
			return ui.Join(lead, ui.Muted.Text(n.label+" "+formatCount(p.feed.Value.ReferrerCount)))
		}
		return ui.Join(lead, ui.Muted.Text(n.label))
	case referrerNode:
		return ui.Join(lead, ui.Spaced(1, ui.Cyan.Text(as[schema.Ref](n.value).String()), ui.Muted.Text(n.label)))
	}

	style := ui.Style{Bold: n.depth == 0}
	var shown, was ui.Line
	_, isStruct := n.value.(*schema.Object)
	switch _, isList := n.value.([]any); {
	case isList && (n.open || n.items > 4):
		shown = ui.Muted.Text(countNoun(n.items, "item"))
	case !n.open && (!isStruct || n.foldable || n.resizable()):
		shown = formatTyped(n.typ, n.value)
	}
	if said := n.stringLabel(); said != "" {
		shown = ui.Spaced(1, shown, ui.Muted.Text(said))
	}
	switch old, changed := p.oldValueOf(n); {
	case n.problem != "":
		style.Fg, was = ui.Red, ui.Red.Text("!")
	case changed && old.added:
		style.Fg, was = ui.Green, ui.Green.Text("added")
	case changed:
		style.Fg, was = ui.Yellow, ui.Yellow.Text("was "+formatTyped(n.typ, old.value).String())
	case n.foldable && !n.open && p.changedInside(n):
		style.Fg = ui.Yellow
	case n.readOnly:
		style.Fg = ui.Muted
	}
	label := ui.Join(lead, ui.Text(style, n.label))
	if shown == nil && was == nil {
		return label
	}
	return ui.Spaced(2, label.Left(labelWidth+2), shown, was)
}

func (p *entityPane) changedInside(n *node) bool {
	for path := range p.oldValues {
		if rest, ok := strings.CutPrefix(path, n.path); ok && rest != "" && (rest[0] == '.' || rest[0] == '[') {
			return true
		}
	}
	return false
}
