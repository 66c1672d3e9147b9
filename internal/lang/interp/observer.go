package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// observer is what breakpoints and watches share: expressions that are evaluated as
// the world runs, with the variables that there were when they were set.
type observer struct {
	number int
	text   string
	owner  *Session // nil once handed to the world
	// err is why it could not be evaluated last time.
	err      error
	overruns int

	runner   *runner
	compiler *compiler
	compile  func(*compiler) error
}

func (r *runner) newObserver(text string, compile func(*compiler) error) observer {
	own := newRunner(r.ctx, r.interp)
	own.env.Scope = query.NewScope(nil)
	own.env.Spawned = r.env.Spawned
	for name, v := range r.env.Scope.Visible() {
		own.env.Scope.Let(name, v)
	}
	return observer{text: summarize(text), owner: r.session, runner: own, compile: compile}
}

// maxOverruns is how often a probe may use up the time of all before it is suspended.
const maxOverruns = 3

var (
	errOverrun   = errors.New("there was no time left for it")
	errSuspended = errors.New("it is suspended, as it held the game up too long; drop it and set a cheaper one")
)

// observerContext returns the context that probes share while the world waits for them.
func observerContext(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, limit, errOverrun)
}

// admitObserver refuses a probe beyond the limit, and warns of one that looks like a slip.
func admitObserver[P interface{ base() *observer }](r *runner, kind string, p *observer, others []P) error {
	held := 0
	for _, other := range others {
		if other := other.base(); other.owner == r.session || other.owner == nil {
			held++
			if other.text == p.text {
				r.warn("%s %d has the same text", kind, other.number)
			}
		}
	}
	if held >= maxObservers {
		return fmt.Errorf("a client may have %d of these; drop one first", maxObservers)
	}
	if p.compiler != nil {
		for _, e := range p.compiler.Dead(r.tx()) {
			r.warn("%s is dead", r.tx().Label(e))
		}
	}
	return nil
}

func (p *observer) base() *observer { return p }

// evaluate calls fn with the probe's programs ready to run in tx.
func (p *observer) evaluate(ctx context.Context, tx *journal.Tx, fn func(*compiler) error) error {
	switch {
	case p.overruns >= maxOverruns:
		p.err = errSuspended
	case ctx.Err() != nil:
		p.err = context.Cause(ctx)
	default:
		p.runner.ctx = ctx
		p.err = p.run(tx, fn)
		if errors.Is(context.Cause(ctx), errOverrun) {
			p.overruns++
		}
	}
	return p.err
}

func (p *observer) run(tx *journal.Tx, fn func(*compiler) error) (err error) {
	defer func() { // this may be the game's goroutine
		if r := recover(); r != nil {
			err = cmp.Or(journal.Misuse(r), fmt.Errorf("a bug in ecsctl stopped it: %v", r))
		}
	}()
	return p.runner.withTx(tx, func() error {
		if p.compiler == nil || !p.compiler.Fresh() {
			p.compiler = newCompiler(p.runner)
			if err := p.compile(p.compiler); err != nil {
				p.compiler = nil
				return err
			}
		}
		if err := p.compiler.Start(); err != nil {
			return err
		}
		return fn(p.compiler)
	})
}

// affectedBy reports whether e can have changed what the probe reads.
func (p *observer) affectedBy(e *journal.Entry) bool {
	if p.compiler == nil || p.err != nil || e.Before.Tick != e.After.Tick {
		return true
	}
	return slices.ContainsFunc(e.Records, func(r journal.Record) bool {
		patches, ok := r.(journal.Patches)
		return !ok || p.compiler.ReadsAny || slices.ContainsFunc(patches, func(patch journal.Patch) bool {
			l := patch.Old.Layout
			return l == backend.Alive || slices.ContainsFunc(p.compiler.Reads, func(t *journal.Table) bool { return t.Layout == l })
		})
	})
}

// release lets go of a probe if s owns it, and reports whether it should be dropped.
func (p *observer) release(s *Session, keep bool) (drop bool) {
	if p.owner != s {
		return false
	}
	p.owner = nil
	return !keep
}

func (p *observer) holder() core.Holder {
	if p.owner == nil {
		return core.Game
	}
	return p.owner.holder
}

// state is for listings.
func (p *observer) state() string {
	if p.err != nil {
		return errorMessage(p.err)
	}
	return "ok"
}

// observedPath compiles the path of a why or a break on: within every entity, or at one place.
func (c *compiler) observedPath(e *syntax.Expr) (*query.Path, error) {
	path, err := c.Path(e, query.WithSelf)
	if err == nil && path.ReadsSelf() && !path.Own {
		err = e.Errorf("want a field such as health.hp, or a path that starts at one entity, such as @1.health.hp")
	}
	return path, err
}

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

func parseDropObserver(p *parser, kind string) planner {
	all := p.Accept("all")
	var number int64
	var at syntax.Span
	if !all {
		number, at = p.Integer("the number of the " + kind + ", or all")
	}
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			if kind == "break" && r.readOnly() {
				return errReadOnly
			}
			dropped := 0
			doomed := func(p *observer) bool {
				hit := (all || int64(p.number) == number) && (!r.readOnly() || p.owner == r.session)
				if hit {
					dropped++
					r.note("dropped %s %d", kind, p.number)
				}
				return hit
			}
			if kind == "break" {
				r.interp.breaks = slices.DeleteFunc(slices.Clone(r.interp.breaks), func(b *breakpoint) bool { return doomed(&b.observer) })
			} else {
				r.interp.watches = slices.DeleteFunc(slices.Clone(r.interp.watches), func(w *watch) bool { return doomed(&w.observer) })
			}
			if dropped == 0 && !all {
				return at.Errorf("there is no %s %d", kind, number)
			}
			return nil
		}, nil
	}
}
