package inspector

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// systemsPane lists the systems in order, with their timings.
type systemsPane struct {
	*session
	feed  link.Feed[[]system]
	list  ui.List
	table ui.Table
}

type system struct {
	name, state, runs string
	reads, writes     string
	next, timed       bool
	mean, worst       float64 // in milliseconds
	touched           int64
}

func readSystems(ctx context.Context, conn repl.Conn) (all []system, err error) {
	words := func(v any) string { return strings.Trim(fmt.Sprint(as[[]any](v)), "[]") }
	rows, err := listing(ctx, conn, link.Window{}, "systems")
	for _, row := range rows {
		sys := system{
			name: as[string](row["system"]), state: as[string](row["state"]), runs: as[string](row["runs"]),
			reads: words(row["reads"]), writes: words(row["writes"]), next: row["next"] == true, touched: as[int64](row["touched"]),
		}
		sys.mean, sys.timed = number(row["mean_ms"])
		sys.worst, _ = number(row["worst_ms"])
		all = append(all, sys)
	}
	return all, err
}

func (p *systemsPane) sync(size image.Point) {
	p.feed.OnUpdate = p.onSystems
	p.feed.Request(p.Monitor, "systems", readSystems)
	p.list.Resize(len(p.feed.Value), size.Y-1)
	if next := slices.IndexFunc(p.feed.Value, func(sys system) bool { return sys.next }); next >= 0 && p.Status.Paused && p.focus != systemsID {
		window := p.list
		window.MoveTo(next)
		p.list.Top = window.Top
	}
}

func (p *systemsPane) onSystems(was []system, _ string) {
	keepCursor(&p.list, was, p.feed.Value, func(sys system) string { return sys.name })
}

// keepCursor leaves the cursor on the same item when a list is read again.
func keepCursor[T any](l *ui.List, was, now []T, key func(T) string) {
	l.Len = len(now)
	if l.Cursor < len(was) {
		if i := slices.IndexFunc(now, func(item T) bool { return key(item) == key(was[l.Cursor]) }); i >= 0 {
			l.Cursor = i
		}
	}
	l.MoveTo(l.Cursor)
}

// itemAt returns the item under a cursor, or the zero one.
func itemAt[T any](items []T, l ui.List) (item T) {
	if l.Cursor < len(items) {
		return items[l.Cursor]
	}
	return item
}

func (p *systemsPane) move(rows int) { p.list.MoveTo(p.list.Cursor + rows) }

func (p *systemsPane) click(at image.Point) { p.list.MoveTo(p.list.Top + at.Y - 1) }

func (p *systemsPane) keys() []ui.Binding {
	sys := itemAt(p.feed.Value, p.list)
	some := ui.Unless(sys.name == "", "there are no systems")
	command := func(keys, verb, help string) ui.Binding {
		return ui.Bind(keys, help, func() { p.run(verb+" %", link.Name(sys.name)) }).Needs(p.needWritable, some)
	}
	toggle := "disable"
	if sys.state == "off" {
		toggle = "enable"
	}
	return []ui.Binding{
		command("enter", "step", "run this system alone").Hinted("run").
			Needs(ui.Unless(sys.state == "not loaded", "its code is in the game, which is not running")),
		command("space", toggle, "switch it off or on").Hinted(toggle),
		command("B", "break before", "break before it runs").Hinted("break"),
		ui.Bind("i", "show what it reads and writes", func() { p.open(newPager(sys.name, sys.details(), p.close)) }).Needs(some).Hinted("info"),
	}
}

func (sys system) details() (lines []ui.Line) {
	add := func(name, text string) {
		label := ui.Muted.Text(name)
		for _, part := range ui.Plain.Text(text).Wrap(dialogWidth - 14) {
			lines, label = append(lines, ui.Join(label.Left(10), part)), nil
		}
	}
	add("state", sys.state)
	add("runs", sys.runs)
	add("reads", sys.reads)
	add("writes", sys.writes)
	if sys.timed {
		add("time", fmt.Sprintf("%.3f ms on average, %.3f ms at worst", sys.mean, sys.worst))
		add("touched", countNoun(int(sys.touched), "entity")+" in its last run")
	}
	return lines
}

func (p *systemsPane) footer() ui.Line { return position(p.list) }

func (p *systemsPane) draw(c ui.Canvas, focused bool) {
	switch {
	case p.feed.Err != nil:
		c.Say(ui.Red, link.Message(p.feed.Err))
		return
	case len(p.feed.Value) == 0:
		c.Say(ui.Muted, "There are no systems. The prompt defines one:\nsystem NAME { commands }")
		return
	}
	slowest := 0.001
	for _, sys := range p.feed.Value {
		slowest = max(slowest, sys.mean)
	}
	const barWidth = 8
	from, to := p.list.Visible()
	var rows [][]ui.Line
	for _, sys := range p.feed.Value[from:to] {
		next, name := ui.Space(2), ui.Plain.Text(sys.name)
		if sys.next && p.Status.Paused {
			next, name = ui.Yellow.Bold("▶ "), ui.Yellow.Bold(sys.name)
		}
		var gauge, mean, worst ui.Line
		if sys.timed {
			gauge, mean, worst = ui.Cyan.Text(bar(sys.mean/slowest, barWidth)), ui.Plain.Text(fmt.Sprintf("%.3f", sys.mean)), ui.Muted.Text(fmt.Sprintf("%.3f", sys.worst))
		}
		switch sys.state {
		case "on":
			if strings.Contains(sys.runs, "always") { // so that its times make sense in a pause
				name = ui.Spaced(1, name, ui.Muted.Text("always"))
			}
		case "failed":
			gauge = ui.Red.Bold(sys.state)
		default:
			name, gauge = ui.Muted.Text(sys.name), ui.Orange.Text(sys.state)
		}
		rows = append(rows, []ui.Line{ui.Join(next, name), gauge.Left(max(barWidth, gauge.Width())), mean, worst, ui.Muted.Text(sys.writes)})
	}
	title := ui.Muted.Text
	columns := []ui.Column{{Title: title("  system")}, {}, {Title: title("ms"), Right: true}, {Title: title("worst"), Right: true}, {Title: title("writes"), Loose: true}}
	for y, line := range p.table.Lines(columns, rows, c.W-1) {
		c.Put(0, y, line)
	}
	if focused {
		c.Select(1+p.list.Cursor-from, true)
	}
}

// bar draws a fraction of a width, to half a cell.
func bar(fraction float64, width int) string {
	halves := max(int(fraction*float64(2*width)+0.5), 1)
	return strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
}
