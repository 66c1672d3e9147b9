package inspector

import (
	"context"
	"errors"
	"image"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// pane is one view of the world.
type pane interface {
	// sync asks for what the pane needs at its size. It is called after every message, while the pane shows.
	sync(size image.Point)
	draw(c ui.Canvas, focused bool)
	// footer is a few words for the bottom of the frame.
	footer() ui.Line
	keys() []ui.Binding
	move(rows int)
	click(at image.Point)
}

// screen is the inspector. It owns the panes, and gives each key to whatever has the focus.
type screen struct {
	*session
	options  Options
	panes    [paneCount]pane
	entities *entitiesPane
	entity   *entityPane
	prompt   *prompt.Model

	theme     ui.Theme
	prompting bool
	// logOverlayRows is the rows that the log takes over the panes, while the prompt's results need them.
	logOverlayRows int
	// staleDialog is a dialog that was opened before the game restarted.
	staleDialog dialog
	lastStop    uint64
	// waitingDialog is the dialog that waits for a reply, and overdue is set while anything does.
	waitingDialog dialog
	waitIsLong    *bool
	watcher       *link.Watcher
	file          link.File
}

func newScreen(loop *ui.Loop, conn *link.Conn, o Options) *screen {
	s := &session{Monitor: &link.Monitor{Conn: conn, Loop: loop}}
	m := &screen{session: s, options: o, entities: newEntitiesPane(s), entity: newEntityPane(s), file: link.OpenFile(loop.Ctx, conn, o.SavePath)}
	s.OnError = func() {
		s.message = nil // so that the trouble shows
		s.dropPending()
	}
	s.OnStatus, s.OnReconnect, s.catalog.OnUpdate = m.onStatus, m.onReconnect, m.onCatalog
	s.catalog.LowPriority = true
	m.panes = [paneCount]pane{
		entitiesID: m.entities,
		mapID:      newMapPane(s),
		schemaID:   &schemaPane{session: s, setFilter: m.entities.setFilter},
		entityID:   m.entity,
		systemsID:  &systemsPane{session: s},
		changesID:  &changesPane{session: s},
		watchesID:  &watchesPane{session: s},
		logID:      &s.log,
		timelineID: &timelinePane{session: s},
	}
	m.prompt = prompt.New(prompt.Host{
		Loop: loop, Conn: conn, SavePath: o.SavePath,
		Print: s.log.print, Ran: m.onPromptResult, Leave: m.leavePrompt,
	})
	return m
}

func (m *screen) Init() tea.Cmd {
	m.Refresh()
	if path := m.options.Watch; path != "" {
		m.watcher = &link.Watcher{Conn: m.Conn, Loop: m.Loop, Path: path, OnLoad: m.onScriptLoaded}
		m.watcher.Start()
	}
	return tea.Batch(tea.RequestBackgroundColor, m.Loop.Flush())
}

func (m *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.theme.Update(msg)
	switch msg := msg.(type) {
	case ui.Then:
		msg()
	case tea.WindowSizeMsg:
		m.size = ui.Usable(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		m.receiveInput(msg)
	case tea.MouseClickMsg:
		m.handleClick(msg)
	case tea.MouseWheelMsg:
		m.handleWheel(msg)
	}
	m.processTypeAhead()
	return m, m.Loop.Flush()
}

func (m *screen) slots() []slot { return arrange(m.size, m.zoomed) }

// frontPane returns the pane that a slot shows.
func (m *screen) frontPane(s slot) paneID {
	if slices.Contains(s.panes, m.focus) && (!m.prompting || !slices.Contains(s.panes, logID)) {
		return m.focus
	}
	for _, id := range slices.Backward(m.raised) {
		if slices.Contains(s.panes, id) {
			return id
		}
	}
	return s.panes[0]
}

func (m *screen) slotOf(id paneID) slot {
	slots := m.slots()
	return slots[slices.IndexFunc(slots, func(s slot) bool { return slices.Contains(s.panes, id) })]
}

func (m *screen) sync() {
	lags := m.AnyPending(func() { m.catalog.Request(m.Monitor, "schema", readCatalog) })
	m.viewPending = lags || len(m.commands) > 0
	if m.size.X == 0 || m.catalog.Key == "" {
		return
	}
	if m.focus != timelineID {
		m.history.since = nil
	}
	m.selectionPending = false
	sync := func(id paneID, s slot) {
		// Keys depend on the selection, and on the pane that has them.
		if m.AnyPending(func() { m.panes[id].sync(s.inside().Size()) }) && (id == entitiesID || id == m.focus) {
			m.viewPending = true
		}
	}
	if s := m.slotOf(entitiesID); m.frontPane(s) != entitiesID && (m.entities.filtering() || m.filter != nil || m.entities.page.Key == "") {
		sync(entitiesID, s) // it works out the filter and the first selection, which the map shows too
	}
	for _, s := range m.slots() {
		sync(m.frontPane(s), s)
	}
	if m.logOverlayRows > 0 {
		m.log.sync(m.logOverlaySlot().inside().Size())
	}
}

// onStatus acts on a new status.
func (m *screen) onStatus() {
	stop := m.Status.Stop
	if stop == nil || stop.Serial == m.lastStop {
		return
	}
	m.lastStop = stop.Serial
	lines := prompt.Result(*stop)
	m.message = lines[0]
	if !m.log.endsWith(lines) && !m.prompt.Busy() {
		m.log.print(lines...)
	}
	if stop.Entity.ID != "" && !m.editing() {
		m.selectEntity(stop.Entity)
	}
	if !m.prompting {
		m.raise(changesID)
	}
}

// onCatalog drops what a change of schema has made meaningless.
func (m *screen) onCatalog(was catalog, _ string) {
	now := &m.catalog.Value
	now.keepRanks(was)
	if !slices.EqualFunc(was.fields, now.fields, func(a, b field) bool { return a.selector == b.selector }) {
		m.Invalidate() // the panes asked by the old schema
	}
	m.columns = slices.DeleteFunc(slices.Clone(m.columns), func(f field) bool { return !now.has(f) })
}

// onReconnect forgets the ids of a game that has restarted, and finds the named entities again.
func (m *screen) onReconnect() {
	selected, pinned := m.selection.ref.Name, m.pins
	m.marks, m.pins, m.backStack, m.lastStop, m.staleDialog = nil, nil, nil, 0, m.dialog
	m.selection.ref, m.dragged = schema.Ref{}, schema.Ref{}
	m.cancelPending()
	m.entities.forgetIDs()
	m.entity.forgetIDs()
	m.setMessage(ui.Green, "attached again; breakpoints, watches and undo start afresh")
	m.log.print(m.message)
	fetch(m.session, func(ctx context.Context, conn repl.Conn) (found refs, err error) {
		for _, old := range append(refs{{Name: selected}}, pinned...) {
			var e schema.Ref
			if old.Name != "" {
				e, err = link.Eval[schema.Ref](ctx, conn, link.Raw(schema.Ref{Name: old.Name}.String()))
			}
			if _, unknown := errors.AsType[*repl.Error](err); err != nil && !unknown {
				return nil, err
			}
			found = append(found, e)
		}
		return found, nil
	}, func(found refs) {
		if found[0].ID != "" {
			m.selectEntity(found[0])
		}
		m.pins = slices.DeleteFunc(found[1:], func(e schema.Ref) bool { return e.ID == "" })
	})
}

// onScriptLoaded follows a load of the watched script.
func (m *screen) onScriptLoaded(results []repl.Result, err error) {
	lines := reloadReport(results, err)
	m.log.print(lines...)
	m.log.scrollToEnd()
	m.message = lines[len(lines)-1]
	if err != nil {
		m.setMessage(ui.Red, err.Error())
	}
	m.Refresh()
}

// watchIndicator says that a script is watched, and whether its last load failed.
func watchIndicator(w *link.Watcher) ui.Line {
	const longest = 16
	switch {
	case w == nil:
		return nil
	case w.Failed:
		return ui.Join(ui.Red.Bold(filepath.Base(w.Path)).Fit(longest), ui.Red.Bold(" failed"))
	}
	return ui.Muted.Text("watching " + filepath.Base(w.Path)).Fit(longest + len("watching "))
}

func reloadReport(results []repl.Result, err error) (lines []ui.Line) {
	for _, result := range results {
		lines = append(lines, prompt.Result(result)...)
	}
	if err != nil {
		lines = append(append(lines, prompt.Error(err)...), ui.Yellow.Text("the script was not loaded, and nothing has changed"))
	}
	return lines
}

func (m *screen) enterPrompt() {
	m.prompting = true
	m.log.scrollToEnd()
	m.raise(logID)
}

func (m *screen) leavePrompt() { m.prompting, m.logOverlayRows = false, 0 }

// onPromptResult follows a command of the prompt.
func (m *screen) onPromptResult(results []repl.Result, err error) {
	m.file.RecordSaves(results)
	m.log.scrollToEnd()
	m.Refresh()
	if !m.prompting {
		m.message = m.log.lines[len(m.log.lines)-1]
		if err != nil {
			m.setMessage(ui.Red, link.Message(err))
		}
		return
	}
	output, room := m.log.lastCommand(), m.slotOf(logID).inside().Size()
	m.logOverlayRows = 0
	if len(output) > room.Y || slices.ContainsFunc(output, func(l ui.Line) bool { return l.Width() > room.X-2 }) {
		rows := len(wrapAll(output, m.size.X-4)) + 2
		m.logOverlayRows = max(rows, m.slotOf(logID).Dy())
	}
}

func (m *screen) logOverlaySlot() slot {
	all := body(m.size)
	_, bottom := splitRows(all, max(all.Dy()-m.logOverlayRows, 0))
	return slot{bottom, []paneID{logID}}
}
