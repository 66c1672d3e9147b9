package inspector

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/inspector/internal/link"
	"github.com/ecsctl/ecsctl/inspector/internal/ui"
	"github.com/ecsctl/ecsctl/internal/render"
	"github.com/ecsctl/ecsctl/schema"
)

func (p *entityPane) keys() []ui.Binding {
	n, shown := p.at(), p.feed.Value
	_, numeric := number(n.value)
	_, isBool := n.value.(bool)
	ref, _ := n.value.(schema.Ref)
	isValue := ui.Unless(n.kind != valueNode, "the cursor is not on a value")
	current := ui.Unless(shown.of.key() != p.subject.key() || p.feed.Err != nil, "the selection is not loaded")
	editing := func(keys, help string, do func(), needs ...ui.Need) ui.Binding {
		return ui.Bind(keys, help, do).Needs(p.writable, current, isValue,
			ui.Unless(shown.Ref.Dead, "the entity is dead"), ui.Unless(n.readOnly, "the field is read-only")).Needs(needs...)
	}
	nudging := func(keys, help string, steps int64) ui.Binding {
		return editing(keys, help, func() { p.nudge(n, steps) }, ui.Unless(!numeric, "this is not a number"))
	}
	looking := func(keys, help string, do func()) ui.Binding { return ui.Bind(keys, help, do).Needs(current, isValue) }

	const enterHelp = "edit the value, follow a reference, or fold and unfold"
	enter := editing("enter", enterHelp, func() { p.edit(n) }, ui.Unless(typeText(n.typ) == "tag", "a tag has no value; d removes it")).Hinted("edit")
	switch {
	case n.kind == moreNode && n.parent != nil:
		enter = ui.Bind("enter", enterHelp, func() { p.folds.pages[n.parent.path]++; p.place = ""; p.rebuild() }).Hinted("more")
	case n.foldable:
		enter = ui.Bind("enter", enterHelp, func() { p.setOpen(n, !n.open) }).Hinted("fold")
	case ref.ID != "":
		enter = ui.Bind("enter", enterHelp, func() { p.visit(subject{ref: ref}) }).Hinted("follow")
	}
	edit := editing("e", "edit the value, also a reference or a whole list", func() { p.edit(n) })
	if ref.ID != "" {
		edit.Hint = "edit"
	}
	column := slices.IndexFunc(p.catalog.Value.fields, func(f field) bool { return f.steps == n.steps })
	return []ui.Binding{
		enter, edit,
		editing("space", "toggle a bool", func() { p.send(p.target(n).set("=", n.value != true)) }, ui.Unless(!isBool, "this is not a bool")),
		nudging("+ =", "add 1, or 0.1 to a float", 1).Hinted("nudge"),
		nudging("-", "subtract the same", -1),
		nudging(">", "add ten times as much", 10),
		nudging("<", "subtract ten times as much", -10),
		editing("x", "set to nil", func() { p.send(p.target(n).set("=", nil)) }, ui.Unless(!n.typ.Nilable(), "this cannot be nil")),
		editing("i", "add an item to a list or map", func() { p.insert(n.collection()) }, ui.Unless(n.collection() == nil, "this is not a list or map")).Hinted("insert"),
		editing("d", "delete the item, or remove the component", func() { p.remove(n) },
			ui.Unless(n.parent != nil && !n.parent.resizable(), "only a component or an item can be removed"),
			ui.Unless(n.parent == nil && shown.of.resource != "", "a resource is dropped in Schema")),
		looking("w", "why: list who changed the value", func() { p.why(p.address(n)) }).Needs(p.connected).Hinted("why"),
		looking("B", "break when the value changes", func() { p.probe("break on", p.address(n)) }).Needs(p.writable).Hinted("break"),
		looking("W", "watch the value", func() { p.probe("watch", p.address(n)) }).Needs(p.connected),
		looking("C", "show the field as a column of Entities, or stop", func() { p.toggleColumn(p.catalog.Value.fields[column]) }).
			Needs(ui.Unless(column < 0, "only a component or a field can be a column")),
		looking("y", "copy the value", func() { p.copy(link.Literal(n.value)) }),
		looking("Y", "copy its path", func() { p.copy(p.address(n).String()) }),
		ui.Bind("l right", "unfold", func() { p.setOpen(n, true) }).Needs(ui.Unless(!n.foldable, "there is nothing to unfold")),
		ui.Bind("h left", "fold", func() { p.fold(n) }),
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
	last := len(p.trail) - 1
	if last < 0 || p.subject.resource != "" {
		p.leave()
	}
	if last >= 0 {
		p.subject, p.trail = p.trail[last], p.trail[:last]
	}
}

func (p *entityPane) copy(text string) {
	p.Loop.Send(tea.SetClipboard(text))
	p.say(ui.Muted, "copied "+text[:min(len(text), 200)])
}

// address returns the code for a value of the shown entity or resource.
func (p *entityPane) address(n *node) link.Code {
	if shown := p.feed.Value; shown.of.resource == "" {
		return link.Fill("%%", shown.Ref, link.Raw(n.steps))
	}
	return link.Raw(n.path)
}

// target is a value to be set: in one entity or resource, or in all the marked entities.
type target struct{ place, where link.Code }

// bulk reports whether an edit goes to all the marked entities, which it does if the one shown is among them.
func (p *entityPane) bulk() bool { return p.marks.has(p.feed.Value.Ref) }

// target returns where an edit of n goes. That is fixed now, whatever is selected when the edit is made.
func (p *entityPane) target(n *node) target {
	if !p.bulk() {
		return target{place: p.address(n)}
	}
	return target{link.Raw("self" + n.steps), link.Fill(" where self in %", p.marks.value())}
}

func (t target) set(operator string, v any) link.Code {
	return link.Fill("set % "+operator+" %%", t.place, v, t.where)
}

func (t target) title(verb string) string {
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
		p.send(t.set(operator, size))
	case size%10 == 0:
		p.send(t.set(operator, size/10))
	default:
		p.send(t.set(operator, float64(size)/10))
	}
}

