package interp

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// This file has the commands that report on another command: explain and time.

func parseExplain(p *parser) checker {
	explained := p.innerStatement()
	return withoutArguments(func(r *runner) error { return r.explain(explained) })(p)
}

// explain compiles a command without running it, and emits the steps of each scan that it makes.
func (r *runner) explain(st *statement) error {
	rows := message.Rows{Columns: []string{"step", "by", "what"}}
	var spawnNotes []string
	analysis := &accessAnalysis{vars: map[string]bool{}}
	analysis.onCompiled = func(c *compiler) {
		for _, step := range c.Explain() {
			rows.Rows = append(rows.Rows, []any{step.Name, step.By, step.What})
		}
		if c.explainSpawn != nil {
			spawnNotes = append(spawnNotes, c.explainSpawn())
		}
	}
	if err := r.newAnalyzer(analysis).analyzeBlock([]*statement{st}, "", nil); err != nil {
		return err
	}

	rows.Total = len(rows.Rows)
	if rows.Total == 0 {
		r.note("it scans no entities")
	} else {
		r.emit(rows)
	}
	for _, text := range spawnNotes {
		r.note("%s", text)
	}
	return nil
}

func parseTime(p *parser) checker {
	timed := p.innerStatement()
	return func(c *compiler) (executor, error) {
		if err := c.analyzeStatements([]*statement{timed}); err != nil {
			return nil, err
		}
		return func(r *runner) error {
			// The timed command opens its own transaction, so it runs after this one has ended.
			return r.afterTx(func() error { return r.runTimed(timed) })
		}, nil
	}
}

func (r *runner) runTimed(st *statement) error {
	start := time.Now()
	if err := r.run(st); err != nil {
		return err
	}
	r.note("took %s", time.Since(start).Round(time.Microsecond))
	return nil
}

// innerStatement reads a command that is the argument of another. The same commands are allowed
// there as in a block.
func (p *parser) innerStatement() *statement {
	if p.AtEnd() {
		p.Want("a command")
	}
	var st *statement
	p.blocks++
	p.Nested(func() { st = p.statement() })
	p.blocks--
	return st
}
