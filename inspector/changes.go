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
	maxChanges = 200
	// recentTicks is how far back the changes of a running world reach.
	recentTicks = 60
)

// changeLog is the changes of the last step or, in a running world, of the last few ticks.
type changeLog struct {
	link.Feed[repl.Changes]
	// since is the tick under the timeline's cursor, if there is one.
	since *int64
}

func (l *changeLog) sync(s *session) {
	key, code := "step", link.Raw("changes")
	switch {
	case l.since != nil:
		key, code = tickText(*l.since), link.Fill("changes since %", *l.since)
	case !s.Status.Paused:
		ticks := int64(recentTicks)
		if s.isLargeWorld() {
			ticks = 1
		}
		key, code = "recent", link.Fill("changes since %", max(s.Status.Tick-ticks, s.Status.HistoryFrom))
	}
	l.Request(s.Monitor, key, func(ctx context.Context, conn repl.Conn) (repl.Changes, error) {
		changes, err := link.Read[repl.Changes](ctx, conn, link.Window{Rows: maxChanges}, code)
		if failure, ok := errors.AsType[*repl.Error](err); ok { // such as there being no history yet
			return repl.Changes{Title: failure.Message}, nil
		}
		isResource := func(c repl.Change) int { return 1 - min(len(c.Entity.ID), 1) }
		slices.SortStableFunc(changes.Changes, func(a, b repl.Change) int { return isResource(a) - isResource(b) })
		return changes, err
	})
}

// changesPane lists the change log.
type changesPane struct {
	*session
	list  ui.List
	table ui.Table
	// suspended means that the pane leaves a large running world alone.
	suspended bool
}

func (p *changesPane) sync(size image.Point) {
	p.suspended = p.isLargeWorld() && !p.Status.Paused && p.focus != changesID
	if !p.suspended {
		p.history.OnUpdate = p.onChanges
		p.history.sync(p.session)
	}
	p.list.Resize(len(p.history.Value.Changes), size.Y-1)
}

func (p *changesPane) onChanges(was repl.Changes, _ string) {
	keepCursor(&p.list, was.Changes, p.history.Value.Changes, func(c repl.Change) string { return c.Entity.ID + c.Path })
	if p.focus != changesID && was.Title != p.history.Value.Title {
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
	place := link.Raw(c.Path)
	if c.Entity.ID != "" {
		steps := strings.TrimPrefix(c.Path, "self[")
		if steps != c.Path {
			steps = "[" + steps
		} else if steps != "" {
			steps = "." + steps
		}
		place = link.Fill("%%", c.Entity, link.Raw(steps))
	}
	some := ui.Unless(place == nil, "there is no change here")
	return []ui.Binding{
		ui.Bind("enter", "open the entity", func() { p.navigateTo(selection{ref: c.Entity}) }).Hinted("open").
			Needs(some, ui.Unless(c.Entity.ID == "", "this change is not to an entity")),
		ui.Bind("w", "why: list who changed the value", func() { p.why(place) }).Hinted("why").Needs(p.needConnection, some),
		ui.Bind("B", "break when the value changes", func() { p.addProbe("break on", place) }).Hinted("break").Needs(p.needWritable, some),
	}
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
		c.Say(ui.Muted, "The world is large, so its changes are read only when it is paused, or with 6.")
		return
	case p.history.Err != nil:
		c.Say(ui.Red, link.Message(p.history.Err))
		return
	case len(shown.Changes) == 0:
		c.Say(ui.Muted, shown.Title)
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

func changeCells(c repl.Change) []ui.Line {
	who := ui.Cyan.Text(c.Entity.String())
	switch c.Op {
	case "add":
		return []ui.Line{who, ui.Green.Text("+" + c.Path), formatValue(c.New)}
	case "remove":
		return []ui.Line{who, ui.Red.Text("-" + c.Path), ui.Muted.Text(schema.Brief(c.Old))}
	case "spawn", "despawn":
		c.Entity = schema.Ref{}
		verb, rest, _ := strings.Cut(render.Change(c), " ")
		if c.Op == "spawn" {
			return []ui.Line{who, ui.Green.Text(verb), prompt.HighlightValue(rest[:min(len(rest), 200)])}
		}
		return []ui.Line{who, ui.Red.Text(verb), ui.Muted.Text(rest[:min(len(rest), 200)])}
	case "set":
	default:
		c.Path = strings.TrimSpace(c.Op + " " + c.Path)
	}
	return []ui.Line{who, ui.Plain.Text(c.Path), ui.Join(ui.Muted.Text(formatValue(c.Old).Fit(20).String()+" → "), formatValue(c.New))}
}
