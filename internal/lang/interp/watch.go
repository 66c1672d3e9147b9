package interp

import (
	"cmp"
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// keptSamples is how many ticks a watch remembers, and listedSamples how many are listed.
	keptSamples   = 600
	listedSamples = 10
	// sampleBytes is the size beyond which a sample is kept as a short text.
	sampleBytes = 1024
	// watchShare divides the budget, to give the time that all watches have in a tick.
	watchShare = 10
)

// watch samples a value at the end of each tick.
type watch struct {
	observer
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
		return func(r *runner) error {
			w := &watch{}
			w.observer = r.newObserver(e.Text(), func(c *compiler) (err error) {
				w.program, err = c.Value(e, query.NoSelf)
				return err
			})
			w.read(r.ctx, r.tx())
			if w.err != nil {
				return w.err
			}
			if err := admitObserver(r, "watch", &w.observer, r.interp.watches); err != nil {
				return err
			}
			r.interp.lastWatch++
			w.number, r.interp.watches = r.interp.lastWatch, append(slices.Clip(r.interp.watches), w)
			r.note("watch %d: %s", w.number, w.text)
			r.noteSampled()
			return nil
		}, nil
	}
}

// read returns the value now. If it fails, that is nil and w has trouble.
func (w *watch) read(ctx context.Context, tx *journal.Tx) (v any) {
	_ = w.evaluate(ctx, tx, func(*compiler) (err error) {
		v, err = w.program.Eval()
		return err
	})
	return v
}

func (w *watch) sample(ctx context.Context, tx *journal.Tx) any {
	v, env := w.read(ctx, tx), query.Env{Tx: tx}
	if value.Size(v, sampleBytes) > sampleBytes {
		return schema.Opaque{Text: schema.Brief(env.Export(value.Cut(v)))}
	}
	return env.Export(v)
}

// sampleWatches follows the clock through e.
func (in *interpreter) sampleWatches(tx *journal.Tx, e *journal.Entry) {
	now := e.After.Tick
	if now == e.Before.Tick || len(in.watches) == 0 {
		return
	}
	ctx, cancel := observerContext(tx.Context(), in.budget/watchShare)
	defer cancel()
	for _, w := range in.watches {
		if now < e.Before.Tick {
			w.samples = slices.DeleteFunc(w.samples, func(s sample) bool { return s.tick > now })
		} else {
			w.samples = append(w.samples[max(len(w.samples)+1-keptSamples, 0):], sample{now, w.sample(ctx, tx)})
		}
	}
}

func listWatches(r *runner) protocol.Rows {
	rows := protocol.Rows{Columns: []string{"watch", "expression", "now", "min", "max", "recent"}}
	for _, w := range r.interp.watches {
		now := r.env.Export(w.read(r.ctx, r.tx()))
		if w.err != nil {
			r.warn("watch %d: %s", w.number, w.state())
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
			if len(w.samples)-i <= cmp.Or(max(r.request.MaxRows, 0), listedSamples) {
				recent = append(recent, s.value)
			}
		}
		rows.Rows = append(rows.Rows, []any{int64(w.number), w.text, now, least, most, recent})
	}
	return rows
}
