package inspector

import (
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// pane is one view of the world.
type pane interface {
	// sync requests the data that the pane needs at the given size. The screen calls it after
	// every message, while the pane is visible.
	sync(size image.Point)
	draw(c ui.Canvas, focused bool)
	// footer returns a few words for the bottom edge of the pane's frame.
	footer() ui.Line
	// keys returns the bindings that apply while the pane has the focus.
	keys() []ui.Binding
	// move moves the cursor down, or up if rows is negative.
	move(rows int)
	// click handles a click at a point relative to the inside of the pane.
	click(at image.Point)
}

// screen is the Bubble Tea model of the full-screen inspector. It owns the panes, and routes each
// key to whatever has the focus.
type screen struct {
	*session
	options  Options
	panes    [paneCount]pane
	entities *entitiesPane
	entity   *entityPane
	schema   *schemaViews
	prompt   *prompt.Model
	theme    ui.Theme
	watcher  *link.Watcher // nil unless a script is watched
	file     link.File

	// freshness says how up to date the data of each visible pane is.
	freshness        [paneCount]link.Freshness
	catalogFreshness link.Freshness

	// prompting is true while the prompt has the focus.
	prompting bool
	// logOverlayRows is the height of the log when it is drawn over the panes, because the prompt's
	// results do not fit in its own slot. It is 0 otherwise.
	logOverlayRows int
	// staleDialog is a dialog that was opened before the game restarted. It can only be closed.
	staleDialog dialog
	// lastStop is the serial number of the last breakpoint stop that was announced.
	lastStop uint64
	// lastNotice is the last of the game's notices that was announced.
	lastNotice string
	// seenOutput counts the lines from running systems that the log has been given.
	seenOutput uint64
	// waitingDialog is the dialog that is waiting for a reply from the world, if any.
	waitingDialog dialog
	// waitIsLong is nil unless something waits for the world. A timer sets the bool after
	// waitNoticeDelay. Each wait has a new bool, so the timer of an earlier wait has no effect.
	waitIsLong *bool
}

func newScreen(loop *ui.Loop, conn *link.Conn, o Options) *screen {
	s := &session{Monitor: &link.Monitor{Conn: conn, Loop: loop}}
	m := &screen{
		session:  s,
		options:  o,
		entities: newEntitiesPane(s),
		entity:   newEntityPane(s),
		file:     link.OpenFile(loop.Ctx, conn, o.SavePath),
	}
	s.tour = tour{visible: o.Tour, example: o.TourSearch}
	m.schema = newSchemaViews(s, m.entities.setFilter)
	s.history.Timeless = true
	s.OnStatus = m.onStatus
	s.OnError = m.onStatusError
	s.OnReconnect = m.onReconnect
	s.catalog.OnUpdate = m.onCatalog

	m.panes = [paneCount]pane{
		entitiesID: m.entities,
		mapID:      newMapPane(s),
		schemaID:   m.schema,
		entityID:   m.entity,
		systemsID:  &systemsPane{session: s},
		changesID:  &changesPane{session: s},
		watchesID:  &watchesPane{session: s},
		logID:      &s.log,
		timelineID: newTimelinePane(s, m.entity.selectedField),
	}
	m.prompt = prompt.New(prompt.Host{
		Loop:      loop,
		Conn:      conn,
		SavePath:  o.SavePath,
		Print:     s.log.printOutput,
		OpenTable: func(t *prompt.Table) { s.open(newTableViewer(t, s.closeDialog)) },
		Ran:       m.onPromptResult,
		Leave:     m.leavePrompt,
	})
	s.log.tableKey = m.prompt.TableKey
	s.log.printResult = m.prompt.PrintResult
	return m
}

func (m *screen) Init() tea.Cmd {
	for _, note := range m.options.Notes {
		m.log.print(prompt.Result(note)...)
	}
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
		m.resize(ui.TerminalSize(msg))
	case tea.KeyPressMsg, tea.PasteMsg:
		m.receiveInput(msg)
	case tea.MouseClickMsg:
		m.handleClick(msg)
	case tea.MouseWheelMsg:
		m.handleWheel(msg)
	}
	m.processTypeAhead()
	m.SendFrame()
	return m, m.Loop.Flush()
}

