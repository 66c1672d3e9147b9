package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has the at command, which runs other commands on the world as it was.

var errPastEdit = errors.New("the past cannot be changed; to return to it, write rewind to TICK")

// presentOnlyCommands lists the commands that change nothing, and yet make no sense inside at.
var presentOnlyCommands = []string{"why", "changes", "trace", "timeline", "watch", "watches", "wait", "once", "drop"}

// parseAt reads "at TICK [step N] COMMAND" and "at TICK [step N] { commands }".
func parseAt(p *parser) checker {
	p.requireNoTransaction("at")
	spec := p.moment()
	body := p.pastBody()
	return func(c *compiler) (executor, error) {
		evalMoment, err := c.compileMoment(spec)
		return func(r *runner) error {
			moment, err := evalMoment()
			if err != nil {
				return err
			}
			if _, err := r.world.History().IndexAt(moment, r.world.Clock()); err != nil {
				return spec.tick.Wrap(r.suggestSeek(moment.Tick, err))
			}
			return r.afterTx(func() error { return r.runAt(moment, body) })
		}, err
	}
}

// momentSpec is a parsed "TICK [step N]". steps may be nil.
type momentSpec struct {
	tick, steps *syntax.Expr
}

func (p *parser) moment() momentSpec {
	spec := momentSpec{tick: p.ExprBeforeName()}
	if p.Peek().Is("step") && !p.atCommandEnd(p.After(p.Peek())) {
		p.Next()
		spec.steps = p.Operand()
	}
	return spec
}

// compileMoment returns a function that evaluates spec.
func (c *compiler) compileMoment(spec momentSpec) (func() (journal.Moment, error), error) {
	tick, err := c.optionalValue(spec.tick)
	if err != nil {
		return nil, err
	}
	steps, err := c.optionalValue(spec.steps)
	return func() (moment journal.Moment, err error) {
		r := c.runner
		if moment.Tick, err = r.evalTick(tick); err != nil {
			return moment, err
		}
		moment.Steps, err = query.Count(steps, 0)
		return moment, err
	}, err
}

// atCommandEnd reports whether t ends a command.
func (*parser) atCommandEnd(t syntax.Token) bool {
	return t.Kind == syntax.EOF || t.Kind == syntax.Newline || t.Is(";") || t.Is("}")
}

// requireNoTransaction fails inside a block that runs as one transaction, whose changes are not yet
// in history.
func (p *parser) requireNoTransaction(name string) {
	if p.inside != "" {
		p.Fail(p.word, "%s cannot be used inside %s", name, p.inside)
	}
}

// pastBody reads the command or the block that follows at.
func (p *parser) pastBody() (body []*statement) {
	p.pastBlocks++
	defer func() { p.pastBlocks-- }()
	if p.Peek().Is("{") {
		return p.block()
	}
	if p.AtEnd() {
		p.Want("a command, or a block of them")
	}
	p.blocks++
	defer func() { p.blocks-- }()
	p.Nested(func() { body = []*statement{p.statement()} })
	return body
}

// requireFitForPast fails if a command that starts with word is inside at, and may not be.
func (p *parser) requireFitForPast(cmd *command, word syntax.Span) {
	switch {
	case p.pastBlocks == 0:
	case cmd.effect == effectEdit || cmd.effect == effectControl:
		p.Fail(word, "%s cannot be used inside at: %w", cmd.name, errPastEdit)
	case slices.Contains(presentOnlyCommands, cmd.name):
		p.Fail(word, "%s cannot be used inside at, which only looks at the world as it was", cmd.name)
	}
}

// evalTick evaluates a TICK. A negative one counts back from now.
func (r *runner) evalTick(p *query.Program) (int64, error) {
	v, err := p.Eval()
	if err != nil {
		return 0, p.Wrap(err)
	}
	tick, err := query.Integer(v)
	if err != nil || tick >= 0 {
		return tick, p.Wrap(err)
	}
	now := r.world.Clock()
	if now.Tick+tick < 0 {
		earliest := r.world.History().EarliestTick(now)
		return 0, p.Wrap(fmt.Errorf("that is before tick 0; history holds ticks %d to %d", min(earliest, now.Tick), now.Tick))
	}
	return now.Tick + tick, nil
}

// runAt runs statements on the world as it was at a moment. Each takes the lock by itself, so the
// game runs on between them.
func (r *runner) runAt(moment journal.Moment, body []*statement) error {
	outer := r.moment
	defer func() { r.moment = outer }()
	r.moment = &moment
	return r.runAll(body)
}

// viewWorld calls fn with a read-only transaction on the present or, inside at, on the past. The
// caller holds the lock.
func (r *runner) viewWorld(fn func(*journal.Tx) error) error {
	return r.world.View(r.ctx, func(present *journal.Tx) error {
		if r.moment == nil {
			return fn(present)
		}
		present.Meter = budget.From(r.ctx)
		return r.world.WithPast(present, func(past *journal.Past) error {
			i, err := r.world.History().IndexAt(*r.moment, present.Meta.Clock)
			if err != nil {
				return err
			}
			if i == len(r.world.History().Entries()) && r.moment.Tick == present.Meta.Tick {
				return fn(present)
			}
			tx := past.Begin(r.ctx, i)
			defer tx.Close()
			return fn(tx)
		})
	})
}

// lendDefinitions lets a transaction on the past use the functions and procedures of the present, so
// that a question can be asked in today's terms.
func (r *runner) lendDefinitions(tx *journal.Tx) {
	lent := &r.interp.lentDefinitions
	then := tx.Meta.Definitions
	now := r.world.Definitions()
	if then == now {
		return
	}
	if lent.then != then || lent.now != now {
		*lent = lentDefinitions{then: then, now: now, merged: then}
		for _, d := range now.All() {
			if d.Kind != journal.Prefab {
				lent.merged = lent.merged.With(d)
			}
		}
	}
	tx.Meta.Definitions = lent.merged
}

// lentDefinitions caches the last result of lendDefinitions. A compiled expression stays valid only
// while the set of definitions is the same pointer.
type lentDefinitions struct {
	then, now, merged *journal.Definitions
}

// beginPast starts a transaction just before the entry with index i, for evaluating expressions.
func (r *runner) beginPast(past *journal.Past, i int) *journal.Tx {
	tx := past.Begin(r.ctx, i)
	r.lendDefinitions(tx)
	return tx
}
