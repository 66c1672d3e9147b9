package interp

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// keptSamples is how many ticks a watch remembers.
	keptSamples = 600
	// listedSamples is how many samples the watches command lists, unless the request sets a limit.
	listedSamples = 10
	// maxSampleBytes is the size above which a sample is kept only as a short text.
	maxSampleBytes = 1024
)

// watch samples the value of an expression at the end of each tick.
type watch struct {
	observer
	program *query.Program
	samples []sample // oldest first
}

type sample struct {
	tick  int64
	value any
}

func parseWatch(p *parser) checker {
	e := p.Expr()
	return withoutArguments(func(r *runner) error { return r.addWatch(e) })(p)
}

// newWatch returns a watch of e that the world does not know of.
func (r *runner) newWatch(e *syntax.Expr) *watch {
	w := &watch{}
	w.observer = r.newObserver(e.Text(), func(c *compiler) (err error) {
		w.program, err = c.Value(e, query.NoSelf)
		return err
	})
	return w
}

func (r *runner) addWatch(e *syntax.Expr) error {
	w := r.newWatch(e)
	// An expression that fails now is refused.
	w.currentValue(r.ctx, r.tx())
	if w.err != nil {
		return w.err
	}
	if err := admitObserver(r, "watch", &w.observer, r.interp.watches); err != nil {
		return err
	}

	r.interp.lastWatch++
	w.number = r.interp.lastWatch
	// Clip makes append copy the list, so that a checkpoint of the old list stays intact.
	r.interp.watches = append(slices.Clip(r.interp.watches), w)
	r.note("watch %d: %s", w.number, w.text)
	r.noteSampled()
	r.backfill(w)
	return nil
}

// currentValue evaluates the watch. If that fails, it returns nil and leaves the error in w.err.
func (w *watch) currentValue(ctx context.Context, tx *journal.Tx) any {
	var v any
	_ = w.evaluate(ctx, tx, func(*compiler) (err error) {
		v, err = w.program.Eval()
		return err
	})
	return v
}

// readsFewRows reports whether the watch looks only at particular entities and resources.
func (w *watch) readsFewRows() bool { return w.compiler != nil && !w.compiler.Scans() }

// needsRecording reports whether a game must record the components that w reads. A game in this
// process need not, if it can simply look up a few rows when each tick ends.
func (in *interpreter) needsRecording(w *watch) bool {
	canLookUp := w.readsFewRows() && in.world.LockHoldsGame()
	return !canLookUp && !in.needsOnlyNamedRows(w)
}

// needsOnlyNamedRows reports whether a game in another process need send only the rows that w names.
func (in *interpreter) needsOnlyNamedRows(w *watch) bool {
	return in.world.FollowsRows() && w.compiler != nil && w.compiler.ReadsOnlyLiterals()
}

// WatchedRows implements [core.RowWatcher].
func (in *interpreter) WatchedRows(tx *journal.Tx) (rows core.RowSet) {
	for _, w := range in.watches {
		if !in.needsOnlyNamedRows(w) {
			continue
		}
		for _, t := range w.compiler.Reads {
			rows.Components = append(rows.Components, t.Name)
		}
		w.runner.ctx = tx.Context()
		_ = w.runner.withTx(tx, func() error { // The watch's next sample reports any error.
			rows.Entities = append(rows.Entities, w.compiler.LiteralEntities()...)
			return nil
		})
	}
	return rows
}

// takeSample records the current value for a tick. It drops the oldest sample if there is no room.
func (w *watch) takeSample(ctx context.Context, tx *journal.Tx, tick int64) {
	defer func(outer bool) { tx.FewRows = outer }(tx.FewRows)
	tx.FewRows = tx.FewRows || (tx.External() && w.readsFewRows())
	v := sampleValue(tx, w.currentValue(ctx, tx))
	w.samples = append(w.lastSamples(keptSamples-1), sample{tick, v})
}

// sampleValue returns v as a watch keeps it.
func sampleValue(tx *journal.Tx, v any) any {
	env := query.Env{Tx: tx}
	if value.Size(v, maxSampleBytes) > maxSampleBytes {
		return schema.Opaque{Text: schema.Brief(env.Export(value.Cut(v)))}
	}
	return env.Export(v)
}

// lastSamples returns the newest n samples, or all of them if there are fewer.
func (w *watch) lastSamples(n int) []sample { return w.samples[max(len(w.samples)-n, 0):] }

// sampleWatches updates the watches after an entry of history. If the entry ended a tick, each watch
// takes a sample. If it moved the clock back, each drops the samples that now lie in the future.
func (in *interpreter) sampleWatches(tx *journal.Tx, entry *journal.Entry) {
	now := entry.After.Tick
	if now == entry.Before.Tick || len(in.watches) == 0 {
		return
	}
	for _, w := range in.watches {
		if now < entry.Before.Tick {
			w.samples = slices.DeleteFunc(w.samples, func(s sample) bool { return s.tick > now })
		} else {
			in.runObserver(tx.Context(), w, entry, func(ctx context.Context) { w.takeSample(ctx, tx, now) })
		}
	}
}

func listWatches(r *runner) message.Rows {
	rows := message.Rows{Columns: []string{
		message.WatchesColumnNumber,
		message.WatchesColumnExpression,
		message.WatchesColumnNow,
		message.WatchesColumnMin,
		message.WatchesColumnMax,
		message.WatchesColumnRecent,
	}}
	for _, w := range r.interp.watches {
		now := r.env.Export(w.currentValue(r.ctx, r.tx()))
		if w.err != nil {
			r.warn("watch %d: %s", w.number, w.state())
		}
		lowest, highest := w.numericRange()
		recent := []any{}
		for _, s := range w.lastSamples(r.maxRowsOr(listedSamples)) {
			recent = append(recent, s.value)
		}
		rows.Rows = append(rows.Rows, []any{int64(w.number), w.text, now, lowest, highest, recent})
	}
	return rows
}

// numericRange returns the lowest and highest numbers among the samples, or nil if there are none.
func (w *watch) numericRange() (lowest, highest any) {
	for _, s := range w.samples {
		if _, err := query.Float(s.value); err != nil {
			continue
		}
		if lowest == nil || schema.Compare(s.value, lowest) < 0 {
			lowest = s.value
		}
		if highest == nil || schema.Compare(s.value, highest) > 0 {
			highest = s.value
		}
	}
	return lowest, highest
}
