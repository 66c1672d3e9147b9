package inspector

import (
	"context"
	"errors"
	"image"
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

// probeKind is the word by which the drop command names a kind of probe.
type probeKind string

const (
	watchProbe probeKind = "watch"
	breakProbe probeKind = "break"
)

// watchesPane plots the watches, and lists the breakpoints below them.
type watchesPane struct {
	*session
	feed link.Feed[[]probe]
	// pastValues holds the value of each watch, by its text, at the moment of history that is shown.
	pastValues link.Feed[map[string]any]
	list       ui.List
	// plotRows is the height of each plot, as room allows.
	plotRows int
}

// probe is a row of the watches pane: a watch or a breakpoint.
type probe struct {
	kind   probeKind
	number int64
	text   string

	hits    int   // of a breakpoint
	value   any   // of a watch
	samples []any // of a watch
}

func readProbes(ctx context.Context, conn repl.Conn) (probes []probe, err error) {
	watches, err := listWatches(ctx, conn, plotTicks)
	if err != nil {
		return nil, err
	}
	for _, w := range watches {
		// In the middle of a tick, such as at a breakpoint, the current value is not sampled yet.
		samples := w.samples
		if len(samples) == 0 || !schema.Equal(samples[len(samples)-1], w.value) {
			samples = append(samples, w.value)
		}
		probes = append(probes, probe{
			kind:    watchProbe,
			number:  w.number,
			text:    w.expression,
			value:   w.value,
			samples: samples,
		})
	}

	breakpoints, err := listBreakpoints(ctx, conn)
	for _, b := range breakpoints {
		probes = append(probes, probe{kind: breakProbe, number: b.number, text: b.condition, hits: b.hits})
	}
	return probes, err
}

// readValues evaluates expressions. One that the world refuses, as before its entity existed, is nil.
func readValues(ctx context.Context, conn repl.Conn, expressions []string) (map[string]any, error) {
	values := map[string]any{}
	for _, text := range expressions {
		v, err := link.Eval[any](ctx, conn, link.Raw(text))
		if _, refused := errors.AsType[*repl.Error](err); err != nil && !refused {
			return nil, err
		}
		values[text] = v
	}
	return values, nil
}

func (p *watchesPane) sync(size image.Point) {
	const maxPlotRows = 8
	p.feed.Timeless = true
	p.feed.Request(p.Monitor, "watches", readProbes)
	var watches []string
	for _, item := range p.feed.Value {
		if item.kind == watchProbe {
			watches = append(watches, item.text)
		}
	}
	if p.inPast() && watches != nil {
		p.pastValues.Request(p.Monitor, strings.Join(watches, "\n"), func(ctx context.Context, conn repl.Conn) (map[string]any, error) {
			return readValues(ctx, conn, watches)
		})
	}
	spareRows := max(size.Y-len(p.feed.Value), 0)
	p.plotRows = min(spareRows/max(len(watches), 1), maxPlotRows)
	p.list.Resize(len(p.feed.Value), size.Y)
}

func (p *watchesPane) move(rows int) { p.list.MoveTo(p.list.Cursor + rows) }

func (p *watchesPane) height(item probe) int {
	if item.kind == watchProbe {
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
	addWatch := func() { p.askCode("Watch", "such as sum(health.hp)", "watch %") }
	addBreakpoint := func() { p.askCode("Break when", "such as health.hp <= 0", "break when %") }
	drop := func() { p.run("drop "+string(item.kind)+" %", link.Raw(link.Literal(item.number))) }
	return []ui.Binding{
		ui.Bind("a W", "watch an expression", addWatch).Hinted("watch").Needs(p.needConnection),
		ui.Bind("B", "break when a condition becomes true", addBreakpoint).Hinted("break when").Needs(p.needWritable),
		ui.Bind("d", "drop the watch or breakpoint", drop).Hinted("drop").
			Needs(p.needConnection, ui.Unless(item.kind == "", "there is nothing to drop")),
	}
}

func (p *watchesPane) footer() ui.Line {
	var numbers []any
	for _, sample := range itemAt(p.feed.Value, p.list).samples {
		if _, ok := number(sample); ok {
			numbers = append(numbers, sample)
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	least := formatValue(slices.MinFunc(numbers, schema.Compare))
	most := formatValue(slices.MaxFunc(numbers, schema.Compare))
	return ui.Muted.Text("min " + least.String() + ", max " + most.String())
}

func (p *watchesPane) draw(c ui.Canvas, focused bool) {
	switch {
	case p.feed.Err != nil:
		c.DrawMessage(ui.Red, link.Message(p.feed.Err))
		return
	case len(p.feed.Value) == 0:
		c.DrawMessage(ui.Muted, "On a field of an entity, W plots it here and B breaks when it changes.")
		return
	}

	inner := c.Sub(ui.Rect(1, 0, c.W-2, c.H))
	y := 0
	for i := p.list.Top; i < len(p.feed.Value); i++ {
		item := p.feed.Value[i]
		if p.inPast() {
			item.value = p.pastValues.Value[item.text]
		}
		label := prompt.HighlightValue(item.text)
		value := formatValue(item.value).Fit(c.W / 2)
		if item.kind == breakProbe {
			label = ui.Join(ui.Red.Text("● "), prompt.Highlight("break "+item.text))
			value = ui.Muted.Text(countNoun(item.hits, "hit"))
		} else if p.plotRows > 0 {
			for row, text := range plot(item.samples, inner.W, p.plotRows) {
				inner.Put(0, y+1+row, ui.Area.Text(text))
			}
		}

		valueX := inner.PutRight(y, value)
		inner.Put(0, y, label.Fit(valueX-1))
		if focused && i == p.list.Cursor {
			c.Select(y, true)
		}
		y += p.height(item)
	}
}
