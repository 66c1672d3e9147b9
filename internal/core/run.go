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

// run holds the transaction, duration and error of one call of a system.
type run struct {
	sys  *journal.System
	dt   float64
	tx   *journal.Tx
	took time.Duration
	err  error
}

// runBatch runs the given systems in parallel, and commits their runs in order. History records
// cause as the reason for the runs. If advanceClock is not nil, it is called for each committed
// run.
//
// A failure pauses the world if a command started the batch, or if a client that may write is
// attached and so can resume it. The failed run and those after it are then rolled back, as though
// they had not begun. Otherwise the other runs are committed, and the failure is returned in
// progress.tolerated.
func (w *World) runBatch(
	ctx context.Context,
	cause journal.Cause,
	initiator trigger,
	runs []run,
	advanceClock func(*journal.Meta, *journal.System),
) (progress, error) {
	if err := w.beginBackend(ctx, journal.Unrecorded); err != nil {
		return progress{}, err
	}
	// Recycle reuses the memory of entries that have left history. It is skipped during a pause,
	// which is when ByAlways runs happen, and while a breakpoint or failure has stopped the world
	// (w.stop), because old entries may then still be in use.
	if cause != journal.ByAlways && w.stop == nil {
		w.history.Recycle()
	}
	w.runAll(ctx, cause, initiator, runs)

	pauseOnFailure := initiator != byGameLoop || len(w.writers) > 0
	kept := rollBackFailures(runs, pauseOnFailure || ctx.Err() != nil)
	updateMetaAfterRun := func(r *run, m *journal.Meta) {
		if r.err != nil && r.sys.Script != nil {
			m.Enable(r.sys.Name, false) // A failed script is disabled, so that it cannot keep failing.
		}
		if advanceClock != nil {
			advanceClock(m, r.sys)
		}
	}

	// The code below handles only runs[0]. That is enough, because a backend whose commit can fail
	// runs one system at a time.
	if w.store.Durable != nil {
		if err := w.commitDatabase(&runs[0], kept == len(runs), updateMetaAfterRun); err != nil {
			return progress{}, err
		}
	} else if err := w.commitBackend(runs[0].sys); err != nil {
		runs[0].tx.Rollback()
		w.store.Backend.Rollback()
		runs[0].err = &Failure{System: runs[0].sys.Name, Err: err}
		if pauseOnFailure {
			kept = 0
		}
	}

	done := w.commitRuns(ctx, runs, kept, updateMetaAfterRun)
	if kept == len(runs) {
		return done, nil
	}
	return progress{tolerated: done.tolerated}, w.reportFailure(ctx, &runs[kept], initiator)
}

// rollBackFailures rolls back the runs that failed. With stopAtFirst, it also rolls back every run
// after the first failure.
//
// It returns how many runs the caller should commit: those before the first failure with
// stopAtFirst, and otherwise all of them. Committing a rolled-back run still ends its turn.
func rollBackFailures(runs []run, stopAtFirst bool) (kept int) {
	kept = len(runs)
	for i := range runs {
		r := &runs[i]
		if r.err != nil && stopAtFirst && !isSuspension(r.err) {
			kept = min(kept, i)
		}
		if r.err != nil || i >= kept {
			r.tx.Rollback()
		}
	}
	return kept
}

// commitRuns commits and records the first kept runs, in order, and drops the rest.
func (w *World) commitRuns(
	ctx context.Context,
	runs []run,
	kept int,
	updateMetaAfterRun func(*run, *journal.Meta),
) (done progress) {
	for i := range runs[:kept] {
		r := &runs[i]
		if len(runs) > 1 {
			r.tx.Meta = w.store.Meta // Each parallel run builds on the clock that the last one left.
		}
		switch {
		case isSuspension(r.err): // The debugger has announced it.
		case r.err != nil && r.sys.Script != nil:
			slog.Warn("ecsctl: a script system failed, and is now disabled", "error", r.err)
		case r.err != nil:
			done.tolerated = errors.Join(done.tolerated, r.err)
		}
		updateMetaAfterRun(r, &r.tx.Meta)
		done.entry = r.tx.Commit()
		w.statsOf(r.sys.Name).addRun(r.took, r.err, done.entry)
		w.record(ctx, done.entry)
	}
	for _, dropped := range runs[kept:] {
		dropped.tx.Close()
	}
	return done
}

// reportFailure pauses the world just before the system that failed. It returns the failure if a
// tick or step command started the run, and nil if the game loop did. If ctx has ended, it only
// returns the reason for that.
func (w *World) reportFailure(ctx context.Context, failed *run, initiator trigger) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	w.statsOf(failed.sys.Name).failure = failed.err
	w.stopOnFailure(failed.sys, failed.err)
	if initiator == byGameLoop {
		return nil
	}
	return failed.err
}

// runAll runs each system in its own transaction, and waits for them all. The first system runs on
// the calling goroutine, and each of the others on a new one.
func (w *World) runAll(ctx context.Context, cause journal.Cause, initiator trigger, runs []run) {
	var others sync.WaitGroup
	for i := range runs {
		r := &runs[i]
		mode := w.recordingMode()
		if r.sys.Script != nil {
			mode = w.rollbackMode()
		}
		r.tx = w.store.Begin(ctx, journal.Author{Cause: cause, Name: r.sys.Name}, mode)
		r.tx.RunAs(r.sys)
		r.tx.Stepped = initiator != byGameLoop
		r.tx.DT = r.dt
		if i > 0 {
			others.Go(func() { w.runOne(r) })
		}
	}
	w.runOne(&runs[0])
	others.Wait()
}

// runOne calls one system, seals its transaction, and stores the duration and error in r.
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
		if panicValue := recover(); panicValue != nil {
			if err = journal.Misuse(panicValue); err == nil {
				err = fmt.Errorf("panic: %v%s", panicValue, PanicLocation())
			}
		}
	}()
	if r.sys.Run != nil {
		return w.CallGame(func() error { return r.sys.Run(r.tx) })
	}
	return w.debugger.RunScript(r.tx, r.sys)
}
