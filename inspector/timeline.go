package inspector

import (
	"context"
	"image"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// maxMarkedWrites is how many of the latest changes to the selected field the timeline marks.
const maxMarkedWrites = 500

// timelinePane is a slider over the ticks in the world's history. All the panes show the tick under
// its cursor.
type timelinePane struct {
	*session
	width int
	// selectedField returns the value under the entity pane's cursor, or nil.
	selectedField func() link.Code

	events link.Feed[historyEvents]
	// writes holds the ticks in which the selected field changed.
	writes link.Feed[[]int64]
	// writesKey is the key that writes must have to be drawn, or "" if no field is selected.
	writesKey string
}

func newTimelinePane(s *session, selectedField func() link.Code) *timelinePane {
	p := &timelinePane{session: s, selectedField: selectedField}
	p.events.Timeless = true
	p.events.LowPriority = true
	p.events.OnUpdate = func(historyEvents, string) { s.historyStart = p.events.Value.start }
	p.writes.Timeless = true
	p.writes.LowPriority = true
	return p
}

// inUse reports whether the user is looking through history. Only then are the marks read.
func (p *timelinePane) inUse() bool { return p.focus == timelineID || p.inPast() }

func (p *timelinePane) sync(size image.Point) {
	p.width = size.X
	if !p.inUse() {
		return
	}
	p.events.Request(p.Monitor, "events", readHistoryEvents)
	field := p.selectedField()
	p.writesKey = field.String()
	if field != nil {
		p.writes.Request(p.Monitor, p.writesKey, func(ctx context.Context, conn repl.Conn) (ticks []int64, err error) {
			rows, err := link.Read[repl.Rows](ctx, conn, link.Window{}, link.Fill("why % limit %", field, maxMarkedWrites))
			for _, row := range rows.Rows {
				ticks = append(ticks, as[int64](row[0]))
			}
			return ticks, err
		})
	}
}

// firstTick returns the tick at the left end of the bar.
func (p *timelinePane) firstTick() int64 {
	if p.inUse() && p.events.Key != "" {
		return min(p.historyStart, p.Status.Tick)
	}
	return p.Status.HistoryFrom
}

// historyTicks returns the number of whole ticks in the history.
func (p *timelinePane) historyTicks() int64 { return p.Status.Tick - p.firstTick() }

func (p *timelinePane) move(ticks int) {
	p.moveByTicks(ticks)
	p.raise(changesID)
}

// barBounds returns the first column and the width of the bar. The labels at its ends have room
// for six digits, so that the bar does not shift as the ticks grow.
func (p *timelinePane) barBounds() (left, width int) {
	digits := max(len(tickText(p.Status.Tick)), 6)
	left = len(" 9 Timeline ") + digits + 1
	return left, max(p.width-left-digits-2, 2)
}

func (p *timelinePane) click(at image.Point) {
	if left, width := p.barBounds(); at.X >= left {
		p.showTick(p.firstTick() + p.historyTicks()*int64(at.X-left)/int64(width-1))
		p.raise(changesID)
	}
}

// rewind takes the world back to the moment that the panes show.
func (p *timelinePane) rewind() {
	moment := *p.Moment()
	if moment.Step == 0 {
		p.run("rewind to %", moment.Tick)
	} else {
		p.run("rewind to % step %", moment.Tick, moment.Step)
	}
	p.returnToNow()
}

func (p *timelinePane) keys() []ui.Binding {
	needRewind := func() string { return p.Status.Lacks(capability.Rewind.String()) }
	bindMove := func(keys, help string, ticks int) ui.Binding {
		return ui.Bind(keys, help, func() { p.move(ticks) }).Needs(p.needConnection)
	}
	stride := int(max(p.historyTicks()/20, 10))
	return []ui.Binding{
		bindMove("h left", "look a tick earlier, in every pane", -1).Hinted("earlier"),
		bindMove("l right", "look a tick later", 1).Hinted("later"),
		bindMove("H shift+left", "much earlier", -stride).Hinted("leap"),
		bindMove("L shift+right", "much later", stride),
		ui.Bind("enter", "go back to the last pane, and stay at this tick", p.focusPrevious),
		ui.Bind("R", "rewind the world to here, which discards what came after", p.rewind).
			Hinted("rewind").Needs(p.needControl, needRewind, p.needPast),
	}
}

func (p *timelinePane) footer() ui.Line { return nil }

func (p *timelinePane) draw(c ui.Canvas, focused bool) {
	first, last := p.firstTick(), p.Status.Tick
	left, width := p.barBounds()
	columnOf := func(tick int64) int {
		if last <= first {
			return width - 1
		}
		return int((min(max(tick, first), last) - first) * int64(width-1) / (last - first))
	}
	knob := columnOf(p.shownTick())
	pastColor := ui.Faint
	if focused {
		pastColor = ui.Accent
	}

	title := ui.Join(ui.Space(1), tabTitle(timelineID, focused))
	c.Put(0, 0, ui.Join(
		title,
		ui.Muted.Text(tickText(first)).Right(left-title.Width()-1),
		ui.Space(1),
		pastColor.Text(strings.Repeat("━", knob+1)),
		ui.Faint.Text(strings.Repeat("┄", width-1-knob)),
		ui.Muted.Text(" "+tickText(last))))

	mark := func(ticks []int64, symbol ui.Line) {
		for _, tick := range ticks {
			if p.inUse() && tick >= first {
				c.Put(left+columnOf(tick), 0, symbol)
			}
		}
	}
	if p.writes.Key == p.writesKey {
		mark(p.writes.Value, ui.Cyan.Text("•"))
	}
	mark(p.events.Value.edits, ui.Yellow.Text("◆"))
	mark(p.events.Value.stops, ui.Red.Text("■"))
	c.Put(left+knob, 0, ui.Accent.Bold("●"))
}
