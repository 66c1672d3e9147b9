package inspector

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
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
	p.events.OnUpdate = func(historyEvents, string) { s.setHistoryBounds(p.events.Value) }
	p.writes.Timeless = true
	p.writes.LowPriority = true
	return p
}

// showsMarks reports whether the marks are read and drawn. That would cost a game that is running,
// large or sampled, so there it waits until the user looks through history.
func (p *timelinePane) showsMarks() bool {
	isFree := p.Status.Paused && !p.isLargeWorld() && p.Status.Lacks(capability.ExactHistory.String()) == ""
	return isFree || p.focus == timelineID || p.inPast()
}

func (p *timelinePane) sync(size image.Point) {
	p.width = size.X
	if !p.showsMarks() {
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
	if p.showsMarks() && p.events.Key != "" {
		return min(p.historyStart, p.Status.Tick)
	}
	return p.Status.HistoryFrom
}

// historyTicks returns the number of whole ticks in the history.
func (p *timelinePane) historyTicks() int64 { return p.lastTick() - p.firstTick() }

func (p *timelinePane) move(ticks int) {
	p.moveByTicks(ticks)
	p.raise(changesID)
}

// barBounds returns the first column and the width of the bar. The labels at its ends have room
// for six digits, so that the bar does not shift as the ticks grow.
func (p *timelinePane) barBounds() (left, width int) {
	digits := max(len(tickText(p.lastTick())), 6)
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
	p.run("rewind to %", p.Moment().Code())
	p.returnToNow()
}

// markedTicks returns the ticks that have a mark on the bar, in order.
func (p *timelinePane) markedTicks() []int64 {
	ticks := slices.Concat(p.events.Value.edits, p.events.Value.stops)
	if p.writes.Key == p.writesKey {
		ticks = append(ticks, p.writes.Value...)
	}
	slices.Sort(ticks)
	return ticks
}

// showMark shows the nearest marked tick in a direction, which is 1 or -1.
func (p *timelinePane) showMark(direction int64) {
	ticks := p.markedTicks()
	if direction < 0 {
		slices.Reverse(ticks)
	}
	i := slices.IndexFunc(ticks, func(tick int64) bool { return (tick-p.shownTick())*direction > 0 })
	if i < 0 {
		p.setMessage(ui.Yellow, "there are no more marks that way")
		return
	}
	p.showTick(ticks[i])
	p.raise(changesID)
}

// askTick asks for a tick, and shows it.
func (p *timelinePane) askTick() {
	p.ask("Look at tick", "a negative one counts back from now", "", func(text string, done func(error)) {
		tick, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if tick < 0 {
			tick += p.Status.Tick
		}
		if err != nil || tick < p.firstTick() || tick > p.lastTick() {
			done(fmt.Errorf("want a tick from %d to %d", p.firstTick(), p.lastTick()))
			return
		}
		done(nil)
		p.showTick(tick)
		p.raise(changesID)
	})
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
		ui.Bind("N", "look at the previous mark", func() { p.showMark(-1) }).Hinted("mark").Needs(p.needConnection),
		ui.Bind("n", "look at the next mark", func() { p.showMark(1) }).Needs(p.needConnection),
		ui.Bind("T", "look at a tick, by its number", p.askTick).Hinted("tick").Needs(p.needConnection),
		ui.Bind("enter", "go back to the last pane, and stay at this tick", p.focusPrevious),
		ui.Bind("R", "rewind the world to here, which discards what came after", p.rewind).
			Hinted("rewind").Needs(p.needControl, needRewind, p.needPast),
	}
}

func (p *timelinePane) footer() ui.Line { return nil }

func (p *timelinePane) draw(c ui.Canvas, focused bool) {
	first, last := p.firstTick(), p.lastTick()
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
			if p.showsMarks() && tick >= first {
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
