package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the commands break and breaks. Breakpoints are checked in breakpoint_check.go.

// breakpoint is one of three kinds. "break before" has a system, "break on" has a path and perhaps
// a condition, and "break when" has only a condition.
type breakpoint struct {
	observer
	spec breakSpec
	hits int64

	system string
	path   *query.Path
	cond   *query.Program
	// matched lists, in order, the entities for which a "break when" held at its last check.
	// The nil entity stands for the whole world.
	matched []schema.Entity
}

// breakSpec is a parsed break command.
type breakSpec struct {
	text   string
	system *syntax.Name
	path   *syntax.Expr
	cond   *syntax.Expr
}

func parseBreak(p *parser) checker {
	start := p.Peek()
	var spec breakSpec
	switch {
	case p.Accept("when"):
		spec.cond = p.Expr()
	case p.Accept("on"):
		spec.path = p.Expr()
		spec.cond = p.optionalClause("where")
	case p.Accept("before"):
		spec.system = new(p.Name("a system"))
	default:
		p.Want("when, on or before")
	}
	spec.text = p.Since(start.Span).Text()
	return fixedChecker(func(r *runner) error { return r.addBreakpoint(spec) })
}

func (r *runner) addBreakpoint(spec breakSpec) error {
	b := &breakpoint{spec: spec}
	b.observer = r.newObserver(spec.text, func(c *compiler) error { return b.compileSpec(c, spec) })
	if spec.system != nil {
		sys, err := r.resolveSystem(*spec.system)
		if err != nil {
			return err
		}
		if sys.External && !r.can(capability.ExactHistory) && !r.can(capability.Tick) {
			return spec.system.Errorf("a sampled game is never seen in front of a system; %s", r.lacks(capability.Tick))
		}
		b.system = sys.Name
	}
	// A first check compiles the expressions, and finds out what is true already.
	if b.system == "" {
		b.check(r.ctx, r.tx(), &journal.Entry{})
	}
	if b.err != nil {
		return b.err
	}
	if err := admitObserver(r, "breakpoint", &b.observer, r.interp.breaks); err != nil {
		return err
	}

	r.interp.lastBreak++
	b.number = r.interp.lastBreak
	// Clip makes append copy the list, which a checkpoint may share.
	r.interp.breaks = append(slices.Clip(r.interp.breaks), b)

	if b.path != nil {
		b.warnOfOpaqueParts(r)
	}
	r.note("breakpoint %d: %s", b.number, b.text)
	r.noteSampled()
	if len(b.matched) > 0 {
		r.warn("it is true already, and stops only where it becomes true anew")
	}
	return nil
}

// warnOfOpaqueParts tells the user which parts of the path of a "break on" can never trigger it.
func (b *breakpoint) warnOfOpaqueParts(r *runner) {
	_ = b.evaluate(r.ctx, r.tx(), func(c *compiler) error {
		c.env.SetSelf(0)
		if place, err := resolveObserved(b.path); err == nil {
			if paths := r.opaquePathsAt(place); paths != nil {
				r.warn("%s, so a change there does not stop the game", describeOpaque(paths))
			}
		}
		return nil
	})
}

// compileSpec compiles the breakpoint's path and condition.
func (b *breakpoint) compileSpec(c *compiler, spec breakSpec) (err error) {
	if spec.path != nil {
		b.path, err = c.observedPath(spec.path)
		if err != nil {
			return err
		}
		// A path with no single table, such as a whole entity, can change with any component.
		c.ReadsAny = c.ReadsAny || b.path.Home == nil
		b.bindOldAndNew(c, nil, nil)
	}
	b.cond, err = c.where(spec.cond)
	return err
}

// bindOldAndNew sets the variables old and new, which the condition of a "break on" may use.
func (b *breakpoint) bindOldAndNew(c *compiler, before, after any) {
	epoch := c.tx().Epoch()
	c.env.Scope.Let("old", query.Var{Value: before, Type: b.path.Type, Epoch: epoch})
	c.env.Scope.Let("new", query.Var{Value: after, Type: b.path.Type, Epoch: epoch})
	c.env.InvalidateCache()
}

func listBreaks(r *runner) message.Rows {
	rows := message.Rows{Columns: []string{
		message.BreaksColumnNumber,
		message.BreaksColumnStops,
		message.BreaksColumnHits,
		message.BreaksColumnState,
	}}
	for _, b := range r.interp.breaks {
		state := b.state()
		if b.system != "" && r.tx().Meta.Index(b.system) < 0 {
			state = "there is no system " + names.Quote(b.system)
		}
		rows.Rows = append(rows.Rows, []any{int64(b.number), b.text, b.hits, state})
	}
	return rows
}
