package inspector

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

func (p *entityPane) keys() []ui.Binding {
	n, shown := p.cursorNode(), p.feed.Value
	_, numeric := number(n.value)
	_, isBool := n.value.(bool)
	ref, _ := n.value.(schema.Ref)
	isValue := ui.Unless(n.kind != valueNode, "the cursor is not on a value")
	current := ui.Unless(shown.selection.key() != p.selection.key() || p.feed.Err != nil, "the selection is not loaded")
	editing := func(keys, help string, do func(), needs ...ui.Need) ui.Binding {
		return ui.Bind(keys, help, do).Needs(p.needWritable, p.needCurrentRows, current, isValue,
			ui.Unless(shown.Ref.Dead, "the entity is dead"), ui.Unless(n.readOnly, "the field is read-only")).Needs(needs...)
	}
	nudging := func(keys, help string, steps int64) ui.Binding {
		return editing(keys, help, func() { p.nudge(n, steps) }, ui.Unless(!numeric, "this is not a number"))
	}
	looking := func(keys, help string, do func()) ui.Binding {
		return ui.Bind(keys, help, do).Needs(p.needCurrentRows, current, isValue)
	}

	const enterHelp = "edit the value, follow a reference, or fold and unfold"
	enter := editing("enter", enterHelp, func() { p.edit(n) }, p.needCurrentView, ui.Unless(typeText(n.typ) == "tag", "a tag has no value; d removes it")).Hinted("edit")
	switch {
	case n.kind == moreNode && n.parent != nil:
		enter = ui.Bind("enter", enterHelp, func() { p.folds.showMore(n.parent); p.cursorPath = ""; p.rebuild() }).Hinted("more")
	case n.foldable:
		enter = ui.Bind("enter", enterHelp, func() { p.setOpen(n, !n.open) }).Hinted("fold")
	case ref.ID != "":
		enter = ui.Bind("enter", enterHelp, func() { p.navigateTo(selection{ref: ref}) }).Hinted("follow")
	case isBool && n.typ.Kind == schema.KindBool:
		enter.Hint = ""
	}
	edit := editing("e", "edit the value, also a reference or a whole list", func() { p.edit(n) }, p.needCurrentView)
	if ref.ID != "" {
		edit.Hint = "edit"
	}
	column := slices.IndexFunc(p.catalog.Value.fields, func(f field) bool { return f.selector == n.selector })
	return []ui.Binding{
		enter.Needs(p.needCurrentRows), edit,
		editing("space", "toggle a bool", func() { p.sendEdit(p.target(n).set("=", n.value != true)) }, p.needCurrentView, ui.Unless(!isBool, "this is not a bool")).Hinted("toggle"),
		nudging("+ =", "add 1, or 0.1 to a float", 1).Hinted("nudge"),
		nudging("-", "subtract the same", -1),
		nudging(">", "add ten times as much", 10),
		nudging("<", "subtract ten times as much", -10),
		editing("x", "set to nil", func() { p.sendEdit(p.target(n).set("=", nil)) }, ui.Unless(!n.typ.Nilable(), "this cannot be nil")),
		editing("i", "add an item to a list or map", func() { p.insert(n.collection()) }, ui.Unless(n.collection() == nil, "this is not a list or map")).Hinted("insert"),
		editing("d", "delete the item, or remove the component", func() { p.remove(n) }, p.needCurrentView,
			ui.Unless(n.parent != nil && !n.parent.resizable(), "only a component or an item can be removed"),
			ui.Unless(n.parent == nil && shown.selection.resource != "", "a resource is dropped in Schema")),
		looking("w", "why: list who changed the value", func() { p.why(p.address(n)) }).Needs(p.needConnection).Hinted("why"),
		looking("B", "break when the value changes", func() { p.addProbe("break on", p.address(n)) }).Needs(p.needWritable).Hinted("break"),
		looking("W", "watch the value", func() { p.addProbe("watch", p.address(n)) }).Needs(p.needConnection),
		looking("C", "show the field as a column of Entities, or stop", func() { p.toggleColumn(p.catalog.Value.fields[column]) }).
			Needs(ui.Unless(column < 0, "only a component or a field can be a column")),
		looking("y", "copy the value", func() { p.withFullValue(n, func(v any) { p.copy(link.Literal(v)) }) }),
		looking("Y", "copy its path", func() { p.copy(p.address(n).String()) }),
		ui.Bind("l right", "unfold", func() { p.setOpen(n, true) }).Needs(p.needCurrentRows, ui.Unless(!n.foldable, "there is nothing to unfold")),
		ui.Bind("h left", "fold", func() { p.fold(n) }).Needs(p.needCurrentRows),
		ui.Bind("esc backspace", "go back from a reference, or to the pane before", p.back),
	}
}

