package inspector

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/inspector/internal/link"
	"github.com/ecsctl/ecsctl/inspector/internal/prompt"
	"github.com/ecsctl/ecsctl/inspector/internal/ui"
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
	// overflow is the rows that the log takes over the panes, while the prompt's results need them.
	overflow int
	// outlived is a dialog that was opened before the game restarted.
	outlived dialog
	lastStop uint64
}

func newScreen(loop *ui.Loop, conn *link.Conn, o Options) *screen {
	s := &session{Monitor: &link.Monitor{Conn: conn, Loop: loop}, saving: true}
	m := &screen{session: s, options: o, entities: newEntitiesPane(s), entity: newEntityPane(s)}
	s.Failed = func() { s.message = nil } // so that the trouble shows
	s.Changed, s.Rejoined, s.catalog.Arrived = m.changed, m.rejoined, m.catalogued
	m.panes = [paneCount]pane{
		entitiesID: m.entities,
		mapID:      newMapPane(s),
		schemaID:   &schemaPane{session: s, find: m.entities.find},
		entityID:   m.entity,
		systemsID:  &systemsPane{session: s},
		changesID:  &changesPane{session: s},
		watchesID:  &watchesPane{session: s},
		logID:      &s.log,
		timelineID: &timelinePane{session: s},
	}
	m.prompt = prompt.New(prompt.Host{
		Loop: loop, Conn: conn, SavePath: o.SavePath,
		Print: s.log.print, Ran: m.ran, Leave: m.leavePrompt,
	})
	return m
}

func (m *screen) Init() tea.Cmd {
	m.Refresh()
	if path := m.options.Watch; path != "" {
		(&link.Watcher{Conn: m.Conn, Loop: m.Loop, Path: path, Loaded: m.reloaded}).Start()
	}
	return tea.Batch(tea.RequestBackgroundColor, m.Loop.Flush())
}

func (m *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.theme.Update(msg)
	switch msg := msg.(type) {
	case ui.Then:
		msg()
	case tea.WindowSizeMsg:
		m.size = usable(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		m.message = nil
		m.input(msg)
	case tea.MouseClickMsg:
		m.clicked(msg)
	case tea.MouseWheelMsg:
		m.wheeled(msg)
	}
	m.sync()
	return m, m.Loop.Flush()
}

func (m *screen) input(msg tea.Msg) {
	key, isKey := msg.(tea.KeyPressMsg)
	if isKey {
		switch found, refusal := ui.Press(m.keys(), key); {
		case refusal != "":
			m.say(ui.Yellow, key.String()+": "+refusal)
			return
		case found:
			return
		}
	}
	switch {
	case m.dialog != nil:
		m.dialog.input(msg)
	case m.prompting:
		m.prompt.Update(msg)
	case m.entities.search.typing:
		m.entities.typed(msg)
	case isKey:
		m.say(ui.Muted, key.String()+" does nothing here; ? lists the keys")
	default:
		m.enterPrompt()
		m.prompt.Update(msg)
	}
}

func (m *screen) slots() []slot { return arrange(m.size, m.zoomed) }

// front returns the pane that a slot shows.
func (m *screen) front(s slot) paneID {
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
	if m.catalog.Want(m.Monitor, "schema", readCatalog); m.size.X == 0 || m.catalog.Key == "" {
		return
	}
	if m.focus != timelineID {
		m.history.since = nil
	}
	if s := m.slotOf(entitiesID); m.front(s) != entitiesID && (m.entities.filtering() || m.filter != nil) {
		m.entities.sync(s.inside().Size()) // it works out the filter, which the map shows too
	}
	for _, s := range m.slots() {
		m.panes[m.front(s)].sync(s.inside().Size())
	}
	if m.overflow > 0 {
		m.log.sync(m.overflowSlot().inside().Size())
	}
}

// changed acts on a new status.
func (m *screen) changed() {
	if m.saving {
		m.saved, m.saving = m.Status.Version, false
	}
	stop := m.Status.Stop
	if stop == nil || stop.Serial == m.lastStop {
		return
	}
	m.lastStop = stop.Serial
	lines := prompt.Result(*stop)
	if m.message = lines[0]; !m.log.endsWith(lines) && !m.prompt.Busy() {
		m.log.print(lines...)
	}
	if stop.Entity.ID != "" {
		m.choose(stop.Entity)
	}
	if !m.prompting {
		m.raise(changesID)
	}
}

// catalogued drops what a change of schema has made meaningless.
func (m *screen) catalogued(was catalog, _ string) {
	now := &m.catalog.Value
	now.keepRanks(was)
	if !slices.EqualFunc(was.fields, now.fields, func(a, b field) bool { return a.steps == b.steps }) {
		m.Invalidate() // the panes asked by the old schema
	}
	m.columns = slices.DeleteFunc(slices.Clone(m.columns), func(f field) bool { return !now.has(f) })
}

// rejoined forgets the ids of a game that has restarted, and finds the named entities again.
func (m *screen) rejoined() {
	selected, pinned := m.subject.ref.Name, m.pins
	m.marks, m.pins, m.trail, m.lastStop, m.outlived = nil, nil, nil, 0, m.dialog
	m.subject.ref = schema.Ref{}
	m.entities.forget()
	m.entity.forget()
	m.say(ui.Green, "attached again; breakpoints, watches and undo start afresh")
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
			m.choose(found[0])
		}
		m.pins = slices.DeleteFunc(found[1:], func(e schema.Ref) bool { return e.ID == "" })
	})
}

// reloaded follows a load of the watched script.
func (m *screen) reloaded(results []repl.Result, err error) {
	lines := reloadReport(results, err)
	m.log.print(lines...)
	m.log.latest()
	if m.message = lines[len(lines)-1]; err != nil {
		m.say(ui.Red, err.Error())
	}
	m.Refresh()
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
	m.log.latest()
	m.raise(logID)
}

func (m *screen) leavePrompt() { m.prompting, m.overflow = false, 0 }

// ran follows a command of the prompt.
func (m *screen) ran(results []repl.Result, err error) {
	m.saving = len(results) > 0 && isSaved(results[len(results)-1]) && !m.prompt.Busy()
	m.log.latest()
	m.Refresh()
	if !m.prompting {
		m.message = m.log.lines[len(m.log.lines)-1]
		if err != nil {
			m.say(ui.Red, link.Message(err))
		}
		return
	}
	output, room := m.log.lastCommand(), m.slotOf(logID).inside().Size()
	if m.overflow = 0; len(output) > room.Y || slices.ContainsFunc(output, func(l ui.Line) bool { return l.Width() > room.X-2 }) {
		rows := len(wrapAll(output, m.size.X-4)) + 2
		m.overflow = max(rows, m.slotOf(logID).Dy())
	}
}

func isSaved(result repl.Result) bool {
	note, ok := result.(repl.Note)
	return ok && strings.HasPrefix(note.Text, "saved ")
}

func (m *screen) overflowSlot() slot {
	all := body(m.size)
	_, bottom := splitRows(all, max(all.Dy()-m.overflow, 0))
	return slot{bottom, []paneID{logID}}
}
