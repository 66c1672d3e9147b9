package core

import (
	"context"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

func (w *World) Lock(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if g := w.game; g != nil {
		err := g.visit(ctx)
		if err != nil {
			g.leave()
		}
		return err
	}
	return w.TryLockState(ctx)
}

func (w *World) TryLockState(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return w.tryAcquire(ctx)
}

func (w *World) Unlock() {
	if w.game != nil {
		w.game.leave()
	} else {
		w.release()
	}
}

func (w *World) LockState()                { w.acquire() }
func (w *World) History() *journal.History { return &w.history }
func (w *World) Stats(name string) Stats   { return w.runsOf(name).stats() }
func (w *World) Pause(holder Holder)       { w.pause(holder) }
func (w *World) Resume()                   { w.resume() }
func (w *World) Debugger() Debugger        { return w.debugger }
func (w *World) SetDebugger(d Debugger)    { w.debugger = d }
func (w *World) Origin() Origin            { return w.origin }
func (w *World) SetOrigin(o Origin)        { w.origin = o }

func (w *World) SyncPause(ctx context.Context) error {
	if g := w.sampled(); g != nil {
		return g.tellClock(ctx)
	}
	return nil
}

func (w *World) View(ctx context.Context, fn func(*journal.Tx) error) error {
	return w.view(ctx, fn)
}

func (w *World) Edit(ctx context.Context, author journal.Author, fn func(*journal.Tx) error) (*journal.Entry, error) {
	return w.edit(ctx, author, journal.RecordBoth, fn)
}

func (w *World) Load(ctx context.Context, fn func(*journal.Tx) error) error {
	_, err := w.edit(ctx, journal.Author{Cause: journal.ByGame}, max(w.mode(), journal.RecordOld), fn)
	if err == nil {
		w.history.Clear()
	}
	return err
}

func (w *World) State() State {
	m := &w.store.Meta
	state := State{
		Backend: w.store.Backend.Traits().Name, External: w.game != nil, Durable: w.store.Durable != nil, Paused: w.Paused(), Version: w.version,
		Stop: w.stop, Stops: w.stops, Paced: w.paced, HistoryLimit: w.historyLimit, Database: w.store.Backend.Traits().Database,
	}
	state.Sampled, state.Refuses = w.sampled() != nil, w.store.Backend.Traits().Refuses
	if next := w.nextDue(m, m.Done, w.tickLength()); next != nil {
		state.Next = next.Name
	}
	return state
}

func (w *World) Attach(holder Holder, mayWrite bool) {
	w.clients++
	if mayWrite {
		w.writers[holder] = true
	}
}

func (w *World) Detach(holder Holder, handOver bool) {
	if handOver && w.holders[holder] {
		w.pause(Game)
	}
	delete(w.holders, holder)
	w.clients--
	if w.clients == 0 {
		w.lastClient = time.Now()
	}
	delete(w.writers, holder)
	if len(w.writers) == 0 {
		delete(w.holders, Clients)
	}
	if w.paused.Load() && len(w.holders) == 0 {
		w.resume()
	}
}

func (w *World) Step(ctx context.Context, system string) (*journal.Entry, error) {
	if g := w.sampled(); g != nil {
		return g.stepSampled(ctx, system)
	}
	return w.step(ctx, system)
}

func (w *World) FinishTick(ctx context.Context) error {
	if w.game != nil {
		_, err := w.game.await(ctx, ticking, "")
		return err
	}
	return w.finishTick(ctx, ticking)
}

func (w *World) Revert(ctx context.Context, i int) (*journal.Entry, error) {
	return w.takeBack(ctx, i)
}

func (w *World) Drive(ctx context.Context, idle bool, report func(error)) {
	w.drive(ctx, idle, report)
}

func (w *World) Subscribe(fn func(*journal.Entry) bool) (stop func()) {
	f := &follower{fn}
	if g := w.game; g != nil {
		all, _ := g.followed(true)
		_ = g.catchUp(context.Background(), all) // the next system tries again
	}
	w.followers = append(w.followers, f)
	return func() {
		w.followers = slices.DeleteFunc(w.followers, func(other *follower) bool { return other == f })
	}
}

// Do calls fn with the lock held.
func (w *World) Do(ctx context.Context, fn func() error) error {
	if err := w.Lock(ctx); err != nil {
		return err
	}
	defer w.Unlock()
	return fn()
}
