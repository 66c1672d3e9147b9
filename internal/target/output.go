package target

import (
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/repl"
)

// SystemOutput returns what the running systems of a servable target have printed lately, or nil.
func (t *Target) SystemOutput() *repl.Output {
	return (*repl.Output)(interp.Output((*core.World)(t.world)))
}