func (m *screen) resize(size image.Point) {
	isFirst := m.size == image.Point{}
	m.size = size
	if isFirst && m.tour.visible {
		m.revealMap()
	}
}

func (m *screen) slots() []slot { return arrange(m.layoutSize(), m.zoomed) }

// frontPane returns the pane that a slot shows: the focused pane if the slot has it, or else the
// one raised last. While the prompt is open, the log stays in front of the focused pane.
func (m *screen) frontPane(s slot) paneID {
	showsPromptResults := m.prompting && slices.Contains(s.panes, logID)
	if slices.Contains(s.panes, m.focus) && !showsPromptResults {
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

// sync has the catalog and each visible pane request their data, and works out whether the view is
// still waiting for any.
func (m *screen) sync() {
	m.syncCatalog()
	if m.size.X == 0 || m.catalog.Key == "" {
		return
	}
	m.selectionPending = false
	if m.filter != nil && !m.entities.search.typing {
		m.tour.done[tourFind] = true
	}

	// The entities pane computes the filter and the first selection, which the map shows too, so
	// it may have to sync while it is hidden.
	entitiesSlot := m.slotOf(entitiesID)
	entitiesNeeded := m.entities.filtering() || m.filter != nil || m.entities.page.Key == ""
	if m.frontPane(entitiesSlot) != entitiesID && entitiesNeeded {
		m.syncPane(entitiesID, entitiesSlot)
	}
	for _, s := range m.slots() {
		m.syncPane(m.frontPane(s), s)
	}
	if m.logOverlayRows > 0 {
		m.log.sync(m.logOverlaySlot().inside().Size())
	}
}

func (m *screen) syncCatalog() {
	m.catalog.LowPriority = m.size.X == 0 || m.frontPane(m.slotOf(schemaID)) != schemaID
	freshness := m.Observe(func() { m.catalog.Request(m.Monitor, "schema", readCatalog) })
	m.catalogFreshness = freshness
	// Counting the components of a large game can take seconds, and keys must not wait for that.
	slow := m.isLargeWorld() && m.catalog.Expensive()
	m.viewPending = (freshness.Pending && !slow) || len(m.commands) > 0
}

func (m *screen) syncPane(id paneID, s slot) {
	freshness := m.Observe(func() { m.panes[id].sync(s.inside().Size()) })
	m.freshness[id] = freshness
	if id == schemaID && m.schema.showsComponents() {
		m.freshness[id] = m.catalogFreshness
	}
	// What a key does depends only on the selection and on the focused pane.
	if freshness.Pending && (id == entitiesID || id == m.focus) {
		m.viewPending = true
	}
}

func (m *screen) enterPrompt() {
	m.prompting = true
	m.log.scrollToEnd()
	m.raise(logID)
}

func (m *screen) leavePrompt() {
	m.prompting = false
	m.logOverlayRows = 0
}

// onPromptResult is called after each command typed at the prompt. If the output does not fit in
// the log's slot, the log grows over the panes.
func (m *screen) onPromptResult(command string, results []repl.Result, err error) {
	m.file.RecordSaves(results)
	if err == nil {
		m.tour.recordCommand(command)
	}
	m.log.scrollToEnd()
	m.Refresh()
	if !m.prompting {
		m.message = m.log.lastLine()
		if err != nil {
			m.setMessage(ui.Red, link.Message(err))
		}
		return
	}

	output := m.log.lastCommand()
	room := m.slotOf(logID).inside().Size()
	tooWide := slices.ContainsFunc(output, func(l prompt.Output) bool { return l.Width() > room.X-2 })
	m.logOverlayRows = 0
	if overflows(output, room) || tooWide {
		rows := len(prompt.LayOut(output, m.size.X-4)) + 2
		m.logOverlayRows = max(rows, m.slotOf(logID).Dy())
	}
}

// logOverlaySlot returns where the log is drawn over the panes. The slot is empty if there is no
// overlay.
func (m *screen) logOverlaySlot() slot {
	all := body(m.layoutSize())
	_, bottom := splitRows(all, max(all.Dy()-m.logOverlayRows, 0))
	return slot{bottom, []paneID{logID}}
}