// edit opens the editor that fits a value's type.
func (p *entityPane) edit(n *node) {
	t := p.target(n)
	if b, ok := n.value.(bool); ok && n.typ.Kind == schema.KindBool {
		p.send(t.set("=", !b))
		return
	}
	p.askFor(t.title("Set"), n.typ, n.value, func(v any) link.Code { return t.set("=", v) })
}

// askFor asks for a value of a type, starting from now, and runs the command that it makes.
func (s *session) askFor(title string, typ *schema.Type, now any, command func(any) link.Code) {
	take := func(v any) { s.send(command(v)) }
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
		s.askText(title, "text, without quotes", text, func(text string) link.Code { return command(text) })
		return
	default: // also a string with characters that can be typed only as escapes
		if now == nil {
			now = t.Zero()
		}
		s.askValue(title, typeText(typ), link.Literal(now), command)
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
		p.askFor(t.title("Append to"), item, item.Zero(), func(v any) link.Code { return t.set("+=", []any{v}) })
		return
	}
	key := cmp.Or(typ.Key, &schema.Type{Kind: schema.KindString})
	p.askFor(t.title("Add a key to"), key, key.Zero(), func(k any) link.Code {
		entry := target{link.Fill("%[%]", t.place, k), t.where}
		return entry.set("=", link.Fill("% ?? %", entry.place, item.Zero())) // a key that is there keeps its value
	})
}

func (p *entityPane) remove(n *node) {
	if n.parent == nil {
		var targets any = p.feed.Value.Ref
		if p.bulk() {
			targets = p.marks.value()
		}
		p.run("remove % from %", link.Name(n.label), targets)
		return
	}
	t := p.target(n.parent)
	items, isList := n.parent.value.([]any)
	switch i := as[int64](n.key); {
	case !isList:
		p.send(t.set("-=", []any{n.key}))
	case slices.IndexFunc(items, func(item any) bool { return schema.Compare(item, n.value) == 0 }) == int(i):
		p.send(t.set("-=", []any{n.value}))
	default: // -= would take an earlier twin
		p.send(t.set("=", link.Fill("concat(%[:%], %[%:])", t.place, i, t.place, i+1)))
	}
}
