package query

import (
	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// AddedComponent is a component that an add command gives to the entities that lack it.
type AddedComponent struct {
	Table   *journal.Table
	Default any
}

// FieldValue is a value that an add command stores.
type FieldValue struct {
	Table *journal.Table
	Field int // the index of the field, or column.Whole
	Value *Program
}

// Addition compiles the scan of an add command that has a condition.
func (c *Compiler) Addition(components []AddedComponent, fields []FieldValue, cond *Program) *Update {
	u := &Update{search: c.Env.searchFor(cond), writes: c.Writes, added: components}
	var steps []explainedExpr
	var values []*plan.Node
	random := false
	for _, f := range fields {
		u.search.Read = include(u.search.Read, f.Value.Reads...)
		random = random || anyVolatile(f.Value)
		steps = append(steps, explainNodes("add", f.Value.plan())...)

		var path []int
		if f.Field != column.Whole {
			path = []int{f.Field}
		}
		part := f.Table.Part(path)
		if t := kernel.NewTarget(part); t != nil {
			u.targets = append(u.targets, target{Target: t, table: f.Table, nilable: part.Type.Nilable()})
			values = append(values, f.Value.plan())
		}
	}

	u.search.drawsAlone = !random
	if len(values) == len(fields) && !c.Env.Tx.External() {
		u.kernels = repeatableKernels(values...)
	}
	c.recordScan(cond, func() []Step { return append(u.search.explainEach(), assignEvaluators(u.kernels, steps)...) })
	return u
}
