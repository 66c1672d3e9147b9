package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// observer is the part that breakpoints and watches share: expressions that are evaluated as the
// world runs, with the variables that existed when they were set. The record command uses an
// observer with no expressions, whose text is the name of a component.
type observer struct {
	number int
	text   string
	// owner is the session that set the observer, or nil once it has been handed over to the world.
	owner *Session
	// err is why the last evaluation failed, or nil.
	err error
	// suspended is set once the observer has held the game up for too long. err then says so.
	suspended bool

	// capturedBytes is the size of the variables that the observer keeps alive.
	capturedBytes int

	runner *runner
	// compile compiles the expressions. It is called again whenever the schema has changed.
	compile func(*compiler) error
	// compiler is the one that compile last succeeded with, or nil.
	compiler *compiler
}

var errOverrun = errors.New("there was no time left for it")

// newObserver returns an observer that belongs to r's session, with a copy of the variables that
// its text may refer to.
func (r *runner) newObserver(text string, compile func(*compiler) error) observer {
	own := newRunner(r.ctx, r.interp)
	own.env.Scope = query.NewScope(nil)
	own.env.Spawned = r.env.Spawned
	o := observer{text: summarize(text), owner: r.session, runner: own, compile: compile}
	for name, v := range r.env.Scope.Visible() {
		if mayMention(text, name) {
			own.env.Scope.Let(name, v)
			o.capturedBytes += value.Size(v.Value, r.byteLimit())
		}
	}
	return o
}

// mayMention reports whether text may refer to a variable. It errs on the side of yes.
func mayMention(text, variable string) bool {
	return strings.Contains(text, variable) || strings.Contains(text, "`")
}

// runObserver calls evaluate, which evaluates item after the entry e, and charges the time to the
// tick's allowance. After a user's edit, the time comes out of that command's budget.
func (in *interpreter) runObserver(ctx context.Context, item standingItem, e *journal.Entry, evaluate func(context.Context)) {
	limits := in.world.Limits()
	if limits.Time == 0 {
		evaluate(ctx)
		return
	}

	in.mu.Lock()
	defer in.mu.Unlock()
	start := time.Now()
	if e.Cause == journal.ByUser || e.Cause == journal.ByRewind {
		limits.Time = min(limits.Time, budget.From(ctx).TimeLeft())
	} else {
		limits.Time = in.standingTimeLeft(e.Before.Tick, e.Cause == journal.ByTick && !in.world.Paused())
		defer func() { in.standing.allowance.Charge(item, time.Since(start)) }()
	}
	ctx, stopTimer := budget.WithTimeout(ctx, limits.Time, errOverrun)
	defer stopTimer()
	ctx, stopMeter := budget.Start(ctx, budget.Limits{Memory: limits.Memory})
	defer stopMeter()
	evaluate(ctx)
}

// stopEvaluating suspends the observer. It no longer needs the game to record what it reads.
func (o *observer) stopEvaluating(reason error) {
	o.suspended = true
	o.err = reason
	o.compiler = nil
}

// observing is a breakpoint or a watch.
type observing interface{ base() *observer }

func (o *observer) base() *observer { return o }

// admitObserver fails if the client already has too many observers of a kind, or if they would keep
// too much memory alive. It warns of likely mistakes in the new one: a duplicate, or a mention
// of a dead entity.
func admitObserver[T observing](r *runner, kind string, o *observer, existing []T) error {
	held := 0
	capturedBytes := o.capturedBytes
	for _, item := range existing {
		other := item.base()
		if other.owner != r.session && other.owner != nil {
			continue
		}
		held++
		capturedBytes += other.capturedBytes
		if other.text == o.text {
			r.warn("%s %d has the same text", kind, other.number)
		}
	}
	if held >= maxObservers {
		return fmt.Errorf("a client may have %d of these; drop one first", maxObservers)
	}
	if limit := r.byteLimit(); limit > 0 && capturedBytes > limit {
		return fmt.Errorf("each %s keeps the variables that it uses, and the game allows them %s in all; drop one first",
			kind, budget.FormatBytes(limit))
	}
	if o.compiler != nil {
		for _, e := range o.compiler.DeadEntities(r.tx()) {
			r.warn("%s is dead", r.tx().Label(e))
		}
	}
	return nil
}

// evaluate calls fn with the observer's expressions ready to run in tx. It keeps any error in o.err.
func (o *observer) evaluate(ctx context.Context, tx *journal.Tx, fn func(*compiler) error) error {
	switch {
	case o.suspended:
	case ctx.Err() != nil:
		o.err = context.Cause(ctx)
	default:
		o.runner.ctx = ctx
		o.err = o.compileAndRun(tx, fn)
	}
	return o.err
}

