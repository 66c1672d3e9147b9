package inspector

import (
	"cmp"
	"image"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// screenSwitchDelay is how long output waits after the table viewer closes. Bubble Tea leaves the
// alternate screen only when it draws its next frame, and what is printed before then is lost.
const screenSwitchDelay = 100 * time.Millisecond

// inline is the Bubble Tea model of the prompt without the panes. Its output goes to the terminal's
// own scrollback.
type inline struct {
	loop    *ui.Loop
	conn    *link.Conn
	options Options
	prompt  *prompt.Model
	theme   ui.Theme
	size    image.Point
	watcher *link.Watcher // nil unless a script is watched
	file    link.File

	seen             seenEvents
	finishedCommands int

	// output holds the lines that wait to be printed.
	output []prompt.Output
	// printing is true while a batch of lines is being printed. Bubble Tea runs commands
	// concurrently, so a second batch could overtake the first.
	printing bool

	// viewer is the table that covers the prompt, on the terminal's alternate screen, or nil.
	viewer *tableViewer
	// closingViewers counts the viewers that were closed less than screenSwitchDelay ago.
	closingViewers int

	// leaving is true once the user has asked to quit.
	leaving bool
	// warned is true if the user has been warned of unsaved changes since the last command.
	warned bool
	// pendingChecks counts the checks for unsaved changes that have not been answered.
	pendingChecks int
}

func newInline(loop *ui.Loop, conn *link.Conn, o Options) *inline {
	m := &inline{
		loop:    loop,
		conn:    conn,
		options: o,
		file:    link.OpenFile(loop.Ctx, conn, o.SavePath),
	}
	hint := ui.Muted.Text("· help lists the commands, tab completes, ctrl+d leaves")
	m.print(ui.Spaced(1, ui.Plain.Bold(o.Target), hint))
	m.prompt = prompt.New(prompt.Host{
		Loop:      loop,
		Conn:      conn,
		SavePath:  o.SavePath,
		Redial:    true,
		Print:     m.printOutput,
		OpenTable: func(t *prompt.Table) { m.viewer = newTableViewer(t, m.closeViewer) },
		Ran:       m.onPromptResult,
		Leave:     m.leave,
	})
	return m
}

func (m *inline) print(lines ...ui.Line) { m.printOutput(prompt.Plain(lines...)...) }

func (m *inline) printOutput(lines ...prompt.Output) { m.output = append(m.output, lines...) }

func (m *inline) closeViewer() {
	m.viewer = nil
	m.closingViewers++
	m.loop.After(screenSwitchDelay, func() { m.closingViewers-- })
}

func (m *inline) Init() tea.Cmd {
	if path := m.options.Watch; path != "" {
		m.watcher = &link.Watcher{Conn: m.conn, Loop: m.loop, Path: path, OnLoad: m.onScriptLoaded}
		m.watcher.Start()
	}
	m.pollEvents()
	return tea.Batch(tea.RequestBackgroundColor, m.loop.Flush())
}

func (m *inline) onScriptLoaded(results []repl.Result, err error) {
	for _, result := range results {
		m.prompt.PrintResult(result)
	}
	m.print(reloadReport(nil, err)...)
}

func (m *inline) onPromptResult(_ string, results []repl.Result, _ error) {
	m.file.RecordSaves(results)
	m.seen.noteResults(results)
	m.finishedCommands++
	m.warned = false
	if m.leaving {
		m.leave()
	} else if m.conn.CanRedial() {
		// Reading the status updates the connection's copy of the edits, which outlives the game.
		ui.Go(m.loop, m.conn.Status, func(repl.Status, error) {})
	}
}

// leave starts to quit. If there are unsaved changes, the first attempt only prints a warning. If
// commands are still running, onPromptResult calls leave again after each.
func (m *inline) leave() {
	m.leaving = true
	if m.prompt.Busy() || m.warned || m.file.Path == "" {
		return
	}
	m.pendingChecks++
	// If the status cannot be read, the zero status counts as unsaved.
	ui.Go(m.loop, m.conn.Status, func(status repl.Status, _ error) {
		m.pendingChecks--
		if m.file.Unsaved(status) && !m.prompt.Busy() {
			m.leaving = false
			m.warned = true
			warning := "the world has changed since " + m.file.Path + " was saved; type save, or leave again to discard"
			m.print(ui.Yellow.Text(warning))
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
		m.size = ui.TerminalSize(msg)
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		if m.viewer == nil {
			m.prompt.Update(msg)
		}
	}
	switch {
	case m.printing || m.size.X == 0:
		// Wait for the batch to be printed, or for the terminal's size.
	case m.viewer != nil || m.closingViewers > 0:
		// Wait for the terminal's main screen to come back.
	case len(m.output) > 0:
		m.flush()
	case m.readyToQuit():
		m.loop.Send(tea.Quit)
	}
	return m, m.loop.Flush()
}

func (m *inline) press(key tea.KeyPressMsg) {
	switch {
	case key.String() == "ctrl+z":
		m.loop.Send(tea.Suspend)
	case m.viewer != nil:
		ui.Press(m.viewer.keys(), key)
	default:
		m.prompt.Update(key)
	}
}

// promptRows returns the most rows that the prompt may take, with its footer.
func (m *inline) promptRows() int { return max(m.size.Y/2, 2) }

// flush prints the waiting output.
func (m *inline) flush() {
	var cmds []tea.Cmd
	for _, chunk := range m.outputChunks() {
		text := strings.Join(chunk, "\n")
		cmds = append(cmds, tea.Println(cmp.Or(text, " ")))
	}
	done := ui.Then(func() { m.printing = false })
	cmds = append(cmds, func() tea.Msg { return done })

	m.output = nil
	m.printing = true
	m.loop.Send(tea.Sequence(cmds...))
}

// outputChunks renders the waiting output, in chunks that fit above the prompt. Bubble Tea loses
// track of the cursor after it prints a taller one.
func (m *inline) outputChunks() (chunks [][]string) {
	maxRows := max(m.size.Y-m.promptRows()-1, 1)
	var chunk []string
	chunkRows := 0
	for _, line := range m.output {
		// Where possible the terminal wraps plain text, so that the line can be copied whole.
		parts := []ui.Line{line.Line}
		if !line.IsPlain() || line.Width() > maxRows*m.size.X {
			parts = line.Rows(m.size.X - 1) // Some terminals erase a character in the last column.
		}
		for _, part := range parts {
			rows := 1 + max(part.Width()-1, 0)/m.size.X
			if chunkRows+rows > maxRows {
				chunks = append(chunks, chunk)
				chunk = nil
				chunkRows = 0
			}
			chunk = append(chunk, m.theme.Render(part))
			chunkRows += rows
		}
	}
	return append(chunks, chunk)
}

func (m *inline) View() tea.View {
	if m.size.X == 0 || m.readyToQuit() {
		return tea.NewView("")
	}
	if m.viewer != nil {
		return m.viewTable()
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

// viewTable draws the table viewer above a line of key hints.
func (m *inline) viewTable() tea.View {
	c := ui.NewCanvas(m.size.X, m.size.Y)
	m.viewer.draw(c.Sub(ui.Rect(0, 0, c.W, c.H-1)))
	c.Put(1, c.H-1, ui.Hints(m.viewer.keys(), c.W-2))
	view := c.View(&m.theme)
	view.AltScreen = true
	return view
}
