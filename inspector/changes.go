package inspector

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxChanges is the most changes that are read at once.
	maxChanges = 200
	// recentTicks is the most ticks of changes that are shown for a running world.
	recentTicks = 60
)

// changeLog holds the changes of the last step or, in a running world, of the last few ticks. In
// the past, it holds those of the tick or system run that is shown. The changes pane lists them,
// and the entity pane takes old values from them.
type changeLog struct {
	link.Feed[repl.Changes]
}

func (l *changeLog) sync(s *session) {
	key := "step"
	code := link.Raw("changes")
	switch moment := s.Moment(); {
	case moment != nil:
		code = link.Fill("changes at %", moment.Code())
		key = code.String()
	case !s.Status.Paused:
		// The cost of the read grows with both the ticks and the entities.
		ticks := int64(min(max(largeWorld/max(s.Status.Entities, 1), 1), recentTicks))
		key = "recent"
		code = link.Fill("changes since max(tick - %, %)", ticks, s.Status.HistoryFrom)
	}
	l.LowPriority = s.inPast()
	l.Request(s.Monitor, key, func(ctx context.Context, conn repl.Conn) (repl.Changes, error) {
		return readChanges(ctx, conn, code)
	})
}

// readChanges runs a changes command, and puts the changes to entities first. If the world refuses
// the command, such as when it has no history yet, the reason becomes the title.
func readChanges(ctx context.Context, conn repl.Conn, code link.Code) (repl.Changes, error) {
	changes, err := link.Read[repl.Changes](ctx, conn, link.Window{Rows: maxChanges}, code)
	if failure, ok := errors.AsType[*repl.Error](err); ok {
		return repl.Changes{Title: failure.Message}, nil
	}
	rank := func(c repl.Change) int {
		if c.Entity.ID == "" {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(changes.Changes, func(a, b repl.Change) int { return rank(a) - rank(b) })
	return changes, err
}

// changesPane lists the change log.
type changesPane struct {
	*session
	list  ui.List
	table ui.Table
	// suspended is true while the pane reads nothing, so as not to slow a large running world.
	suspended bool
}

func (p *changesPane) sync(size image.Point) {
	p.suspended = p.isLargeWorld() && !p.isStill() && p.focus != changesID
	if !p.suspended {
		p.history.OnUpdate = p.onChanges
		p.history.sync(p.session)
	}
	p.list.Resize(len(p.history.Value.Changes), size.Y-1)
}

func (p *changesPane) onChanges(previous repl.Changes, _ string) {
	current := p.history.Value
	keepCursor(&p.list, previous.Changes, current.Changes, func(c repl.Change) string { return c.Entity.ID + c.Path })
	if p.focus != changesID && previous.Title != current.Title {
		p.list.MoveTo(0)
	}
	if p.Status.Paused {
		p.table.Reset()
	}
}

func (p *changesPane) move(rows int) { p.list.MoveTo(p.list.Cursor + rows) }

func (p *changesPane) click(at image.Point) { p.list.MoveTo(p.list.Top + at.Y - 1) }

func (p *changesPane) keys() []ui.Binding {
	c := itemAt(p.history.Value.Changes, p.list)
	place := changedPlace(c)
	onChange := ui.Unless(place == nil, "there is no change here")
	open := func() {
		p.navigateTo(selection{ref: c.Entity})
		p.showLastWrite(place)
	}
	return []ui.Binding{
		ui.Bind("enter", "open the entity, at the tick of the change", open).
			Hinted("open").Needs(onChange, ui.Unless(c.Entity.ID == "", "this change is not to an entity")),
		ui.Bind("w", "why: list who changed the value", func() { p.why(place) }).
			Hinted("why").Needs(p.needConnection, onChange),
		ui.Bind("B", "break when the value changes", func() { p.addProbe("break on", place) }).
			Hinted("break").Needs(p.needWritable, onChange),
	}
}

// changedPlace returns the code that names the value that a change wrote. It is nil for the zero
// Change.
func changedPlace(c repl.Change) link.Code {
	if c.Entity.ID == "" {
		return link.Raw(c.Path)
	}
	var selector string
	switch {
	case strings.HasPrefix(c.Path, "self["): // the component's name needs quotes
		selector = strings.TrimPrefix(c.Path, "self")
	case c.Path != "":
		selector = "." + c.Path
	}
	return link.Fill("%%", c.Entity, link.Raw(selector))
}

func (p *changesPane) footer() ui.Line {
	if summary := p.history.Value.Summary; summary != "" {
		return ui.Muted.Text("the first " + formatCount(p.list.Len) + "; " + summary)
	}
	return position(p.list)
}

func (p *changesPane) draw(c ui.Canvas, focused bool) {
	shown := p.history.Value
	switch {
	case p.suspended:
		c.DrawMessage(ui.Muted, "The world is large, so its changes are read only when it is paused, or with 6.")
		return
	case p.history.Err != nil:
		c.DrawMessage(ui.Red, link.Message(p.history.Err))
		return
	case len(shown.Changes) == 0:
		c.DrawMessage(ui.Muted, shown.Title)
		return
	}
	c.Put(1, 0, ui.Muted.Text(shown.Title))
	var rows [][]ui.Line
	from := p.list.Top
	for _, change := range shown.Changes[min(from, len(shown.Changes)):min(from+c.H, len(shown.Changes))] {
		rows = append(rows, changeCells(change))
	}
	for y, line := range p.table.Lines([]ui.Column{{}, {}, {}}, rows, c.W-2)[1:] {
		c.Put(1, y+1, line)
	}
	if focused {
		c.Select(1+p.list.Cursor-from, true)
	}
}

// changeCells returns the row for a change: the entity, what changed, and the values.
func changeCells(c repl.Change) []ui.Line {
	const maxTextBytes = 200
	entity := ui.Cyan.Text(c.Entity.String())
	switch c.Op {
	case "add":
		return []ui.Line{entity, ui.Green.Text("+" + c.Path), formatValue(c.New)}
	case "remove":
		return []ui.Line{entity, ui.Red.Text("-" + c.Path), ui.Muted.Text(schema.Brief(c.Old))}
	case "spawn", "despawn":
		c.Entity = schema.Ref{} // the entity has its own cell
		verb, rest, _ := strings.Cut(render.Change(c), " ")
		rest = rest[:min(len(rest), maxTextBytes)]
		if c.Op == "spawn" {
			return []ui.Line{entity, ui.Green.Text(verb), prompt.HighlightValue(rest)}
		}
		return []ui.Line{entity, ui.Red.Text(verb), ui.Muted.Text(rest)}
	}

	what := c.Path
	if c.Op != "set" {
		what = strings.TrimSpace(c.Op + " " + c.Path)
	}
	old := ui.Muted.Text(formatValue(c.Old).Fit(20).String() + " → ")
	return []ui.Line{entity, ui.Plain.Text(what), ui.Join(old, formatValue(c.New))}
}
