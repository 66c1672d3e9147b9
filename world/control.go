package world

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/control"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

func init() {
	control.Of = func(w any) control.World { return controls{w.(*World)} }
}

// controls implements [control.World], keeping its methods off [World].
type controls struct{ w *World }

func (c controls) Lock(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if g := c.w.game; g != nil {
		err := g.visit(ctx)
		if err != nil {
			g.leave()
		}
		return err
	}
	return c.TryHold(ctx)
}

func (c controls) TryHold(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return c.w.tryAcquire(ctx)
}

func (c controls) Unlock() {
	if c.w.game != nil {
		c.w.game.leave()
	} else {
		c.w.release()
	}
}

func (c controls) Hold()                           { c.w.acquire() }
func (c controls) History() *journal.History       { return &c.w.history }
func (c controls) Stats(name string) control.Stats { return c.w.runsOf(name).stats() }
func (c controls) Pause(holder control.Holder)     { c.w.pause(holder) }
func (c controls) Resume()                         { c.w.resume() }
func (c controls) Debugger() control.Debugger      { return c.w.debugger }
func (c controls) SetDebugger(d control.Debugger)  { c.w.debugger = d }
func (c controls) Origin() control.Origin          { return c.w.origin }
func (c controls) SetOrigin(o control.Origin)      { c.w.origin = o }

func (c controls) Settle(ctx context.Context) error {
	if g := c.w.sampled(); g != nil {
		return g.tellClock(ctx)
	}
	return nil
}

func (c controls) View(ctx context.Context, fn func(*journal.Tx) error) error {
	return c.w.view(ctx, fn)
}

func (c controls) Edit(ctx context.Context, author journal.Author, fn func(*journal.Tx) error) (*journal.Entry, error) {
	return c.w.edit(ctx, author, journal.RecordBoth, fn)
}

func (c controls) Fill(ctx context.Context, fn func(*journal.Tx) error) error {
	_, err := c.w.edit(ctx, journal.Author{Cause: journal.ByGame}, max(c.w.mode(), journal.RecordOld), fn)
	if err == nil {
		c.w.history.Clear()
	}
	return err
}

func (c controls) State() control.State {
	w, m := c.w, &c.w.store.Meta
	state := control.State{
		Backend: w.store.Backend.Traits().Name, Foreign: w.game != nil, Durable: w.store.Durable != nil, Paused: w.Paused(), Version: w.version,
		Stop: w.stop, Stops: w.stops, Paced: w.paced, HistoryLimit: w.historyLimit, Database: w.store.Backend.Traits().Database,
	}
	state.Sampled, state.Refuses = w.sampled() != nil, w.store.Backend.Traits().Refuses
	if next := w.nextDue(m, m.Done, w.tickLength()); next != nil {
		state.Next = next.Name
	}
	return state
}

func (c controls) Save(ctx context.Context, out io.Writer) error {
	return c.w.view(ctx, func(tx *journal.Tx) error {
		return c.w.lend(func() error { return worldfile.Write(cancellable{ctx, out}, tx) })
	})
}

// cancellable writes until its context ends.
type cancellable struct {
	ctx context.Context
	out io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := context.Cause(c.ctx); err != nil {
		return 0, err
	}
	return c.out.Write(p)
}

func (c controls) Attach(holder control.Holder, mayWrite bool) {
	c.w.clients++
	if mayWrite {
		c.w.writers[holder] = true
	}
}

func (c controls) Detach(holder control.Holder, handOver bool) {
	w := c.w
	if handOver && w.holders[holder] {
		w.pause(control.Game)
	}
	delete(w.holders, holder)
	w.clients--
	if w.clients == 0 {
		w.lastClient = time.Now()
	}
	delete(w.writers, holder)
	if len(w.writers) == 0 {
		delete(w.holders, control.Clients)
	}
	if w.paused.Load() && len(w.holders) == 0 {
		w.resume()
	}
}

func (c controls) Step(ctx context.Context, system string) (*journal.Entry, error) {
	if g := c.w.sampled(); g != nil {
		return g.stepSampled(ctx, system)
	}
	return c.w.step(ctx, system)
}

func (c controls) FinishTick(ctx context.Context) error {
	if c.w.game != nil {
		_, err := c.w.game.await(ctx, ticking, "")
		return err
	}
	return c.w.finishTick(ctx, ticking)
}

func (c controls) TakeBack(ctx context.Context, i int) (*journal.Entry, error) {
	return c.w.takeBack(ctx, i)
}

func (c controls) Drive(ctx context.Context, idle bool, report func(error)) {
	c.w.drive(ctx, idle, report)
}

func (c controls) Follow(fn func(*journal.Entry) bool) (stop func()) {
	f := &follower{fn}
	if g := c.w.game; g != nil {
		all, _ := g.followed(true)
		_ = g.catchUp(context.Background(), all) // the next system tries again
	}
	c.w.followers = append(c.w.followers, f)
	return func() {
		c.w.followers = slices.DeleteFunc(c.w.followers, func(other *follower) bool { return other == f })
	}
}
