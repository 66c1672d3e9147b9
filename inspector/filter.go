package inspector

import (
	"regexp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// search is the line that filters the entities.
type search struct {
	menu   prompt.Menu
	typing bool
}

func (s *search) text() string { return s.menu.Editor.Text() }

// plainText is what is searched for as it stands, unless it is a query.
var plainText = regexp.MustCompile(`^\s*@?[\pL\pM\d_ -]*$`)

// textMatch is the condition that an entity's name, or that of one of its components, holds text, or that text is its id.
func textMatch(text string, known catalog) link.Code {
	needle, isName := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "@")
	tests := []link.Code{link.Fill("lower(name(self)) contains %", needle)}
	if needle != "" && needle[0] >= '0' && needle[0] <= '9' {
		tests = append(tests, link.Fill("string(self) == % || string(id(self)) == %", "@"+needle, needle))
	}
	for _, t := range known.tables {
		if !t.resource && !isName && strings.Contains(strings.ToLower(t.Name), needle) {
			tests = append(tests, link.Raw("has(self"+names.Member(t.Name)+")"))
		}
	}
	return link.List(" || ", tests...)
}

func (p *entitiesPane) startTyping() {
	if p.focus != mapID {
		p.focusPane(entitiesID)
	}
	p.search.typing = true
}

// setFilter lists the entities that match some text.
func (p *entitiesPane) setFilter(text string) {
	p.search.menu.Editor.SetText(text)
	p.focusPane(entitiesID)
	p.resetCursor()
}

func (p *entitiesPane) clearFilter() {
	p.search.menu.Editor.SetText("")
	p.search.menu.Close()
	p.search.typing, p.cursorSync = false, seekSelection
}

func (p *entitiesPane) editFilter(msg tea.Msg) {
	if !p.search.menu.Editor.Update(msg) {
		p.search.menu.Close()
		return
	}
	p.search.menu.Suggest()
	p.resetCursor()
}

func (p *entitiesPane) filterKeys() []ui.Binding {
	return []ui.Binding{
		ui.Bind("enter", "keep the filter", func() { p.search.typing = false; p.search.menu.Close() }).Hinted("keep"),
		ui.Bind("esc ctrl+c", "clear the filter", p.clearFilter).Hinted("clear"),
		ui.Bind("tab", "complete", func() { p.search.menu.Next(1) }).Hinted("complete"),
		ui.Bind("down ctrl+n", "next entity", func() { p.move(1) }),
		ui.Bind("up ctrl+p", "previous entity", func() { p.move(-1) }),
	}
}

// drawFilter draws the filter, with the place of its error underlined, and returns that error.
func (p *entitiesPane) drawFilter(c ui.Canvas) (problem string) {
	text, shown := p.search.text(), p.page.Value
	line := prompt.HighlightValue(text)
	switch {
	case text == "":
		line = ui.Faint.Text("a name, or a query such as health.hp < 5")
	case shown.filterText == text && shown.filterErr != nil:
		line, problem = prompt.Underline(line, text, shown.filterErr), shown.filterErr.Message
	}
	x := c.Put(0, 0, ui.Accent.Bold("/ "))
	p.search.menu.Editor.Draw(c.Sub(ui.Rect(x, 0, c.W, 1)), line, p.search.typing)
	return problem
}
