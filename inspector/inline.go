package inspector

import (
	"cmp"
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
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

	conn          *link.Conn
	options       Options
	watcher       *link.Watcher
	file          link.File
	warned        bool // of unsaved changes, since the last command
	pendingChecks int  // how many statuses are on their way
}

func newInline(loop *ui.Loop, conn *link.Conn, o Options) *inline {
	m := &inline{loop: loop, conn: conn, options: o, file: link.OpenFile(loop.Ctx, conn, o.SavePath)}
	m.print(ui.Spaced(1, ui.Plain.Bold(o.Target), ui.Muted.Text("· help lists the commands, tab completes, ctrl+d leaves")))
	m.prompt = prompt.New(prompt.Host{
		Loop: loop, Conn: conn, SavePath: o.SavePath, Redial: true,
		Print: m.print, Ran: m.onPromptResult, Leave: m.leave,
	})
	return m
}

func (m *inline) print(lines ...ui.Line) { m.unprinted = append(m.unprinted, lines...) }

func (m *inline) Init() tea.Cmd {
	if path := m.options.Watch; path != "" {
		m.watcher = &link.Watcher{Conn: m.conn, Loop: m.loop, Path: path, OnLoad: func(results []repl.Result, err error) {
			m.print(reloadReport(results, err)...)
		}}
		m.watcher.Start()
	}
	return tea.Batch(tea.RequestBackgroundColor, m.loop.Flush())
}

func (m *inline) onPromptResult(results []repl.Result, _ error) {
	m.file.RecordSaves(results)
	m.warned = false
	if m.leaving {
		m.leave()
	} else if m.conn.CanRedial() {
		ui.Go(m.loop, m.conn.Status, func(repl.Status, error) {}) // which keeps the list of edits
	}
}

// leave warns once of changes that would be lost. It waits for commands typed ahead.
func (m *inline) leave() {
	m.leaving = true
	if m.prompt.Busy() || m.warned || m.file.Path == "" {
		return
	}
	m.pendingChecks++
	ui.Go(m.loop, m.conn.Status, func(status repl.Status, _ error) { // with none, it warns
		m.pendingChecks--
		if m.file.Unsaved(status) && !m.prompt.Busy() {
			m.leaving, m.warned = false, true
			m.print(ui.Yellow.Text("the world has changed since " + m.file.Path + " was saved; type save, or leave again to discard"))
		}
	})
}

func (m *inline) readyToQuit() bool { return m.leaving && !m.prompt.Busy() && m.pendingChecks == 0 }

func (m *inline) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.theme.Update(msg)
	switch msg := msg.(type) {
	case ui.Then:
		msg()
	case tea.WindowSizeMsg:
		m.size = ui.Usable(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		m.prompt.Update(msg)
	}
	switch {
	case m.printing || m.size.X == 0:
	case len(m.unprinted) > 0:
		m.flush()
	case m.readyToQuit():
		m.loop.Send(tea.Quit)
	}
	return m, m.loop.Flush()
}

// promptRows is the most that the prompt takes, with its footer.
func (m *inline) promptRows() int { return max(m.size.Y/2, 2) }

// flush prints in pieces that fit above the prompt. Bubble Tea loses track of the cursor after a taller one.
func (m *inline) flush() {
	room := max(m.size.Y-m.promptRows()-1, 1)
	var prints []tea.Cmd
	var piece []string
	used := 0
	end := func() {
		prints, piece, used = append(prints, tea.Println(cmp.Or(strings.Join(piece, "\n"), " "))), nil, 0
	}
	for _, line := range m.unprinted {
		parts := []ui.Line{line} // which the terminal wraps, so that it can be copied whole
		if line.Width() > room*m.size.X {
			parts = line.Wrap(m.size.X)
		}
		for _, part := range parts {
			rows := 1 + max(part.Width()-1, 0)/m.size.X
			if used+rows > room {
				end()
			}
			piece, used = append(piece, m.theme.Render(part)), used+rows
		}
	}
	end()
	m.unprinted, m.printing = nil, true
	m.loop.Send(tea.Sequence(append(prints, func() tea.Msg { return ui.Then(func() { m.printing = false }) })...))
}

func (m *inline) View() tea.View {
	if m.size.X == 0 || m.readyToQuit() {
		return tea.NewView("")
	}
	rows, cursor := m.prompt.View(m.size.X, m.promptRows()-1)
	c := ui.NewCanvas(m.size.X, len(rows)+1)
	footer := m.prompt.Footer(c.W)
	if footer == nil && m.watcher != nil && m.watcher.Failed {
		footer = watchIndicator(m.watcher)
	}
	for y, row := range append(rows, footer) {
		c.Put(0, y, row)
	}
	c.SetCursor(cursor.X, cursor.Y)
	return c.View(&m.theme)
}
