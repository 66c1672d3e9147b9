package inspector

import (
	"context"
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// onStatus logs what running systems have printed. It also announces a new stop at a breakpoint,
// and selects the entity that caused it.
func (m *screen) onStatus() {
	m.announceNotice()
	if moment := m.Moment(); moment != nil && moment.Tick >= m.Status.Tick && !m.Status.MidTick {
		m.returnToNow() // The world has been taken back to the moment that was shown, or before it.
	}
	var printed []string
	printed, m.seenOutput = m.Status.Output.Since(m.seenOutput)
	for _, line := range printed {
		m.log.print(prompt.Result(repl.Text{Text: line})...)
	}

	stop := m.Status.Stop
	if stop == nil || stop.Serial == m.lastStop {
		return
	}
	m.lastStop = stop.Serial
	m.returnToNow()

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

// announceNotice shows a new warning from the game, such as that it suspended a slow system.
func (m *screen) announceNotice() {
	notice := m.Status.Notice
	if notice == "" || notice == m.lastNotice {
		return
	}
	m.lastNotice = notice
	lines := prompt.Result(repl.Note{Text: notice, Warning: true})
	m.message = lines[0]
	m.log.print(lines...)
}

// onStatusError is called when the world stops answering.
func (m *screen) onStatusError() {
	m.message = nil // a message would hide the error
	m.dropPending()
}

// onCatalog drops the state that a change of schema has made invalid.
func (m *screen) onCatalog(previous catalog, _ string) {
	current := &m.catalog.Value
	current.keepRanks(previous)
	if !slices.EqualFunc(previous.fields, current.fields, field.equal) {
		m.Invalidate() // the panes built their queries from the old schema
	}
	m.columns = slices.DeleteFunc(slices.Clone(m.columns), func(f field) bool { return !current.has(f) })
}

// onReconnect forgets the entity ids of a game that has restarted, and finds the selected and
// pinned entities again by name.
func (m *screen) onReconnect() {
	wanted := append(refs{m.selection.ref}, m.pins...)

	m.returnToNow()
	m.marks = nil
	m.pins = nil
	m.backStack = nil
	m.lastStop = 0
	m.staleDialog = m.dialog
	m.selection.ref = schema.Ref{}
	m.dragged = schema.Ref{}
	m.cancelPending()
	m.entities.forgetIDs()
	m.entity.forgetIDs()

	m.setMessage(ui.Green, "attached again; breakpoints, watches and undo start afresh")
	m.log.print(m.message)

	read := func(ctx context.Context, conn repl.Conn) (refs, error) { return findByName(ctx, conn, wanted) }
	fetch(m.session, read, func(found refs) {
		selected, pinned := found[0], found[1:]
		if selected.ID != "" {
			m.selectEntity(selected)
		}
		m.pins = slices.DeleteFunc(pinned, func(e schema.Ref) bool { return e.ID == "" })
	})
}

// findByName returns, for each of the entities, the one that has its name now. That is the zero Ref
// if the entity had no name, or if the name is no longer in use.
func findByName(ctx context.Context, conn repl.Conn, entities refs) (refs, error) {
	found := make(refs, len(entities))
	for i, old := range entities {
		if old.Name == "" {
			continue
		}
		e, err := link.Eval[schema.Ref](ctx, conn, link.Raw(schema.Ref{Name: old.Name}.String()))
		if _, unknownName := errors.AsType[*repl.Error](err); err != nil && !unknownName {
			return nil, err
		}
		found[i] = e
	}
	return found, nil
}
