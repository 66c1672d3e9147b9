package repl

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/journal"
	"github.com/ecsctl/ecsctl/internal/query"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// keptSamples is how many ticks a watch remembers, and listedSamples how many are listed.
	keptSamples   = 600
	listedSamples = 10
)

// watch samples a value at the end of each tick.
type watch struct {
	probe
	program *query.Program
	samples []sample
}

type sample struct {
	tick  int64
	value any
}

func parseWatch(p *parser) planner {
	e := p.Expr()
	return func(c *compiler) (plan, error) {
		return func() error {
			w := &watch{}
			w.probe = c.newProbe(e.Text(), func(c *compiler) (err error) {
				w.program, err = c.Value(e, query.NoSelf)
				return err
			})
			if w.read(c.tx()); w.trouble != nil {
				return w.trouble
			}
			c.lastWatch++
			w.number, c.watches = c.lastWatch, append(slices.Clip(c.watches), w)
			c.note("watch %d: %s", w.number, w.text)
			return nil
		}, nil
	}
}

// read returns the value now. If it fails, that is nil and w has trouble.
func (w *watch) read(tx *journal.Tx) (v any) {
	_ = w.evaluate(tx, func(c *compiler) error {
		raw, err := w.program.Eval()
		v = c.env.Export(raw)
		return err
	})
	return v
}

func (w *watch) follow(tx *journal.Tx, e *journal.Entry) {
	switch now := e.After.Tick; {
	case now < e.Before.Tick:
		w.samples = slices.DeleteFunc(w.samples, func(s sample) bool { return s.tick > now })
	case now > e.Before.Tick:
		w.samples = append(w.samples[max(len(w.samples)+1-keptSamples, 0):], sample{now, w.read(tx)})
	}
}

func listWatches(c *compiler) Rows {
	rows := Rows{Columns: []string{"watch", "expression", "now", "min", "max", "recent"}}
	for _, w := range c.watches {
		now := w.read(c.tx())
		if w.trouble != nil {
			c.warn("watch %d: %s", w.number, w.state())
		}
		var least, most any
		recent := []any{}
		for i, s := range w.samples {
			if _, err := query.Float(s.value); err == nil {
				if least == nil || schema.Compare(s.value, least) < 0 {
					least = s.value
				}
				if most == nil || schema.Compare(s.value, most) > 0 {
					most = s.value
				}
			}
			if len(w.samples)-i <= cmp.Or(max(c.request.MaxRows, 0), listedSamples) {
				recent = append(recent, s.value)
			}
		}
		rows.Rows = append(rows.Rows, []any{int64(w.number), w.text, now, least, most, recent})
	}
	return rows
}
