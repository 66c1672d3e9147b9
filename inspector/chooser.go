package inspector

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/inspector/internal/ui"
)

// chooser is a picker alone, for [Pick].
type chooser struct {
	picker *picker
	theme  ui.Theme
	size   image.Point
	chosen int
	done   bool
}

func newChooser(title string, labels []string) *chooser {
	m := &chooser{chosen: -1}
	choices := make([]choice, len(labels))
	for i, label := range labels {
		choices[i] = choice{label: label, take: func() { m.chosen = i }}
	}
	m.picker = newPicker(title, choices, func() { m.done = true })
	return m
}

func (m *chooser) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (m *chooser) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.theme.Update(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = usable(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		if !m.done {
			give(m.picker, msg)
		}
	}
	if m.done {
		return m, tea.Quit
	}
	return m, nil
}

func (m *chooser) View() tea.View {
	if m.done || m.size.X == 0 {
		return tea.NewView("")
	}
	size := m.picker.size()
	c := ui.NewCanvas(min(size.X, m.size.X), min(size.Y+1, m.size.Y))
	m.picker.draw(c.Sub(ui.Rect(0, 0, c.W, c.H-1)))
	c.Put(1, c.H-1, ui.Hints(m.picker.keys(), c.W-1))
	return viewOf(c, &m.theme)
}
