package interp

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has the at command, which runs other commands on the world as it was.

var errPastEdit = errors.New("the past cannot be changed; to return to it, write rewind to TICK")

// parseAt reads "at TICK [step N] COMMAND" and "at TICK [step N] { commands }".
func parseAt(p *parser) checker {
	p.requireNoTransaction("at")
	spec := p.moment()
	body := p.pastBody()
	return func(c *compiler) (executor, error) {
		evalMoment, err := c.compileMoment(spec)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			moment, err := evalMoment()
			if err != nil {
				return err
			}
			if err := r.findMoment(moment, func(historyPoint) error { return nil }); err != nil {
				return spec.tick.Wrap(err)
			}
			return r.afterTx(func() error { return r.runAt(moment, body) })
		}, nil
	}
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
	case cmd.presentOnly:
		p.Fail(word, "%s cannot be used inside at, which only looks at the world as it was", cmd.name)
	}
}

// runAt runs statements on the world as it was at a moment. Each takes the lock by itself, so the
// game runs on between them.
func (r *runner) runAt(moment journal.Moment, body []*statement) error {
	outer := r.moment
	defer func() { r.moment = outer }()
	r.moment = &moment
	return r.runAll(body)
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
