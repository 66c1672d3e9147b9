package inspector

import (
	"image"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// timelinePane is a slider over the ticks in the world's history. While its cursor is in the past,
// the changes pane shows what a rewind would undo.
type timelinePane struct {
	*session
	width int
}

func (p *timelinePane) sync(size image.Point) { p.width = size.X }

// cursor returns the tick that the cursor is on.
func (p *timelinePane) cursor() int64 {
	if since := p.history.since; since != nil {
		return p.clampToHistory(*since)
	}
	return p.Status.Tick
}

func (p *timelinePane) clampToHistory(tick int64) int64 {
	return max(min(tick, p.Status.Tick), p.Status.HistoryFrom)
}

// historyTicks returns the number of whole ticks in the history.
func (p *timelinePane) historyTicks() int64 { return p.Status.Tick - p.Status.HistoryFrom }

// moveTo puts the cursor on a tick. The first move pauses the world, so that the history stops
// changing.
func (p *timelinePane) moveTo(tick int64) {
	if !p.Status.Paused && p.history.since == nil && p.needWritable() == "" {
		p.run("pause")
	}
	p.history.since = new(p.clampToHistory(tick))
	p.raise(changesID)
}

func (p *timelinePane) move(ticks int) { p.moveTo(p.cursor() + int64(ticks)) }

// barBounds returns the first column and the width of the bar. The labels at its ends have room
// for six digits, so that the bar does not shift as the ticks grow.
func (p *timelinePane) barBounds() (left, width int) {
	digits := max(len(tickText(p.Status.Tick)), 6)
	left = len(" 9 Timeline ") + digits + 1
	return left, max(p.width-left-digits-2, 2)
}

func (p *timelinePane) click(at image.Point) {
	if left, width := p.barBounds(); at.X >= left {
		p.moveTo(p.Status.HistoryFrom + p.historyTicks()*int64(at.X-left)/int64(width-1))
	}
}

// ticksToRewind returns the argument of the rewind command that reaches the cursor. A tick that
// has only partly run counts as one.
func (p *timelinePane) ticksToRewind() int64 {
	ticks := p.Status.Tick - p.cursor()
	if p.Status.MidTick {
		ticks++
	}
	return ticks
}

func (p *timelinePane) rewind() {
	p.run("rewind %", p.ticksToRewind())
	p.history.since = nil
}

func (p *timelinePane) keys() []ui.Binding {
	needHistory := ui.Unless(p.historyTicks() == 0 && !p.Status.MidTick, "history holds no ticks yet")
	needPast := ui.Unless(p.history.since == nil || p.ticksToRewind() == 0, "move back along the timeline first")
	needPaused := ui.Unless(!p.Status.Paused, "the world is running")

	bindMove := func(keys, help string, ticks int) ui.Binding {
		return ui.Bind(keys, help, func() { p.move(ticks) }).Needs(needHistory)
	}
	stride := int(max(p.historyTicks()/20, 10))
	return []ui.Binding{
		ui.Bind("enter", "rewind to the cursor", p.rewind).Hinted("rewind").Needs(p.needWritable, needPast, needPaused),
		bindMove("h left", "a tick earlier; Changes shows what a rewind would take back", -1).Hinted("earlier"),
		bindMove("l right", "a tick later", 1).Hinted("later"),
		bindMove("H shift+left", "much earlier", -stride).Hinted("leap"),
		bindMove("L shift+right", "much later", stride),
	}
}

func (p *timelinePane) footer() ui.Line { return nil }

func (p *timelinePane) draw(c ui.Canvas, focused bool) {
	first, last := p.Status.HistoryFrom, p.Status.Tick
	left, width := p.barBounds()
	knob := width - 1 // the cursor's column in the bar
	if last > first {
		knob = int((p.cursor() - first) * int64(width-1) / (last - first))
	}
	pastColor := ui.Faint
	if focused {
		pastColor = ui.Accent
	}

	title := ui.Join(ui.Space(1), tabTitle(timelineID, focused))
	c.Put(0, 0, ui.Join(
		title,
		ui.Muted.Text(tickText(first)).Right(left-title.Width()-1),
		ui.Space(1),
		pastColor.Text(strings.Repeat("━", knob)),
		ui.Accent.Bold("●"),
		ui.Faint.Text(strings.Repeat("┄", width-1-knob)),
		ui.Muted.Text(" "+tickText(last))))
	if p.history.since == nil {
		return
	}

	// The label goes on the side of the knob that has more room.
	label := ui.Accent.Bold(" tick " + tickText(p.cursor()) + " ")
	x := left + knob + 1
	if knob > width/2 {
		x = left + knob - label.Width()
	}
	c.Put(x, 0, label)
}
