package core

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Failure is the error of a system run.
type Failure struct {
	System string
	Err    error
}

func (f *Failure) Error() string { return "system " + names.Quote(f.System) + ": " + f.Err.Error() }

// Unwrap returns the system's own error.
func (f *Failure) Unwrap() error { return f.Err }

// run is one run of a system whose body the world calls.
type run struct {
	sys  *journal.System
	dt   float64
	tx   *journal.Tx
	took time.Duration
	err  error
}

// execute runs some systems at once and commits them in order. If movePast is not nil,
// it moves the clock past each.
//
// If a client is there to resume, a failure stops the world: that run and those after it
// are rolled back, as though they had not begun. Otherwise the failure is tolerated.
func (w *World) execute(
	ctx context.Context,
	cause journal.Cause,
	by trigger,
	runs []run,
	movePast func(*journal.Meta, *journal.System),
) (progress, error) {
	if err := w.beginBackend(ctx, journal.Unrecorded); err != nil {
		return progress{}, err
	}
	if cause != journal.ByAlways && w.stop == nil { // A stop may still refer to old entries.
		w.history.Recycle()
	}
	w.runAll(ctx, cause, by, runs)

	failureStops := by != byGameLoop || len(w.writers) > 0
	kept := rollBackFailures(runs, failureStops || ctx.Err() != nil)
	conclude := func(r *run, m *journal.Meta) {
		if r.err != nil && r.sys.Script != nil {
			m.Enable(r.sys.Name, false) // A client's script must not bring the game down.
		}
		if movePast != nil {
			movePast(m, r.sys)
		}
	}

	// A backend whose commit can fail runs its systems one at a time, so there is only runs[0].
	if w.store.Durable != nil {
		if err := w.commitDatabase(&runs[0], kept == len(runs), conclude); err != nil {
			return progress{}, err
		}
	} else if err := w.store.Backend.Commit(); err != nil {
		runs[0].tx.Rollback()
		w.store.Backend.Rollback()
		runs[0].err = &Failure{System: runs[0].sys.Name, Err: err}
		if failureStops {
			kept = 0
		}
	}

	done := w.commitRuns(ctx, runs, kept, conclude)
	if kept == len(runs) {
		return done, nil
	}
	return progress{tolerated: done.tolerated}, w.reportFailure(ctx, &runs[kept], by)
}

// rollBackFailures rolls back the runs that failed, and returns how many runs take their
// turn. With stopAtFirst, those are the ones before the first failure, and the rest are rolled back.
func rollBackFailures(runs []run, stopAtFirst bool) (kept int) {
	kept = len(runs)
	for i := range runs {
		r := &runs[i]
		if r.err != nil && stopAtFirst {
			kept = min(kept, i)
		}
		if r.err != nil || i >= kept {
			r.tx.Rollback()
		}
	}
	return kept
}

// commitRuns commits and records the first kept runs, in order, and drops the rest.
func (w *World) commitRuns(ctx context.Context, runs []run, kept int, conclude func(*run, *journal.Meta)) (done progress) {
	for i := range runs[:kept] {
		r := &runs[i]
		if len(runs) > 1 {
			r.tx.Meta = w.store.Meta // Each parallel run builds on the clock that the last one left.
		}
		switch {
		case r.err != nil && r.sys.Script != nil:
			slog.Warn("ecsctl: a script system failed, and is now disabled", "error", r.err)
		case r.err != nil:
			done.tolerated = errors.Join(done.tolerated, r.err)
		}
		conclude(r, &r.tx.Meta)
		done.entry = r.tx.Commit()
		w.statsOf(r.sys.Name).addRun(r.took, r.err, done.entry)
		w.record(ctx, done.entry)
	}
	for _, dropped := range runs[kept:] {
		dropped.tx.Close()
	}
	return done
}

// reportFailure stops the world in front of a failed run. It returns the error for the
// command that moved time, if one did.
func (w *World) reportFailure(ctx context.Context, failed *run, by trigger) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	w.statsOf(failed.sys.Name).failure = failed.err
	w.stopOnFailure(failed.sys, failed.err)
	if by == byGameLoop {
		return nil
	}
	return failed.err
}

// runAll runs each system in a transaction of its own, the first on this goroutine.
func (w *World) runAll(ctx context.Context, cause journal.Cause, by trigger, runs []run) {
	var others sync.WaitGroup
	for i := range runs {
		r := &runs[i]
		mode := w.recordingMode()
		if r.sys.Script != nil {
			mode = w.rollbackMode()
		}
		r.tx = w.store.Begin(ctx, journal.Author{Cause: cause, Name: r.sys.Name}, mode)
		r.tx.RunAs(r.sys)
		r.tx.Stepped = by != byGameLoop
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

	sealErr := r.tx.Seal()
	if r.err == nil {
		r.err = sealErr
	}
	if r.err != nil {
		r.err = &Failure{System: r.sys.Name, Err: r.err}
	}
}

// callBody calls the system's Go function or script, and turns a panic into an error.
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
