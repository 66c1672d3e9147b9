package inspector

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// search is the input line that filters the entities.
type search struct {
	menu   prompt.Menu // the editor, with its completions
	typing bool        // the line has the focus
}

func (s *search) text() string { return s.menu.Editor.Text() }

// plainText matches a filter that may be searched for literally, if it does not work as a query.
var plainText = regexp.MustCompile(`^\s*@?[\pL\pM\d_ -]*$`)

// textMatch returns the condition for a plain-text search. An entity matches if its name or the
// name of one of its components contains text, or if text is its id. A leading @ leaves out the
// components.
func textMatch(text string, known catalog) link.Code {
	needle, namesOnly := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "@")
	tests := []link.Code{link.Fill("lower(name(self)) contains %", needle)}
	if test := idMatch(needle); test != nil {
		tests = append(tests, test)
	}
	for _, t := range known.tables {
		if !t.resource && !namesOnly && strings.Contains(strings.ToLower(t.Name), needle) {
			tests = append(tests, link.Raw("has(self"+names.Member(t.Name)+")"))
		}
	}
	return link.List(" || ", tests...)
}

// namingAdvice says how to find and name an entity, after a search for text in a world where none has a name.
func namingAdvice(text string, known catalog, isGame bool) string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "@")
	query := "health.hp < 5"
	isText := func(f field) bool { return f.typ != nil && f.typ.Kind == schema.KindString }
	if i := slices.IndexFunc(known.fields, isText); i >= 0 {
		query = fmt.Sprintf("%s == %q", known.fields[i], text)
	}
	advice := fmt.Sprintf("No entity has a name. Search by value, as in %s, or name one with :name @ID %s.",
		query, names.Quote(text))
	if isGame {
		advice += " " + names.GameNamesHint + "."
	}
	return advice
}

// idMatch returns the condition that an entity's id is text, or that text is the number which its id
// starts with. It returns nil if text is no id. Comparing numbers spares formatting every id.
func idMatch(text string) link.Code {
	suffix := strings.TrimLeft(text, "0123456789")
	digits := strings.TrimSuffix(text, suffix)
	if number, err := strconv.ParseUint(digits, 10, 64); err != nil || strconv.FormatUint(number, 10) != digits {
		return nil
	}
	if suffix == "" {
		return link.Fill("id(self) == %", link.Raw(digits))
	}
	return link.Fill("(id(self) == % && string(self) == %)", link.Raw(digits), "@"+text)
}

// startTyping gives the focus to the filter. The map stays in front if it has the focus, because it
// highlights the matches.
func (p *entitiesPane) startTyping() {
	if p.focus != mapID {
		p.focusPane(entitiesID)
	}
	p.search.typing = true
}

func (p *entitiesPane) stopTyping() {
	p.search.typing = false
	p.search.menu.Close()
}

// setFilter replaces the text of the filter, and shows the list.
func (p *entitiesPane) setFilter(text string) {
	p.search.menu.Editor.SetText(text)
	p.focusPane(entitiesID)
	p.resetCursor()
}

func (p *entitiesPane) clearFilter() {
	p.search.menu.Editor.SetText("")
	p.stopTyping()
	p.cursorSync = seekSelection
}

// editFilter gives a key or a paste to the filter's editor.
func (p *entitiesPane) editFilter(msg tea.Msg) {
	if !p.search.menu.Editor.Update(msg) {
		p.search.menu.Close()
		return
	}
	p.search.menu.Suggest()
	p.resetCursor()
}

// filterKeys returns the bindings that apply while the user types the filter.
func (p *entitiesPane) filterKeys() []ui.Binding {
	return []ui.Binding{
		ui.Bind("enter", "keep the filter", p.stopTyping).Hinted("keep"),
		ui.Bind("esc ctrl+c", "clear the filter", p.clearFilter).Hinted("clear"),
		ui.Bind("tab", "complete", func() { p.search.menu.Next(1) }).Hinted("complete"),
		ui.Bind("down ctrl+n", "next entity", func() { p.move(1) }),
		ui.Bind("up ctrl+p", "previous entity", func() { p.move(-1) }),
	}
}

// drawFilter draws the filter. If the filter has an error, it underlines the place and returns the
// message.
func (p *entitiesPane) drawFilter(c ui.Canvas) (problem string) {
	text := p.search.text()
	shown := p.page.Value
	line := prompt.HighlightValue(text)
	switch {
	case text == "":
		line = ui.Faint.Text("a name, or a query such as health.hp < 5")
	case shown.filterText == text && shown.filterErr != nil:
		line = prompt.Underline(line, text, shown.filterErr)
		problem = shown.filterErr.Message
	}
	x := c.Put(0, 0, ui.Accent.Bold("/ "))
	p.search.menu.Editor.Draw(c.Sub(ui.Rect(x, 0, c.W, 1)), line, p.search.typing)
	return problem
}
