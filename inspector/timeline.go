package inspector

import (
	"image"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// timelinePane is the ticks that history holds. Its cursor previews a rewind in the changes pane.
type timelinePane struct {
	*session
	width int
}

func (p *timelinePane) sync(size image.Point) { p.width = size.X }

func (p *timelinePane) cursor() int64 {
	if since := p.history.since; since != nil {
		return max(min(*since, p.Status.Tick), p.Status.HistoryFrom)
	}
	return p.Status.Tick
}

// moveTo pauses the world, so that the past holds still.
func (p *timelinePane) moveTo(tick int64) {
	if !p.Status.Paused && p.history.since == nil && p.needWritable() == "" {
		p.run("pause")
	}
	p.history.since = new(max(min(tick, p.Status.Tick), p.Status.HistoryFrom))
	p.raise(changesID)
}

func (p *timelinePane) move(ticks int) { p.moveTo(p.cursor() + int64(ticks)) }

// barBounds returns the columns of the bar. Its ends have room for long numbers, so that it keeps still.
func (p *timelinePane) barBounds() (from, width int) {
	digits := max(len(tickText(p.Status.Tick)), 6)
	from = len(" 9 Timeline ") + digits + 1
	return from, max(p.width-from-digits-2, 2)
}

func (p *timelinePane) click(at image.Point) {
	if from, width := p.barBounds(); at.X >= from {
		p.moveTo(p.Status.HistoryFrom + (p.Status.Tick-p.Status.HistoryFrom)*int64(at.X-from)/int64(width-1))
	}
}

// ticksToRewind is how many ticks a rewind to the cursor takes back.
func (p *timelinePane) ticksToRewind() int64 {
	if p.Status.MidTick {
		return p.Status.Tick - p.cursor() + 1
	}
	return p.Status.Tick - p.cursor()
}

func (p *timelinePane) keys() []ui.Binding {
	stride := int(max((p.Status.Tick-p.Status.HistoryFrom)/20, 10))
	some := ui.Unless(p.Status.Tick == p.Status.HistoryFrom && !p.Status.MidTick, "history holds no ticks yet")
	by := func(keys, help string, ticks int) ui.Binding {
		return ui.Bind(keys, help, func() { p.move(ticks) }).Needs(some)
	}
	return []ui.Binding{
		ui.Bind("enter", "rewind to the cursor", func() { p.run("rewind %", p.ticksToRewind()); p.history.since = nil }).Hinted("rewind").
			Needs(p.needWritable, ui.Unless(p.history.since == nil || p.ticksToRewind() == 0, "move back along the timeline first"),
				ui.Unless(!p.Status.Paused, "the world is running")),
		by("h left", "a tick earlier; Changes shows what a rewind would take back", -1).Hinted("earlier"),
		by("l right", "a tick later", 1).Hinted("later"),
		by("H shift+left", "much earlier", -stride).Hinted("leap"),
		by("L shift+right", "much later", stride),
	}
}

func (p *timelinePane) footer() ui.Line { return nil }

func (p *timelinePane) draw(c ui.Canvas, focused bool) {
	first, last := p.Status.HistoryFrom, p.Status.Tick
	from, width := p.barBounds()
	knob, color := width-1, ui.Faint
	if last > first {
		knob = int((p.cursor() - first) * int64(width-1) / (last - first))
	}
	if focused {
		color = ui.Accent
	}
	title := ui.Join(ui.Space(1), tabTitle(timelineID, focused))
	c.Put(0, 0, ui.Join(title, ui.Muted.Text(tickText(first)).Right(from-title.Width()-1), ui.Space(1),
		color.Text(strings.Repeat("━", knob)), ui.Accent.Bold("●"), ui.Faint.Text(strings.Repeat("┄", width-1-knob)),
		ui.Muted.Text(" "+tickText(last))))
	if p.history.since != nil {
		label, x := ui.Accent.Bold(" tick "+tickText(p.cursor())+" "), from+knob+1
		if knob > width/2 {
			x = from + knob - label.Width()
		}
		c.Put(x, 0, label)
	}
}
