package inspector

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// address returns the code that names the value of n.
func (p *entityPane) address(n *node) link.Code { return p.feed.Value.address(n.path, n.selector) }

// withFullValue calls use with the value of n. If the game truncated the value, it is first read in
// full.
func (p *entityPane) withFullValue(n *node, use func(any)) {
	if value.IsCut(n.value) {
		fetchValue(p.session, p.address(n), use)
		return
	}
	use(n.value)
}

// sendEdit queues an edit and records its time, because the key may be held down or pressed again.
// See [session.editing].
func (p *entityPane) sendEdit(code link.Code) {
	p.editedAt = new(p.Loop.Now())
	p.send(code)
}

// editTarget is a value to set: in one entity or resource, or in all the marked entities.
type editTarget struct {
	place link.Code
	where link.Code // the clause that selects the marked entities, or nil
}

// editsAllMarked reports whether edits apply to all the marked entities. They do if the entity
// shown is one of them.
func (p *entityPane) editsAllMarked() bool { return p.marks.has(p.feed.Value.Ref) }

// target returns what an edit of n applies to. The target stays the same even if the selection
// changes while an editor is open.
func (p *entityPane) target(n *node) editTarget {
	if !p.editsAllMarked() {
		return editTarget{place: p.address(n)}
	}
	return editTarget{
		place: link.Raw("self" + n.selector),
		where: link.Fill(" where self in %", p.marks.asList()),
	}
}

// set returns the command that assigns v to the target with an operator such as = or +=.
func (t editTarget) set(operator string, v any) link.Code {
	return link.Fill("set % "+operator+" %%", t.place, v, t.where)
}

func (t editTarget) title(verb string) string {
	if t.where != nil {
		return verb + " " + strings.TrimPrefix(t.place.String(), "self.") + " of the marked entities"
	}
	return verb + " " + t.place.String()
}

// nudge adds a number of steps to n. A step is 1 for an integer, and 0.1 for a float.
func (p *entityPane) nudge(n *node, steps int64) {
	t := p.target(n)
	operator := "+="
	if steps < 0 {
		operator = "-="
	}
	size := max(steps, -steps)
	switch _, isFloat := n.value.(float64); {
	case !isFloat:
		p.sendEdit(t.set(operator, size))
	case size%10 == 0:
		p.sendEdit(t.set(operator, size/10)) // so that the log shows 1 and not 1.0
	default:
		p.sendEdit(t.set(operator, float64(size)/10))
	}
}

// edit opens the editor that suits the type of n.
func (p *entityPane) edit(n *node) {
	t := p.target(n)
	p.withFullValue(n, func(now any) { p.askToSet(t, t.title("Set"), n.typ, now) })
}

func (s *session) askToSet(t editTarget, title string, typ *schema.Type, current any) {
	s.askFor(title, typ, current, func(v any, done func(error)) { s.submit(t.set("=", v), done) })
}

// askFor asks for a value, with the dialog that suits its type, starting from current. use receives
// the value, and must call done with the outcome, at once or later.
func (s *session) askFor(title string, typ *schema.Type, current any, use func(v any, done func(error))) {
	// A picker closes as soon as a choice is made, so only the message line can show an error.
	choose := func(v any) { use(v, func(error) {}) }
	text, _ := current.(string)
	typeable := escape.Line(text) == text && !strings.ContainsRune(text, unicode.ReplacementChar)

	switch t := typ.Required(); {
	case t.Kind == schema.KindEntity:
		s.pickEntity(title, as[schema.Ref](current), choose)
	case t.Kind == schema.KindBool || t.Kind == schema.KindEnum:
		s.pick(title, valueChoices(typ, current, choose))
	case t.Kind == schema.KindString && typeable:
		s.ask(title, "text, without quotes", text, func(text string, done func(error)) { use(text, done) })
	default: // this includes a string with characters that can be typed only as escapes
		if current == nil {
			current = t.Zero()
		}
		s.askValue(title, typeText(typ), link.Literal(current), use)
	}
}

// valueChoices returns a choice for each value of a bool or an enum, including nil if the type
// allows it.
func valueChoices(typ *schema.Type, current any, choose func(any)) (choices []choice) {
	offer := func(label string, v any) {
		choices = append(choices, choice{label: label, current: schema.Equal(v, current), take: func() { choose(v) }})
	}
	if t := typ.Required(); t.Kind == schema.KindBool {
		offer("true", true)
		offer("false", false)
	} else {
		for _, variant := range t.Fields {
			onlyVariant := &schema.Type{Kind: schema.KindEnum, Fields: []schema.Field{variant}}
			offer(variant.Name, onlyVariant.Zero())
		}
	}
	if typ.Nilable() {
		offer("nil", nil)
	}
	return choices
}

// insert asks for an item to append to a list, or for a key and a value to add to a map.
func (p *entityPane) insert(n *node) {
	t := p.target(n)
	itemType := cmp.Or(n.typ.Required().Elem, anyType)
	p.setOpen(n, true)
	if _, isList := n.value.([]any); isList {
		p.askFor(t.title("Append to"), itemType, itemType.Zero(), func(v any, done func(error)) {
			p.submit(t.set("+=", []any{v}), done)
		})
		return
	}

	keyType := cmp.Or(n.typ.Required().Key, &schema.Type{Kind: schema.KindString})
	shownMap := p.address(n)
	p.askFor(t.title("Add a key to"), keyType, keyType.Zero(), func(key any, done func(error)) {
		// If the map already has the key, the editor starts from its value.
		readCurrent := func(ctx context.Context, conn repl.Conn) (any, error) {
			return link.Eval[any](ctx, conn, link.Fill("%[%] ?? %", shownMap, key, itemType.Zero()))
		}
		await(p.session, readCurrent, func(current any, err error) {
			done(err)
			if err == nil {
				item := editTarget{place: link.Fill("%[%]", t.place, key), where: t.where}
				p.askToSet(item, item.title("Set"), itemType, current)
			}
		})
	})
}

// remove removes a component, an item of a list, or an entry of a map.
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
	firstEqual := slices.IndexFunc(items, func(item any) bool { return schema.Compare(item, n.value) == 0 })
	p.withFullValue(n, func(v any) {
		// A bulk edit always removes by value, because the index means nothing in other entities.
		if firstEqual == int(i) || t.where != nil {
			p.sendEdit(t.set("-=", []any{v}))
			return
		}
		// The -= operator would remove an earlier duplicate, so this removes by index. The
		// comparison leaves the list alone if the game has moved its items in the meantime.
		list := t.place
		without := link.Fill("concat(%[:%], %[%:])", list, i, list, i+1)
		p.sendEdit(t.set("=", link.Fill("%[%] == % ? % : %", list, i, v, without, list)))
	})
}