func (p *entityPane) fold(n *node) {
	if !n.open && n.parent != nil {
		n = n.parent
	}
	p.setOpen(n, false)
}

func (p *entityPane) back() {
	last := len(p.backStack) - 1
	if last < 0 || p.selection.resource != "" {
		p.focusPrevious()
	}
	if last >= 0 {
		p.selection, p.backStack = p.backStack[last], p.backStack[:last]
	}
}

func (p *entityPane) copy(text string) {
	p.Loop.Send(tea.SetClipboard(text))
	p.setMessage(ui.Muted, "copied "+text[:min(len(text), 200)])
}

// address returns the code for a value of the shown entity or resource.
func (p *entityPane) address(n *node) link.Code { return p.feed.Value.address(n.path, n.selector) }

// withFullValue calls use with the value of n, which is read first if the game has cut it short.
func (p *entityPane) withFullValue(n *node, use func(any)) {
	if !value.IsCut(n.value) {
		use(n.value)
		return
	}
	place := p.address(n)
	fetch(p.session, func(ctx context.Context, conn repl.Conn) (any, error) { return link.Eval[any](ctx, conn, place) }, use)
}

// sendEdit sends an edit of a key that may be held down.
func (p *entityPane) sendEdit(code link.Code) {
	p.editedAt = new(p.Loop.Now())
	p.send(code)
}

// editTarget is a value to be set: in one entity or resource, or in all the marked entities.
type editTarget struct{ place, where link.Code }

// editsAllMarked reports whether an edit goes to all the marked entities, which it does if the one shown is among them.
func (p *entityPane) editsAllMarked() bool { return p.marks.has(p.feed.Value.Ref) }

// target returns where an edit of n goes. That is fixed now, whatever is selected when the edit is made.
func (p *entityPane) target(n *node) editTarget {
	if !p.editsAllMarked() {
		return editTarget{place: p.address(n)}
	}
	return editTarget{link.Raw("self" + n.selector), link.Fill(" where self in %", p.marks.asList())}
}

func (t editTarget) set(operator string, v any) link.Code {
	return link.Fill("set % "+operator+" %%", t.place, v, t.where)
}

func (t editTarget) title(verb string) string {
	if t.where != nil {
		return verb + " " + strings.TrimPrefix(t.place.String(), "self.") + " of the marked entities"
	}
	return verb + " " + t.place.String()
}

func (p *entityPane) nudge(n *node, steps int64) {
	operator, t := "+=", p.target(n)
	if steps < 0 {
		operator = "-="
	}
	size := max(steps, -steps)
	switch _, isFloat := n.value.(float64); {
	case !isFloat:
		p.sendEdit(t.set(operator, size))
	case size%10 == 0:
		p.sendEdit(t.set(operator, size/10))
	default:
		p.sendEdit(t.set(operator, float64(size)/10))
	}
}

// edit opens the editor that fits a value's type.
func (p *entityPane) edit(n *node) {
	t := p.target(n)
	if b, ok := n.value.(bool); ok && n.typ.Kind == schema.KindBool {
		p.sendEdit(t.set("=", !b))
		return
	}
	p.withFullValue(n, func(now any) { p.askToSet(t, t.title("Set"), n.typ, now) })
}