func (o *observer) compileAndRun(tx *journal.Tx, fn func(*compiler) error) (err error) {
	// This may be the game's goroutine, so a panic must not escape.
	defer func() {
		if r := recover(); r != nil {
			err = cmp.Or(journal.Misuse(r), fmt.Errorf("a bug in ecsctl stopped it: %v", r))
		}
	}()
	defer func(outer *budget.Meter) { tx.Meter = outer }(tx.Meter)
	return o.runner.withTx(tx, func() error {
		if o.compiler == nil || !o.compiler.StillValid() {
			o.compiler = newCompiler(o.runner)
			if err := o.compile(o.compiler); err != nil {
				o.compiler = nil
				return err
			}
		}
		if err := o.compiler.Start(); err != nil {
			return err
		}
		return fn(o.compiler)
	})
}

// affectedBy reports whether e may have changed what the observer reads.
func (o *observer) affectedBy(e *journal.Entry) bool {
	if o.compiler == nil || o.err != nil || e.Before.Tick != e.After.Tick {
		return true
	}
	for _, record := range e.Records {
		patches, ok := record.(journal.Patches)
		if !ok || o.compiler.ReadsAny || slices.ContainsFunc(patches, o.readsPatch) {
			return true
		}
	}
	return false
}

// readsPatch reports whether patch spawns or despawns, or changes a table that the observer reads.
func (o *observer) readsPatch(patch journal.Patch) bool {
	layout := patch.Old.Layout
	if layout == backend.Alive {
		return true
	}
	return slices.ContainsFunc(o.compiler.Reads, func(t *journal.Table) bool { return t.Layout == layout })
}

// release gives up the observer if the closing session s owns it, and reports whether to drop it.
func (o *observer) release(s *Session, handOver bool) (drop bool) {
	if o.owner != s {
		return false
	}
	o.owner = nil
	return !handOver
}

// holder returns who holds the pause when the observer stops the world.
func (o *observer) holder() core.Holder {
	if o.owner == nil {
		return core.Game
	}
	return o.owner.holder
}

// state returns "ok", or why the last evaluation failed.
func (o *observer) state() string {
	if o.err != nil {
		return errorMessage(o.err)
	}
	return "ok"
}

// observedPath compiles the path of "why" or "break on". The path is either a field of every
// entity, such as health.hp, or one place, such as @1.health.hp.
func (c *compiler) observedPath(e *syntax.Expr) (*query.Path, error) {
	path, err := c.Path(e, query.WithSelf)
	if err == nil && path.ReadsSelf() && !path.Own {
		err = e.Errorf("want a field such as health.hp, or a path that starts at one entity, such as @1.health.hp")
	}
	return path, err
}

// resolveObserved returns the place in the world that an observed path now refers to.
func resolveObserved(path *query.Path) (query.Place, error) {
	place, err := path.Resolve()
	if err != nil {
		return place, path.Wrap(err)
	}
	if place, ok := place.InWorld(); ok {
		return place, nil
	}
	return place, path.Errorf("%s is a variable, and not a place in the world", path.Text())
}

// parseDropObserver reads the rest of "drop break" or "drop watch", which is a number or "all".
func parseDropObserver(p *parser, kind string) checker {
	all := p.Accept("all")
	var number int64
	var at syntax.Span
	if !all {
		number, at = p.Integer("the number of the " + kind + ", or all")
	}
	chosen := func(o *observer) bool { return all || int64(o.number) == number }

	return fixedChecker(func(r *runner) error {
		var dropped bool
		switch {
		case kind != "break":
			r.interp.watches, dropped = dropObservers(r, kind, r.interp.watches, chosen)
		case r.readOnly():
			return errReadOnly
		default:
			r.interp.breaks, dropped = dropObservers(r, kind, r.interp.breaks, chosen)
		}
		if !dropped && !all {
			return at.Errorf("there is no %s %d", kind, number)
		}
		return nil
	})
}

// dropObservers returns a copy of list without the chosen observers. A read-only client can drop
// only its own.
func dropObservers[T observing](r *runner, kind string, list []T, chosen func(*observer) bool) (kept []T, dropped bool) {
	for _, item := range list {
		o := item.base()
		if chosen(o) && (!r.readOnly() || o.owner == r.session) {
			r.note("dropped %s %d", kind, o.number)
		} else {
			kept = append(kept, item)
		}
	}
	return kept, len(kept) < len(list)
}
