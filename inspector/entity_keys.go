package inspector

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

func (p *entityPane) keys() []ui.Binding {
	n := p.cursorNode()
	return slices.Concat(p.editKeys(n), p.inspectKeys(n), []ui.Binding{
		ui.Bind("l right", "unfold", func() { p.setOpen(n, true) }).
			Needs(p.needCurrentRows, ui.Unless(!n.foldable, "there is nothing to unfold")),
		ui.Bind("h left", "fold", func() { p.fold(n) }).Needs(p.needCurrentRows),
		ui.Bind("/", "search the names and values of its fields", p.startSearch).
			Hinted("search").Needs(p.needCurrentRows, ui.Unless(p.selection == selection{}, "nothing is selected")),
		p.escapeKey(),
	})
}

// valueNeeds returns the needs of every key that acts on the value of n.
func (p *entityPane) valueNeeds(n *node) []ui.Need {
	loaded := p.feed.Value.selection.key() == p.selection.key() && p.feed.Err == nil
	return []ui.Need{
		p.needCurrentRows,
		ui.Unless(!loaded, "the selection is not loaded"),
		ui.Unless(n.kind != valueNode, "the cursor is not on a value"),
	}
}

// editKeys returns the keys that change the value of n.
func (p *entityPane) editKeys(n *node) []ui.Binding {
	shown := p.feed.Value
	editable := slices.Concat([]ui.Need{p.needWritable}, p.valueNeeds(n), []ui.Need{
		ui.Unless(shown.Ref.Dead, "the entity is dead"),
		ui.Unless(n.readOnly, "the field is read-only"),
	})
	bind := func(keys, help string, do func()) ui.Binding { return ui.Bind(keys, help, do).Needs(editable...) }

	_, numeric := number(n.value)
	bindNudge := func(keys, help string, steps int64) ui.Binding {
		return bind(keys, help, func() { p.nudge(n, steps) }).Needs(ui.Unless(!numeric, "this is not a number"))
	}
	edit := bind("e", "edit the value, also a reference or a whole list", func() { p.edit(n) }).
		Needs(p.needCurrentView)
	if as[schema.Ref](n.value).ID != "" {
		edit.Hint = "edit" // Enter follows the reference
	}
	_, isBool := n.value.(bool)

	return []ui.Binding{
		p.enterKey(n, editable).Needs(p.needCurrentRows),
		edit,
		bind("space", "toggle a bool", func() { p.sendEdit(p.target(n).set("=", n.value != true)) }).
			Hinted("toggle").Needs(p.needCurrentView, ui.Unless(!isBool, "this is not a bool")),
		bindNudge("+ =", "add 1, or 0.1 to a float", 1).Hinted("nudge"),
		bindNudge("-", "subtract the same", -1),
		bindNudge(">", "add ten times as much", 10),
		bindNudge("<", "subtract ten times as much", -10),
		bind("x", "set to nil", func() { p.sendEdit(p.target(n).set("=", nil)) }).
			Needs(ui.Unless(!n.typ.Nilable(), "this cannot be nil")),
		bind("i", "add an item to a list or map", func() { p.insert(n.collection()) }).
			Hinted("insert").Needs(ui.Unless(n.collection() == nil, "this is not a list or map")),
		bind("d", "delete the item, or remove the component", func() { p.remove(n) }).Needs(
			p.needCurrentView,
			ui.Unless(n.parent != nil && !n.parent.resizable(), "only a component or an item can be removed"),
			ui.Unless(n.parent == nil && shown.selection.resource != "", "a resource is dropped in Schema"),
		),
	}
}

// enterKey binds Enter to the most useful action for n. editable holds the needs of an edit.
func (p *entityPane) enterKey(n *node, editable []ui.Need) ui.Binding {
	bind := func(do func()) ui.Binding {
		return ui.Bind("enter", "open the value's editor, follow a reference, or fold and unfold", do)
	}
	switch ref := as[schema.Ref](n.value); {
	case n.kind == moreNode && n.parent != nil:
		return bind(func() { p.showMore(n.parent) }).Hinted("more")
	case n.foldable:
		return bind(func() { p.setOpen(n, !n.open) }).Hinted("fold")
	case ref.ID != "":
		return bind(func() { p.navigateTo(selection{ref: ref}) }).Hinted("follow")
	}

	return bind(func() { p.edit(n) }).Hinted("edit").Needs(editable...).
		Needs(p.needCurrentView, ui.Unless(typeText(n.typ) == "tag", "a tag has no value; d removes it"))
}

// inspectKeys returns the keys that trace, watch or copy the value of n.
func (p *entityPane) inspectKeys(n *node) []ui.Binding {
	needs := p.valueNeeds(n)
	bind := func(keys, help string, do func()) ui.Binding { return ui.Bind(keys, help, do).Needs(needs...) }
	column := slices.IndexFunc(p.catalog.Value.fields, func(f field) bool { return f.selector == n.selector })
	toggleColumn := func() { p.toggleColumn(p.catalog.Value.fields[column]) }
	copyValue := func() {
		p.withFullValue(n, func(v any) { p.copy(link.Literal(v)) })
	}
	return []ui.Binding{
		bind("w", "why: list who changed the value", func() { p.why(p.address(n)) }).
			Hinted("why").Needs(p.needConnection),
		bind("B", "break when the value changes", func() { p.addProbe("break on", p.address(n)) }).
			Hinted("break").Needs(p.needWritable),
		bind("W", "watch the value", func() { p.addProbe("watch", p.address(n)) }).Needs(p.needConnection),
		bind("C", "show the field as a column of Entities, or stop", toggleColumn).
			Needs(ui.Unless(column < 0, "only a component or a field can be a column")),
		bind("y", "copy the value", copyValue),
		bind("Y", "copy its path", func() { p.copy(p.address(n).String()) }),
	}
}

// showMore shows another page of a collection. The cursor keeps its row, which becomes the first of
// the new items.
func (p *entityPane) showMore(collection *node) {
	p.folds.showMore(collection)
	p.cursorPath = ""
	p.rebuild()
}

// fold folds n, or its parent if n is not unfolded.
func (p *entityPane) fold(n *node) {
	if !n.open && n.parent != nil {
		n = n.parent
	}
	p.setOpen(n, false)
}

// back returns to the previous selection. If there is none, or a resource is shown, it also gives
// the focus back to the previous pane.
func (p *entityPane) back() {
	last := len(p.backStack) - 1
	if last < 0 || p.selection.resource != "" {
		p.focusPrevious()
	}
	if last >= 0 {
		p.selection = p.backStack[last]
		p.backStack = p.backStack[:last]
	}
}

// copy puts text on the clipboard.
func (p *entityPane) copy(text string) {
	p.Loop.Send(tea.SetClipboard(text))
	p.setMessage(ui.Muted, "copied "+text[:min(len(text), 200)])
}