func (s *session) askToSet(t editTarget, title string, typ *schema.Type, now any) {
	s.askFor(title, typ, now, func(v any, done func(error)) { s.submit(t.set("=", v), done) })
}

// askFor asks for a value of a type, starting from now. use calls done with the outcome, at once or later.
func (s *session) askFor(title string, typ *schema.Type, now any, use func(v any, done func(error))) {
	take := func(v any) { use(v, func(error) {}) } // the list has closed, and the message line has the error
	var choices []choice
	offer := func(label string, v any) {
		choices = append(choices, choice{label: label, current: schema.Equal(v, now), take: func() { take(v) }})
	}
	text, _ := now.(string)
	switch t := typ.Required(); {
	case t.Kind == schema.KindEntity:
		s.pickEntity(title, as[schema.Ref](now), take)
		return
	case t.Kind == schema.KindBool:
		offer("true", true)
		offer("false", false)
	case t.Kind == schema.KindEnum:
		for _, variant := range t.Fields {
			offer(variant.Name, (&schema.Type{Kind: schema.KindEnum, Fields: []schema.Field{variant}}).Zero())
		}
	case t.Kind == schema.KindString && render.Line(text) == text && !strings.ContainsRune(text, unicode.ReplacementChar):
		s.ask(title, "text, without quotes", text, func(text string, done func(error)) { use(text, done) })
		return
	default: // also a string with characters that can be typed only as escapes
		if now == nil {
			now = t.Zero()
		}
		s.askValue(title, typeText(typ), link.Literal(now), use)
		return
	}
	if typ.Nilable() {
		offer("nil", nil)
	}
	s.pick(title, choices)
}

func (p *entityPane) insert(n *node) {
	t, typ := p.target(n), n.typ.Required()
	item := cmp.Or(typ.Elem, anyType)
	p.setOpen(n, true)
	if _, isList := n.value.([]any); isList {
		p.askFor(t.title("Append to"), item, item.Zero(), func(v any, done func(error)) { p.submit(t.set("+=", []any{v}), done) })
		return
	}
	key := cmp.Or(typ.Key, &schema.Type{Kind: schema.KindString})
	shown := p.address(n)
	p.askFor(t.title("Add a key to"), key, key.Zero(), func(k any, done func(error)) {
		// A key that is there already starts from its value.
		await(p.session, func(ctx context.Context, conn repl.Conn) (any, error) {
			return link.Eval[any](ctx, conn, link.Fill("%[%] ?? %", shown, k, item.Zero()))
		}, func(now any, err error) {
			done(err)
			if err == nil {
				entry := editTarget{link.Fill("%[%]", t.place, k), t.where}
				p.askToSet(entry, entry.title("Set"), item, now)
			}
		})
	})
}

func (p *entityPane) remove(n *node) {
	if n.parent == nil {
		var targets any = p.feed.Value.Ref
		if p.editsAllMarked() {
			targets = p.marks.asList()
		}
		p.run("remove % from %", link.Name(n.label), targets)
		return
	}
	t := p.target(n.parent)
	items, isList := n.parent.value.([]any)
	if !isList {
		p.sendEdit(t.set("-=", []any{n.key}))
		return
	}
	i := as[int64](n.key)
	first := slices.IndexFunc(items, func(item any) bool { return schema.Compare(item, n.value) == 0 }) == int(i)
	p.withFullValue(n, func(v any) {
		if first || t.where != nil { // an index means nothing to the other marked entities
			p.sendEdit(t.set("-=", []any{v}))
			return
		}
		// -= would take an earlier twin. The test is for a game that has moved the items since.
		p.sendEdit(t.set("=", link.Fill("%[%] == % ? concat(%[:%], %[%:]) : %", t.place, i, v, t.place, i, t.place, i+1, t.place)))
	})
}
