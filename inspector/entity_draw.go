package inspector

import (
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// footer returns the type of the value under the cursor, or the problem with it.
func (p *entityPane) footer() ui.Line {
	switch n := p.cursorNode(); {
	case p.feed.Value.Ref.Dead && len(p.feed.Value.Components) > 0:
		return ui.Orange.Text("as it was at tick " + tickText(p.feed.Value.tick))
	case n.problem != "":
		return ui.Red.Text(n.problem)
	case p.search.isPartial:
		return ui.Yellow.Text("searched in part")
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
		c.DrawMessage(ui.Muted, "Nothing is selected.")
		return
	case p.feed.Err != nil:
		c.DrawMessage(ui.Red, link.Message(p.feed.Err))
		return
	case p.feed.Key == "":
		return
	}
	c.Put(1, 0, p.title())
	if p.search.visible() {
		p.search.draw(c.Sub(ui.Rect(1, 1, c.W-2, 1)))
	}
	c = c.Below(p.headerRows())
	if len(p.rows) == 0 && p.search.isPartial {
		c.DrawMessage(ui.Yellow, "No match so far. Only the start of each long value was searched.")
	} else if len(p.rows) == 0 && p.search.visible() {
		c.DrawMessage(ui.Muted, "No field matches.")
	}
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

// line returns the text of a row.
func (p *entityPane) line(n *node, labelWidth int) ui.Line {
	indent := ui.Join(ui.Space(2*n.depth), foldMark(n.foldable, n.open))
	switch n.kind {
	case moreNode:
		return ui.Join(indent, ui.Muted.Text(n.label))
	case referrersNode:
		if n.open {
			return ui.Join(indent, ui.Muted.Text(n.label+" "+formatCount(p.feed.Value.ReferrerCount)))
		}
		return ui.Join(indent, ui.Muted.Text(n.label))
	case referrerNode:
		referrer := ui.Cyan.Text(as[schema.Ref](n.value).String())
		return ui.Join(indent, ui.Spaced(1, referrer, ui.Muted.Text(n.label)))
	}

	style, note := p.annotate(n)
	if n.matches {
		style.Bg = ui.Matched
	}
	label := ui.Join(indent, ui.Text(style, n.label))
	text := valueText(n)
	if text == nil && note == nil {
		return label
	}
	return ui.Spaced(2, label.Left(labelWidth+2), text, note)
}

// valueText returns what a row shows of its value. An unfolded struct and a tag show nothing but
// the text of their String method.
func valueText(n *node) (text ui.Line) {
	const maxInlineItems = 4
	_, isList := n.value.([]any)
	_, isObject := n.value.(*schema.Object)
	isTag := isObject && !n.foldable && !n.resizable()
	switch {
	case isList && (n.open || n.items > maxInlineItems):
		text = ui.Muted.Text(countNoun(n.items, "item"))
	case !n.open && !isTag:
		text = formatTyped(n.typ, n.value)
	}
	if label := n.stringLabel(); label != "" {
		text = ui.Spaced(1, text, ui.Muted.Text(label))
	}
	return text
}

// annotate returns the style of a row's label, and the note that follows its value. They show
// whether the value has a problem, has just changed, or is read-only.
func (p *entityPane) annotate(n *node) (style ui.Style, note ui.Line) {
	style.Bold = n.depth == 0
	switch old, changed := p.oldValueOf(n); {
	case n.problem != "":
		style.Fg = ui.Red
		note = ui.Red.Text("!")
	case changed && old.added:
		style.Fg = ui.Green
		note = ui.Green.Text("added")
	case changed:
		style.Fg = ui.Yellow
		note = ui.Yellow.Text("was " + formatTyped(n.typ, old.value).String())
	case n.foldable && !n.open && p.changedInside(n):
		style.Fg = ui.Yellow
	case n.readOnly:
		style.Fg = ui.Muted
	}
	return style, note
}

// changedInside reports whether a value nested in n has changed recently.
func (p *entityPane) changedInside(n *node) bool {
	for path := range p.oldValues {
		if rest, ok := strings.CutPrefix(path, n.path); ok && rest != "" && (rest[0] == '.' || rest[0] == '[') {
			return true
		}
	}
	return false
}
