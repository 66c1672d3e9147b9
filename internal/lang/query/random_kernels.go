package query

import (
	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// repeatableKernels compiles nodes that may be random into kernels. It returns nil if the kernels
// could not draw the numbers that the VM would.
func repeatableKernels(nodes ...*plan.Node) *kernel.Program {
	if p := kernel.Compile(nodes...); p.Repeatable() {
		return p
	}
	return nil
}

// randomConditionKernels returns the kernels that filter by all of the random condition p, or nil
// if there are none.
func (p *Program) randomConditionKernels() *kernel.Program {
	if p.randomKernels == nil {
		p.randomKernels = kernel.Compile(p.plan().Conjuncts()...)
	}
	if !p.randomKernels.Repeatable() {
		return nil
	}
	return p.randomKernels
}
