package core

import "context"

// FrameRunner is a [SyncPoint] that can run a whole visit inside one frame of the game.
type FrameRunner interface {
	// RunInFrame calls fn where the game allows access to its data. fn still calls Enter and Leave.
	RunInFrame(ctx context.Context, fn func() error) error
}

type visitKey struct{}

// Visit takes the lock once for a series of background reads, which therefore all see one tick.
// Given the context that fn receives, [World.Do] does not take the lock again.
//
// A visit is never spread over frames and never throttled, so its caller must keep it short and
// pace it. On a host, fn runs on the game's goroutine.
func (w *World) Visit(ctx context.Context, fn func(context.Context) error) error {
	ctx = context.WithValue(Background(ctx), visitKey{}, w)
	visit := func() (err error) {
		defer recoverAsError(&err)
		if err := w.Lock(ctx); err != nil {
			return err
		}
		defer w.Unlock()
		return fn(ctx)
	}
	if runner := w.frameRunner(); runner != nil {
		return runner.RunInFrame(ctx, visit)
	}
	return visit()
}

// InVisit reports whether ctx belongs to a [World.Visit].
func InVisit(ctx context.Context) bool { return ctx.Value(visitKey{}) != nil }

// SpreadsReads reports whether a background read outside a visit lets the game run as it goes.
// It needs no lock.
func (w *World) SpreadsReads() bool { return w.frameRunner() != nil }

func (w *World) frameRunner() FrameRunner {
	game, ok := w.control.(*externalGame)
	if !ok {
		return nil
	}
	runner, _ := game.syncPoint.(FrameRunner)
	return runner
}
