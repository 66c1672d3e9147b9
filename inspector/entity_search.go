package inspector

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// fieldSearch is the input line that narrows the entity pane to the fields that contain some text. It
// stays in force when another entity is selected.
type fieldSearch struct {
	editor *ui.Editor
	typing bool // the line has the focus
	// isPartial is set if the search covers only the start of some long value.
	isPartial bool
}

// needle returns the text to search for, in lower case.
func (s *fieldSearch) needle() string { return strings.ToLower(strings.TrimSpace(s.editor.Text())) }

func (s *fieldSearch) visible() bool { return s.typing || s.editor.Text() != "" }

func (s *fieldSearch) draw(c ui.Canvas) {
	line := ui.Plain.Text(s.editor.Text())
	if line == nil {
		line = ui.Faint.Text("a field or a value")
	}
	x := c.Put(0, 0, ui.Accent.Bold("/ "))
	s.editor.Draw(c.Sub(ui.Rect(x, 0, c.W, 1)), line, s.typing)
}

// contains reports whether the name or the value of n contains needle. A needle with a dot, such as
// health.hp, is also looked for at the end of the path.
func (n *node) contains(needle string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), needle) }
	if has(n.label) || has(n.stringLabel()) {
		return true
	}
	if n.parent != nil && has(n.path) && !has(n.parent.path) {
		return true
	}
	if text, isString := n.value.(string); isString {
		return has(text) // The formatted value of a long string is cut short.
	}
	_, items, _ := childValues(n.value)
	return len(items) == 0 && has(formatValue(n.value).String())
}

// appendMatches appends n if it contains needle, or else the matches inside n under their ancestors.
// The search goes into folded values, and past the first page of a collection.
func (f folds) appendMatches(rows []*node, expanded map[string]any, n *node, needle string) []*node {
	if v, ok := expanded[n.path]; ok {
		n.value = v
	}
	if n.contains(needle) {
		n.matches = true
		return f.appendRows(rows, expanded, n)
	}

	keys, values, missing := childValues(n.value)
	var inside []*node
	for i, v := range values {
		inside = f.appendMatches(inside, expanded, n.child(childKey(keys, i), v), needle)
	}
	if len(inside) == 0 {
		return rows
	}
	n.items = len(values) + missing
	n.foldable = true
	n.open = true
	n.holdsMatch = true
	return append(append(rows, n), inside...)
}

// isPartlyRead reports whether the game left out a part of any value, which a search then misses.
func (s snapshot) isPartlyRead() bool {
	return slices.ContainsFunc(s.Components, func(c repl.Component) bool {
		return value.IsCut(c.Value) && s.lacksPartOf(value.Root(c.Name), c.Value)
	})
}

// lacksPartOf reports whether a part of v, the value at path, is still unread.
func (s snapshot) lacksPartOf(path string, v any) bool {
	if longer, ok := s.expanded[path]; ok {
		v = longer
	}
	keys, items, missing := childValues(v)
	if missing > 0 || len(items) == 0 {
		return value.IsCut(v)
	}
	for i, item := range items {
		if s.lacksPartOf(path+value.Step(childKey(keys, i)), item) {
			return true
		}
	}
	return false
}

func (p *entityPane) startSearch() { p.search.typing = true }

func (p *entityPane) clearSearch() {
	p.search.editor.SetText("")
	p.search.typing = false

	p.folds.reveal(p.cursorNode())
	p.rebuild()
}

// reveal unfolds the ancestors of n, and shows enough of each collection to include it.
func (f folds) reveal(n *node) {
	for ; n.parent != nil; n = n.parent {
		f.open[n.parent.path] = true
		keys, _, _ := childValues(n.parent.value)
		index := int(as[int64](n.key))
		if keys != nil {
			index = slices.IndexFunc(keys, func(key any) bool { return schema.Equal(key, n.key) })
		}
		for n.parent.resizable() && index >= f.itemsShown(n.parent) {
			f.showMore(n.parent)
		}
	}
}

// editSearch gives a key or a paste to the search's editor, and moves the cursor to the first match.
func (p *entityPane) editSearch(msg tea.Msg) {
	if changed := p.search.editor.Update(msg); !changed {
		return
	}
	p.rebuild()
	if first := slices.IndexFunc(p.rows, func(n *node) bool { return n.matches }); first >= 0 {
		p.move(first - p.list.Cursor)
	}
}

// searchKeys returns the bindings that apply while the user types the search.
func (p *entityPane) searchKeys() []ui.Binding {
	return []ui.Binding{
		ui.Bind("enter", "keep the search", func() { p.search.typing = false }).Hinted("keep"),
		ui.Bind("esc ctrl+c", "clear the search", p.clearSearch).Hinted("clear"),
		ui.Bind("down ctrl+n", "next row", func() { p.move(1) }),
		ui.Bind("up ctrl+p", "previous row", func() { p.move(-1) }),
	}
}

// escapeKey binds Esc to clear the search, or else to go back.
func (p *entityPane) escapeKey() ui.Binding {
	const help = "clear the search, or else go back from a reference, or to the pane before"
	if p.search.visible() {
		return ui.Bind("esc backspace", help, p.clearSearch).Hinted("clear")
	}
	return ui.Bind("esc backspace", help, p.back)
}
