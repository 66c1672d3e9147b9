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

// Step is one line of the output of explain.
type Step struct {
	Name string // the operation, such as scan, where or order by
	By   string // what performs it: the backend, the kernels or the VM
	What string // the expression or the entities that it works on
}

const (
	byKernels   = "kernels"
	byVM        = "VM"
	byGrid      = "grid"
	byHashTable = "hash table"
	byID        = "id"
)

// scan is a pass over entities that a command makes. Its steps are computed only when they are
// asked for.
type scan struct {
	cond  *Program
	steps func() []Step
}

// recordScan records a scan for [Compiler.Explain]. It replaces any earlier scan with the same
// condition.
func (c *Compiler) recordScan(cond *Program, steps func() []Step) {
	if cond != nil {
		c.scans = slices.DeleteFunc(c.scans, func(s scan) bool { return s.cond == cond })
	}
	c.scans = append(c.scans, scan{cond, steps})
}

// Scans reports whether the compiled command passes over the entities, as an aggregate does.
func (c *Compiler) Scans() bool { return len(c.scans) > 0 }

// Explain describes each scan that the compiled command would make if it ran now.
func (c *Compiler) Explain() (steps []Step) {
	for _, s := range c.scans {
		steps = append(steps, s.steps()...)
	}
	return steps
}

// explain describes how the matches are found, when the backend's pushdown is put to the given use.
func (s *search) explain(pushdown backend.Pushdown, use backend.Use, first, end int64) []Step {
	switch {
	case s.join == nil, !s.join.repeated && (!s.join.usesVariables || s.env.Tx.Durable()):
		return s.explainScan(pushdown, use, first, end)
	case s.join.repeated:
		return s.join.explain()
	}
	return append(s.explainScan(pushdown, use, first, end), s.join.explain()...)
}

// explainScan is like explain, for a search that uses no index.
func (s *search) explainScan(pushdown backend.Pushdown, use backend.Use, first, end int64) (steps []Step) {
	tx := s.env.Tx
	offered := pushdown.Scan != nil || use != backend.UseScan
	if offered && pushdown.Explain != nil {
		for _, line := range pushdown.Explain(use, first, end) {
			steps = append(steps, Step{"scan", tx.Traits().Name, line})
		}
	} else {
		steps = []Step{{"scan", tx.Traits().Name, s.describe()}}
	}

	unfiltered := s.cond == nil || s.cond.term.value == true
	backendFilters := use != backend.UseScan || (offered && pushdown.Exact)
	if unfiltered || backendFilters {
		return steps
	}

	kernels := s.conditionKernels()
	if _, cores := s.split(kernels); cores > 1 && !offered {
		steps[0].What += fmt.Sprintf(", on %d cores", cores)
	}
	if s.kernelsCoverCondition() {
		return append(steps, assignEvaluators(kernels, explainNodes("where", s.cond.plan().Conjuncts()...))...)
	}
	steps = append(steps, assignEvaluators(kernels, explainNodes("where", s.cond.deterministicConjuncts()...))...)
	return append(steps, Step{"where", byVM, oneLine(s.cond.Text())})
}

// describe says which entities the scan visits.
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

func (s *search) explainEach() []Step { return s.explain(s.pushdown(), backend.UseScan, 0, 0) }

func (s *search) explainCount() []Step {
	if pushdown := s.pushdown(); pushdown.Count != nil {
		return s.explain(pushdown, backend.UseCount, 0, 0)
	}
	return s.explainEach()
}

// explainedExpr is an expression that a step evaluates for each entity.
type explainedExpr struct {
	step string
	node *plan.Node
	text string
}

func explainNodes(step string, nodes ...*plan.Node) (all []explainedExpr) {
	for _, n := range nodes {
		all = append(all, explainedExpr{step, n, n.Text()})
	}
	return all
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// assignEvaluators returns steps that say whether the kernels or the VM evaluate each expression,
// and which parts of a kernel's expression are left to the VM. If kernels is nil, the VM evaluates
// everything.
func assignEvaluators(kernels *kernel.Program, all []explainedExpr) (steps []Step) {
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
	return append(s.explainEach(), assignEvaluators(arg.kernels(), explainNodes(kind, arg.plan()))...)
}

func (s *Selection) explain() []Step {
	// An error in the offset or the limit is reported when the query runs.
	offset, _ := Count(s.offset, 0)
	limit, _ := Count(s.limit, math.MaxInt32)
	columns := assignEvaluators(nil, explainPrograms("column", s.columns))
	if pushdown := s.pushdown(); pushdown.Window != nil && pushdown.Count != nil {
		return append(s.search.explain(pushdown, backend.UseWindow, offset, offset+limit), columns...)
	}

	steps := s.search.explainEach()
	orderKernels := s.kernels
	if s.group != nil {
		steps = append(steps, s.explainGroups()...)
		orderKernels = nil // the VM sorts groups
	}
	order := assignEvaluators(orderKernels, explainPrograms("order by", s.order))
	return slices.Concat(steps, order, columns)
}

// explainGroups describes the group keys, the aggregates and the having clause.
func (s *Selection) explainGroups() []Step {
	exprs := explainPrograms("group by", s.group.keys)
	for i, p := range s.group.aggregates {
		exprs = append(exprs, explainNodes(s.group.kinds[i], p.plan())...)
		if p.source == nil { // count() has no argument
			exprs[len(exprs)-1].text = "all"
		}
	}
	steps := assignEvaluators(s.kernels, exprs)
	if s.having != nil {
		steps = append(steps, Step{"having", byVM, oneLine(s.having.Text())})
	}
	return steps
}

func explainPrograms(step string, programs []*Program) (all []explainedExpr) {
	for _, p := range programs {
		all = append(all, explainNodes(step, p.plan())...)
	}
	return all
}
