package query

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Step is one line of a plan: what is done, by whom, and to what.
type Step struct{ Name, By, What string }

const (
	byKernels = "kernels"
	byVM      = "VM"
)

// scan is a pass over entities that a command makes.
type scan struct {
	cond  *Program
	steps func() []Step
}

// scanning notes a pass, in place of any other with its condition.
func (c *Compiler) scanning(cond *Program, steps func() []Step) {
	c.scans = append(slices.DeleteFunc(c.scans, func(s scan) bool { return cond != nil && s.cond == cond }), scan{cond, steps})
}

// Explain describes each pass over entities that what c compiled would make now.
func (c *Compiler) Explain() (steps []Step) {
	for _, s := range c.scans {
		steps = append(steps, s.steps()...)
	}
	return steps
}

// explain describes how the matches are found, for the given use of what the backend offers.
func (s *search) explain(answer backend.Pushdown, use backend.Use, first, end int64) (steps []Step) {
	tx := s.env.Tx
	offered := answer.Scan != nil || use != backend.UseScan
	if offered && answer.Explain != nil {
		for _, line := range answer.Explain(use, first, end) {
			steps = append(steps, Step{"scan", tx.Traits().Name, line})
		}
	} else {
		steps = []Step{{"scan", tx.Traits().Name, s.describe()}}
	}
	if s.cond == nil || s.cond.term.value == true || use != backend.UseScan || (offered && answer.Exact) {
		return steps
	}
	kernels := s.cond.conditions()
	if _, cores := s.split(kernels); cores > 1 && !offered {
		steps[0].What += fmt.Sprintf(", on %d cores", cores)
	}
	steps = append(steps, divide(kernels, named("where", s.cond.steadyConjuncts()...))...)
	if random(s.cond) {
		steps = append(steps, Step{"where", byVM, oneLine(s.cond.Text())})
	}
	return steps
}

func (s *search) describe() string {
	list := func(tables []*journal.Table, separator string) string {
		all := make([]string, len(tables))
		for i, t := range tables {
			all[i] = names.Quote(t.Name)
		}
		return "entities with " + strings.Join(all, separator)
	}
	switch {
	case len(s.All) > 0:
		return list(s.All, " and ")
	case len(s.Any) > 0:
		return list(s.Any, " or ")
	}
	return "all entities"
}

func (s *search) explainEach() []Step { return s.explain(s.offer(), backend.UseScan, 0, 0) }

func (s *search) explainCount() []Step {
	if answer := s.offer(); answer.Count != nil {
		return s.explain(answer, backend.UseCount, 0, 0)
	}
	return s.explainEach()
}

// work is an expression that a step evaluates for each entity.
type work struct {
	step string
	node *plan.Node
	text string
}

func named(step string, nodes ...*plan.Node) (all []work) {
	for _, n := range nodes {
		all = append(all, work{step, n, n.Text()})
	}
	return all
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// divide says which parts of some work the kernels do. If they are nil, that is none.
func divide(kernels *kernel.Program, all []work) (steps []Step) {
	for _, w := range all {
		if kernels == nil || slices.Contains(kernels.LeftToVM(), w.node) {
			steps = append(steps, Step{w.step, byVM, oneLine(w.text)})
			continue
		}
		steps = append(steps, Step{w.step, byKernels, oneLine(w.text)})
		var visit func(n *plan.Node)
		visit = func(n *plan.Node) {
			if slices.Contains(kernels.LeftToVM(), n) {
				steps = append(steps, Step{"  within it", byVM, oneLine(n.Text())})
				return
			}
			for _, arg := range n.Args {
				visit(arg)
			}
		}
		visit(w.node)
	}
	return steps
}

func (s *search) explainAggregate(kind string, arg *Program) []Step {
	switch kind {
	case "count":
		return s.explainCount()
	case "entities":
		return s.explainEach()
	}
	return append(s.explainEach(), divide(arg.kernels(), named(kind, arg.plan()))...)
}

func (s *Selection) explain() []Step {
	offset, _ := Count(s.offset, 0) // running it reports the error
	limit, _ := Count(s.limit, math.MaxInt32)
	if answer := s.offer(); answer.Window != nil && answer.Count != nil {
		return append(s.search.explain(answer, backend.UseWindow, offset, offset+limit), divide(nil, workOf("column", s.columns))...)
	}
	steps, order := s.search.explainEach(), s.kernels
	if g := s.group; g != nil {
		all := workOf("group by", g.keys)
		for i, p := range g.aggregates {
			all = append(all, named(g.kinds[i], p.plan())...)
			if p.source == nil {
				all[len(all)-1].text = "all"
			}
		}
		steps, order = append(steps, divide(s.kernels, all)...), nil
		if s.having != nil {
			steps = append(steps, Step{"having", byVM, oneLine(s.having.Text())})
		}
	}
	return slices.Concat(steps, divide(order, workOf("order by", s.order)), divide(nil, workOf("column", s.columns)))
}

func workOf(step string, programs []*Program) (all []work) {
	for _, p := range programs {
		all = append(all, named(step, p.plan())...)
	}
	return all
}
