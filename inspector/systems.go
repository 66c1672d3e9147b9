package inspector

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// systemsPane lists the systems in the order in which they run, with their timings.
type systemsPane struct {
	*session
	feed  link.Feed[[]systemInfo]
	list  ui.List
	table ui.Table
}

func (p *systemsPane) sync(size image.Point) {
	p.feed.OnUpdate = p.onSystems
	p.feed.Request(p.Monitor, "systems", listSystems)
	p.list.Resize(len(p.feed.Value), size.Y-1)

	// While the user steps from another pane, the next system scrolls into view. The cursor stays.
	next := slices.IndexFunc(p.feed.Value, func(sys systemInfo) bool { return sys.next })
	if next >= 0 && p.Status.Paused && p.focus != systemsID {
		scrolled := p.list
		scrolled.MoveTo(next)
		p.list.Top = scrolled.Top
	}
}

func (p *systemsPane) onSystems(previous []systemInfo, _ string) {
	keepCursor(&p.list, previous, p.feed.Value, func(sys systemInfo) string { return sys.name })
}

func (p *systemsPane) move(rows int) { p.list.MoveTo(p.list.Cursor + rows) }

func (p *systemsPane) click(at image.Point) { p.list.MoveTo(p.list.Top + at.Y - 1) }

func (p *systemsPane) keys() []ui.Binding {
	sys := itemAt(p.feed.Value, p.list)
	onSystem := ui.Unless(sys.name == "", "there are no systems")
	loaded := ui.Unless(sys.state == systemNotLoaded, "its code is in the game, which is not running")
	bindCommand := func(keys, verb, help string) ui.Binding {
		return ui.Bind(keys, help, func() { p.run(verb+" %", link.Name(sys.name)) }).Needs(p.needWritable, onSystem)
	}
	showDetails := func() { p.open(newPager(sys.name, prompt.Plain(systemDetails(sys)...), p.closeDialog)) }
	toggle := "disable"
	if sys.state == systemOff {
		toggle = "enable"
	}
	return []ui.Binding{
		ui.Bind("enter i", "show what it reads and writes", showDetails).Needs(onSystem).Hinted("info"),
		bindCommand("S", "step", "run this system alone").Hinted("run").Needs(loaded),
		bindCommand("space", toggle, "switch it off or on").Hinted(toggle),
		bindCommand("B", "break before", "break before it runs").Hinted("break"),
	}
}

func systemDetails(sys systemInfo) (lines []ui.Line) {
	add := func(name, text string) {
		label := ui.Muted.Text(name)
		for _, part := range ui.Plain.Text(text).Wrap(dialogWidth - 14) {
			lines = append(lines, ui.Join(label.Left(10), part))
			label = nil
		}
	}
	add("state", string(sys.state))
	add("runs", sys.schedule)
	add("reads", sys.reads)
	add("writes", sys.writes)
	if sys.timed {
		add("time", fmt.Sprintf("%.3f ms on average, %.3f ms at worst", sys.meanMS, sys.worstMS))
	}
	if sys.recorded {
		add("touched", countNoun(sys.touched, "entity")+" in its last run")
	}
	return lines
}

func (p *systemsPane) footer() ui.Line { return position(p.list) }

func (p *systemsPane) draw(c ui.Canvas, focused bool) {
	switch {
	case p.feed.Err != nil:
		c.DrawMessage(ui.Red, link.Message(p.feed.Err))
		return
	case len(p.feed.Value) == 0:
		c.DrawMessage(ui.Muted, "There are no systems. The prompt defines one:\nsystem NAME { commands }")
		return
	}

	slowestMS := 0.001
	for _, sys := range p.feed.Value {
		slowestMS = max(slowestMS, sys.meanMS)
	}
	from, to := p.list.Visible()
	var rows [][]ui.Line
	for _, sys := range p.feed.Value[from:to] {
		rows = append(rows, p.cells(sys, slowestMS))
	}

	columns := []ui.Column{
		{Title: ui.Muted.Text("  system")},
		{}, // the gauge
		{Title: ui.Muted.Text("ms"), Right: true},
		{Title: ui.Muted.Text("worst"), Right: true},
		{Title: ui.Muted.Text("writes"), Loose: true},
	}
	for y, line := range p.table.Lines(columns, rows, c.W-1) {
		c.Put(0, y, line)
	}
	if focused {
		c.Select(1+p.list.Cursor-from, true)
	}
}

// cells returns the row for a system. Its gauge shows its mean time as a fraction of slowestMS, or
// its state if it is not on.
func (p *systemsPane) cells(sys systemInfo, slowestMS float64) []ui.Line {
	const barWidth = 8
	pointer := ui.Space(2)
	name := ui.Plain.Text(sys.name)
	if sys.next && p.Status.Paused {
		pointer = ui.Yellow.Bold("▶ ")
		name = ui.Yellow.Bold(sys.name)
	}

	var gauge, mean, worst ui.Line
	if sys.timed {
		gauge = ui.Cyan.Text(bar(sys.meanMS/slowestMS, barWidth))
		mean = ui.Plain.Text(fmt.Sprintf("%.3f", sys.meanMS))
		worst = ui.Muted.Text(fmt.Sprintf("%.3f", sys.worstMS))
	}
	switch sys.state {
	case systemOn:
		if sys.always { // the label explains why its times change during a pause
			name = ui.Spaced(1, name, ui.Muted.Text("always"))
		}
	case systemFailed:
		gauge = ui.Red.Bold(string(sys.state))
	default:
		name = ui.Muted.Text(sys.name)
		gauge = ui.Orange.Text(string(sys.state))
	}
	gauge = gauge.Left(max(barWidth, gauge.Width()))
	return []ui.Line{ui.Join(pointer, name), gauge, mean, worst, ui.Muted.Text(sys.writes)}
}

// bar returns a horizontal bar that fills a fraction of width, to the nearest half cell.
func bar(fraction float64, width int) string {
	halves := max(int(fraction*float64(2*width)+0.5), 1)
	return strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
}
