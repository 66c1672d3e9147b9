// Package chooser asks for one of a few choices, below what the terminal already shows.
package chooser

import (
	"context"
	"image"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// Choose returns the index of the choice, or -1 if the user cancels.
func Choose(ctx context.Context, title string, choices []string) (int, error) {
	m := &model{title: title, choices: choices, chosen: -1}
	err := ui.Show(ctx, func(*ui.Loop) tea.Model { return m })
	return m.chosen, err
}

type model struct {
	title   string
	choices []string
	list    ui.List
	theme   ui.Theme
	size    image.Point
	chosen  int
	done    bool
}

func (m *model) keys() []ui.Binding {
	moves := ui.Motions(func() int { return m.list.Height }, func(rows int) { m.list.MoveTo(m.list.Cursor + rows) })
	moves[0].Hint, moves[1].Hint = "next", "previous"
	return append(moves,
		ui.Bind("enter", "choose", func() { m.chosen, m.done = m.list.Cursor, true }).Hinted("choose"),
		ui.Bind("esc q ctrl+c", "cancel", func() { m.done = true }).Hinted("cancel"))
}

func (m *model) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.theme.Update(msg)
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		m.size = ui.Usable(size)
	}
	m.list.Resize(len(m.choices), min(len(m.choices), m.size.Y-3))
	if key, ok := msg.(tea.KeyPressMsg); ok && !m.done {
		ui.Press(m.keys(), key)
	}
	if m.done {
		return m, tea.Quit
	}
	return m, nil
}

func (m *model) View() tea.View {
	if m.done || m.size.X == 0 {
		return tea.NewView("")
	}
	const width = 64
	c := ui.NewCanvas(min(width, m.size.X), m.list.Height+3)
	inside := c.Sub(ui.Rect(0, 0, c.W, c.H-1)).Frame(ui.Accent, ui.Accent.Bold(m.title), nil)
	from, to := m.list.Visible()
	for y, choice := range m.choices[from:to] {
		inside.Put(1, y, ui.Plain.Text(choice))
	}
	inside.Select(m.list.Cursor-from, true)
	c.Put(1, c.H-1, ui.Hints(m.keys(), c.W-1))
	return c.View(&m.theme)
}
