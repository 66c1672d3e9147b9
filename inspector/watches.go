package inspector

import (
	"context"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// plotTicks is how many ticks a plot covers.
const plotTicks = 600

// watchesPane plots the watches, and lists the breakpoints below them.
type watchesPane struct {
	*session
	feed link.Feed[[]probe]
	list ui.List
	// plotRows is the height of each plot, as room allows.
	plotRows int
}

// probe is a watch or a breakpoint.
type probe struct {
	kind, text   string // kind is the word that drop takes
	number, hits int64
	now          any
	samples      []any
}

func readProbes(ctx context.Context, conn repl.Conn) (all []probe, err error) {
	watches, err := listing(ctx, conn, link.Window{Rows: plotTicks}, "watches")
	if err != nil {
		return nil, err
	}
	for _, row := range watches {
		w := probe{kind: "watch", number: as[int64](row["watch"]), text: as[string](row["expression"]), now: row["now"], samples: as[[]any](row["recent"])}
		if n := len(w.samples); n == 0 || !schema.Equal(w.samples[n-1], w.now) { // as at a breakpoint, in mid-tick
			w.samples = append(w.samples, w.now)
		}
		all = append(all, w)
	}
	breaks, err := listing(ctx, conn, link.Window{}, "breaks")
	for _, row := range breaks {
		all = append(all, probe{kind: "break", number: as[int64](row["break"]), text: as[string](row["stops"]), hits: as[int64](row["hits"])})
	}
	return all, err
}

func (p *watchesPane) sync(size image.Point) {
	p.feed.Request(p.Monitor, "watches", readProbes)
	watches := 0
	for _, item := range p.feed.Value {
		if item.kind == "watch" {
			watches++
		}
	}
	p.plotRows = min(max(size.Y-len(p.feed.Value), 0)/max(watches, 1), 8)
	p.list.Resize(len(p.feed.Value), size.Y)
}

func (p *watchesPane) move(rows int) { p.list.MoveTo(p.list.Cursor + rows) }

func (p *watchesPane) height(item probe) int {
	if item.kind == "watch" {
		return 1 + p.plotRows
	}
	return 1
}

func (p *watchesPane) click(at image.Point) {
	for i := p.list.Top; i < len(p.feed.Value) && at.Y >= 0; i++ {
		p.list.MoveTo(i)
		at.Y -= p.height(p.feed.Value[i])
	}
}

func (p *watchesPane) keys() []ui.Binding {
	item := itemAt(p.feed.Value, p.list)
	return []ui.Binding{
		ui.Bind("a W", "watch an expression", func() { p.askCode("Watch", "such as sum(health.hp)", "watch %") }).Hinted("watch").Needs(p.needConnection),
		ui.Bind("B", "break when a condition becomes true", func() { p.askCode("Break when", "such as health.hp <= 0", "break when %") }).
			Hinted("break when").Needs(p.needWritable),
		ui.Bind("d", "drop the watch or breakpoint", func() { p.run("drop "+item.kind+" %", link.Raw(link.Literal(item.number))) }).
			Hinted("drop").Needs(p.needConnection, ui.Unless(item.kind == "", "there is nothing to drop")),
	}
}

func (p *watchesPane) footer() ui.Line {
	numbers := slices.DeleteFunc(slices.Clone(itemAt(p.feed.Value, p.list).samples), func(v any) bool { _, ok := number(v); return !ok })
	if len(numbers) == 0 {
		return nil
	}
	least, most := slices.MinFunc(numbers, schema.Compare), slices.MaxFunc(numbers, schema.Compare)
	return ui.Muted.Text("min " + formatValue(least).String() + ", max " + formatValue(most).String())
}

func (p *watchesPane) draw(c ui.Canvas, focused bool) {
	switch {
	case p.feed.Err != nil:
		c.Say(ui.Red, link.Message(p.feed.Err))
		return
	case len(p.feed.Value) == 0:
		c.Say(ui.Muted, "On a field of an entity, W plots it here and B breaks when it changes.")
		return
	}
	inner, y := c.Sub(ui.Rect(1, 0, c.W-2, c.H)), 0
	for i := p.list.Top; i < len(p.feed.Value); i++ {
		item := p.feed.Value[i]
		label, value := prompt.HighlightValue(item.text), formatValue(item.now).Fit(c.W/2)
		if item.kind == "break" {
			label, value = ui.Join(ui.Red.Text("● "), prompt.Highlight("break "+item.text)), ui.Muted.Text(countNoun(int(item.hits), "hit"))
		} else if p.plotRows > 0 {
			for row, text := range plot(item.samples, inner.W, p.plotRows) {
				inner.Put(0, y+1+row, ui.Area.Text(text))
			}
		}
		inner.Put(0, y, label.Fit(inner.PutRight(y, value)-1))
		if focused && i == p.list.Cursor {
			c.Select(y, true)
		}
		y += p.height(item)
	}
}

// plot draws samples as columns, the newest last. A column is the mean of those that share it, and blank if none is a number.
func plot(samples []any, width, height int) []string {
	if width < 1 {
		return nil
	}
	var means []float64
	least, most := math.Inf(1), math.Inf(-1)
	columns := min(len(samples), width)
	for x := range columns {
		mean, n := math.NaN(), 0.0
		for _, sample := range samples[x*len(samples)/columns : (x+1)*len(samples)/columns] {
			f, ok := number(sample)
			if flag, isBool := sample.(bool); isBool {
				ok = true
				if flag {
					f = 1
				}
			}
			if !ok {
				continue
			}
			n++
			if n == 1 {
				mean = f
			}
			mean += f/n - mean/n
			least, most = min(least, f), max(most, f)
		}
		means = append(means, mean)
	}

	blocks, eighths := []rune(" ▁▂▃▄▅▆▇█"), float64(8*height)
	rows := make([]string, height)
	for y := range rows {
		var row strings.Builder
		for _, mean := range means {
			level := 0
			switch {
			case math.IsNaN(mean):
			case most == least:
				level = int(eighths / 2)
			default:
				level = 1 + int((mean/2-least/2)/(most/2-least/2)*(eighths-1)+0.5) // halved, lest the span overflow
			}
			row.WriteRune(blocks[min(max(level-8*(height-1-y), 0), 8)])
		}
		rows[y] = row.String()
	}
	return rows
}
