package core

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// run is one run of a system.
type run struct {
	sys  *journal.System
	dt   float64
	tx   *journal.Tx
	took time.Duration
	err  error
}

// execute runs some systems at once and commits them in order, calling pass,
// if given, to move the clock past each.
//
// If a client is there that can resume, a failure takes back that run and those after
// it, as though they had not begun. Otherwise it is tolerated.
func (w *World) execute(ctx context.Context, cause journal.Cause, p pace, runs []run, pass func(*journal.Meta, *journal.System)) (last *journal.Entry, tolerated, err error) {
	if err := w.begin(ctx, journal.Unrecorded); err != nil {
		return nil, nil, err
	}
	if cause != journal.ByAlways && w.stop == nil { // a stop may yet be reported
		w.history.Recycle()
	}
	w.runAll(ctx, cause, p, runs)
	var failed *run
	for i := range runs {
		r := &runs[i]
		if failed == nil && r.err != nil && (p != free || len(w.writers) > 0 || ctx.Err() != nil) {
			failed = r
		}
		if failed != nil || r.err != nil {
			r.tx.Rollback()
		}
	}
	conclude := func(r *run, m *journal.Meta) {
		if r.err != nil && r.sys.Script != nil {
			m.Enable(r.sys.Name, false) // a client's script must not bring the game down
		}
		if pass != nil {
			pass(m, r.sys)
		}
	}
	if w.store.Durable != nil {
		if err := w.commitDurable(&runs[0], failed == nil, conclude); err != nil {
			return nil, nil, err
		}
	} else if err := w.store.Backend.Commit(); err != nil { // only where systems run one at a time
		r := &runs[0]
		r.tx.Rollback()
		w.store.Backend.Rollback()
		r.err = (&Failure{System: r.sys.Name, Err: err})
		if p != free || len(w.writers) > 0 {
			failed = r
		}
	}
	for i := range runs {
		r := &runs[i]
		if r == failed {
			for _, dropped := range runs[i:] {
				dropped.tx.Close()
			}
			break
		}
		if len(runs) > 1 {
			r.tx.Meta = w.store.Meta
		}
		switch {
		case r.err != nil && r.sys.Script != nil:
			slog.Warn("ecsctl: a script system failed, and is now disabled", "error", r.err)
		case r.err != nil:
			tolerated = errors.Join(tolerated, r.err)
		}
		conclude(r, &r.tx.Meta)
		last = r.tx.Commit()
		w.runsOf(r.sys.Name).note(r, last)
		w.record(ctx, last)
	}
	if failed == nil {
		return last, tolerated, nil
	}
	if err := context.Cause(ctx); err != nil {
		return nil, tolerated, err
	}
	w.runsOf(failed.sys.Name).failure = failed.err
	w.fail(failed.sys, failed.err)
	if p != free {
		err = failed.err
	}
	return nil, tolerated, err
}

func (w *World) runAll(ctx context.Context, cause journal.Cause, p pace, runs []run) {
	var others sync.WaitGroup
	for i := range runs {
		r, mode := &runs[i], w.mode()
		if r.sys.Script != nil {
			mode = max(mode, journal.RecordOld)
		}
		r.tx = w.store.Begin(ctx, journal.Author{Cause: cause, Name: r.sys.Name}, mode)
		r.tx.RunAs(r.sys)
		r.tx.Stepped = p != free
		r.tx.DT = r.dt
		if i > 0 {
			others.Go(func() { w.runOne(r) })
		}
	}
	w.runOne(&runs[0])
	others.Wait()
}

func (w *World) runOne(r *run) {
	start := time.Now()
	r.err = w.callBody(r)
	r.took = time.Since(start)
	if err := r.tx.Seal(); r.err == nil {
		r.err = err
	}
	if r.err != nil {
		r.err = &Failure{System: r.sys.Name, Err: r.err}
	}
}

func (w *World) callBody(r *run) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err = journal.Misuse(cause); err == nil {
				err = fmt.Errorf("panic: %v%s", cause, PanicPlace())
			}
		}
	}()
	if r.sys.Run != nil {
		return w.CallGame(func() error { return r.sys.Run(r.tx) })
	}
	return w.debugger.RunScript(r.tx, r.sys)
}

// runs is what a world remembers of one system's runs.
type runs struct {
	count   int64
	recent  [64]time.Duration
	touched int
	failure error

	// The time and frames since its last run, during a pause.
	idleTime  float64
	idleTicks int64
}

func (w *World) runsOf(name string) *runs {
	if w.runs[name] == nil {
		w.runs[name] = &runs{}
	}
	return w.runs[name]
}

func (s *runs) note(r *run, e *journal.Entry) {
	s.recent[s.count%int64(len(s.recent))] = r.took
	s.count++
	s.touched, s.failure = 0, r.err
	if e != nil {
		s.touched = e.Touched()
	}
}

func (s *runs) stats() Stats {
	stats := Stats{Runs: s.count, Touched: s.touched, Failure: s.failure}
	if recent := s.recent[:min(s.count, int64(len(s.recent)))]; len(recent) > 0 {
		for _, took := range recent {
			stats.Mean += took
		}
		stats.Mean /= time.Duration(len(recent))
		stats.Worst = slices.Max(recent)
	}
	return stats
}
