package query

import (
	"math/rand/v2"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// kernelWorld implements [plan.World] with whichever transaction its Env has at the time.
type kernelWorld struct{ env *Env }

// world returns what kernels need to follow references, or nil if the pages are not all in memory.
func (env *Env) world() plan.World {
	if !env.Tx.Resident() {
		return nil
	}
	return kernelWorld{env}
}

func (env *Env) generator() *rand.Rand { return env.Tx.Rand() }

func (w kernelWorld) Pages(l *column.Layout) func(uint64) *column.Page { return w.env.Tx.Pages(l) }

func (w kernelWorld) Living(n uint64) *column.Page { return w.env.Tx.Page(w.env.Tx.Entities(), n) }

func (w kernelWorld) NamedRows(n uint64) *column.Mask { return w.env.Tx.NamedRows(n) }

func (w kernelWorld) Name(e schema.Entity) string { return w.env.Tx.Name(e) }

func (w kernelWorld) IDsAreHandles() bool {
	_, ok := w.env.Tx.IDs().(backend.Sequential)
	return ok
}
