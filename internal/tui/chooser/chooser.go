// Package chooser asks the user to pick one item from a short list. It draws a small box below the
// terminal's existing output, and the command line uses it when several games are running.
package chooser

import (
	"context"
	"image"
	"io"

	"charm.land/bubbles/v2/list"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

const (
	maxWidth = 64
	// borderSize is the number of columns, and also of rows, that the border takes.
	borderSize = 2
	// hintRows is the height of the hint line under the box.
	hintRows = 1
)

// Choose shows the choices and returns the index of the one picked, or -1 if the user cancels.
func Choose(ctx context.Context, title string, choices []string) (int, error) {
	m := newModel(title, choices)
	err := ui.Show(ctx, func(*ui.Loop) tea.Model { return m })
	return m.chosen, err
}

// model is the Bubble Tea model of the chooser.
type model struct {
	title string
	theme ui.Theme
	// width is the width of the box, or 0 until the terminal's size is known.
	width int

	// list holds all the choices on a single page, and viewport shows the part that fits. The list
	// alone would turn whole pages instead of scrolling.
	list     list.Model
	viewport viewport.Model

	chosen int // the index of the choice, or -1
	done   bool
}

func newModel(title string, choices []string) *model {
	items := make([]list.Item, len(choices))
	for i, text := range choices {
		items[i] = item(text)
	}

	m := &model{title: title, viewport: viewport.New(), chosen: -1}
	m.list = list.New(items, itemDelegate{&m.theme}, 0, len(items))
	m.list.SetFilteringEnabled(false)
	m.list.SetShowTitle(false)
	m.list.SetShowStatusBar(false)
	m.list.SetShowPagination(false)
	m.list.SetShowHelp(false)
	return m
}

func (m *model) keys() []ui.Binding {
	motions := ui.Motions(func() int { return m.viewport.Height() }, m.moveCursor)
	motions[0].Hint = "next"
	motions[1].Hint = "previous"
	return append(motions,
		ui.Bind("enter", "choose", m.choose).Hinted("choose"),
		ui.Bind("esc q ctrl+c", "cancel", func() { m.done = true }).Hinted("cancel"),
	)
}

func (m *model) moveCursor(rows int) {
	last := len(m.list.Items()) - 1
	m.list.Select(max(min(m.list.Index()+rows, last), 0))
}

func (m *model) choose() {
	m.chosen = m.list.Index()
	m.done = true
}

func (m *model) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.theme.Update(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.resize(ui.TerminalSize(msg))
	case tea.KeyPressMsg:
		if !m.done {
			ui.Press(m.keys(), msg)
		}
	}
	if m.done {
		return m, tea.Quit
	}
	m.refreshViewport()
	return m, nil
}

func (m *model) resize(terminal image.Point) {
	m.width = min(maxWidth, terminal.X)
	m.list.SetWidth(m.width - borderSize)
	m.viewport.SetWidth(m.width - borderSize)

	room := terminal.Y - borderSize - hintRows
	m.viewport.SetHeight(max(min(len(m.list.Items()), room), 1))
}

// refreshViewport renders the list into the viewport, and scrolls just enough to show the cursor.
func (m *model) refreshViewport() {
	m.viewport.SetContent(m.list.View())
	cursor := m.list.Index()
	minOffset := cursor - m.viewport.Height() + 1
	m.viewport.SetYOffset(min(max(m.viewport.YOffset(), minOffset), cursor))
}

func (m *model) View() tea.View {
	if m.done || m.width == 0 {
		return tea.NewView("")
	}
	box := m.theme.FrameStyle(ui.Accent).Render(m.viewport.View())
	title := m.theme.Render(ui.FrameLabel(ui.Accent.Bold(m.title), m.width))
	hints := m.theme.Render(ui.Hints(m.keys(), m.width-1))

	layers := lipgloss.NewCompositor(
		lipgloss.NewLayer(box),
		lipgloss.NewLayer(title).X(1).Z(1),
		lipgloss.NewLayer(hints).X(1).Y(lipgloss.Height(box)),
	)
	return tea.NewView(layers.Render())
}

// item is the text of one choice.
type item string

func (i item) FilterValue() string { return string(i) }

// itemDelegate draws each item of the list on one row.
type itemDelegate struct {
	theme *ui.Theme
}

func (itemDelegate) Height() int { return 1 }

func (itemDelegate) Spacing() int { return 0 }

func (itemDelegate) Update(tea.Msg, *list.Model) tea.Cmd { return nil }

func (d itemDelegate) Render(w io.Writer, choices list.Model, index int, choice list.Item) {
	row := ui.Join(ui.Space(1), ui.Plain.Text(choice.FilterValue())).Left(choices.Width())
	if index == choices.Index() {
		row = row.On(ui.Selected)
	}
	_, _ = io.WriteString(w, d.theme.Render(row)) // The list writes to memory, which cannot fail.
}
