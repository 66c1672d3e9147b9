package inspector

import (
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/inspector/internal/link"
	"github.com/ecsctl/ecsctl/inspector/internal/prompt"
	"github.com/ecsctl/ecsctl/inspector/internal/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// inline is the prompt alone. What it prints goes to the terminal's own scrollback.
type inline struct {
	loop   *ui.Loop
	prompt *prompt.Model
	theme  ui.Theme
	size   image.Point

	unprinted []ui.Line
	// printing keeps to one print at a time, since commands run in any order.
	printing, leaving bool

	conn    *link.Conn
	options Options
	saved   uint64 // the version of the world that its file holds
	warned  bool   // of unsaved changes, since the last command
}

func newInline(loop *ui.Loop, conn *link.Conn, o Options) *inline {
	m := &inline{loop: loop, conn: conn, options: o}
	m.print(ui.Spaced(1, ui.Plain.Bold(o.Target), ui.Muted.Text("· help lists the commands, tab completes, ctrl+d leaves")))
	m.prompt = prompt.New(prompt.Host{
		Loop: loop, Conn: conn, SavePath: o.SavePath, Redial: true,
		Print: m.print, Ran: m.ran, Leave: m.leave,
	})
	return m
}

func (m *inline) print(lines ...ui.Line) { m.unprinted = append(m.unprinted, lines...) }

func (m *inline) Init() tea.Cmd {
	m.saved = m.version()
	if path := m.options.Watch; path != "" {
		(&link.Watcher{Conn: m.conn, Loop: m.loop, Path: path, Loaded: func(results []repl.Result, err error) {
			m.print(reloadReport(results, err)...)
		}}).Start()
	}
	return tea.Batch(tea.RequestBackgroundColor, m.loop.Flush())
}

// version is 0 unless the world came from a file. It is then in this process, and idle between commands.
func (m *inline) version() uint64 {
	if m.options.SavePath == "" {
		return 0
	}
	status, _ := m.conn.Status(m.loop.Ctx) // with none, leaving asks nothing
	return status.Version
}

func (m *inline) ran(results []repl.Result, _ error) {
	if len(results) > 0 && isSaved(results[len(results)-1]) && !m.prompt.Busy() {
		m.saved = m.version()
	}
	if m.warned = false; m.leaving {
		m.leave()
	}
}

// leave warns once of changes that would be lost. It waits for commands typed ahead.
func (m *inline) leave() {
	if m.leaving = true; m.prompt.Busy() {
		return
	}
	if m.version() != m.saved && !m.warned {
		m.leaving, m.warned = false, true
		m.print(ui.Yellow.Text("the world has changed since " + m.options.SavePath + " was saved; type save, or leave again to discard"))
	}
}

func (m *inline) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.theme.Update(msg)
	switch msg := msg.(type) {
	case ui.Then:
		msg()
	case tea.WindowSizeMsg:
		m.size = usable(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		m.prompt.Update(msg)
	}
	switch {
	case m.printing || m.size.X == 0:
	case len(m.unprinted) > 0:
		rows := make([]string, len(m.unprinted))
		for i, line := range m.unprinted {
			rows[i] = m.theme.Render(line)
		}
		m.unprinted, m.printing = nil, true
		m.loop.Send(tea.Sequence(tea.Println(strings.Join(rows, "\n")), func() tea.Msg { return ui.Then(func() { m.printing = false }) }))
	case m.leaving && !m.prompt.Busy():
		m.loop.Send(tea.Quit)
	}
	return m, m.loop.Flush()
}

func (m *inline) View() tea.View {
	if m.size.X == 0 || m.leaving && !m.prompt.Busy() {
		return tea.NewView("")
	}
	rows, cursor := m.prompt.View(m.size.X, m.size.Y-2)
	c := ui.NewCanvas(m.size.X, len(rows)+1)
	for y, row := range append(rows, m.prompt.Footer(c.W)) {
		c.Put(0, y, row)
	}
	c.SetCursor(cursor.X, cursor.Y)
	return viewOf(c, &m.theme)
}

// usable returns the terminal's size, or the classic one if it has none.
func usable(size tea.WindowSizeMsg) image.Point {
	if size.Width <= 0 || size.Height <= 0 {
		return image.Pt(80, 24)
	}
	return image.Pt(size.Width, size.Height)
}

func viewOf(c ui.Canvas, theme *ui.Theme) tea.View {
	text, cursor := c.Render(theme)
	v := tea.NewView(text)
	if cursor != nil {
		v.Cursor = tea.NewCursor(cursor.X, cursor.Y)
	}
	return v
}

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
