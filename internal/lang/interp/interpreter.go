package interp

import (
	"sync"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// interpreter holds the state that all the clients of one world share, and is that world's
// [core.Debugger]. The world's lock guards it, except where mu does.
type interpreter struct {
	commands commandTable
	world    *core.World

	// nextHolder identifies the next client to the world, which tracks who holds a pause.
	nextHolder core.Holder
	// respawns maps a despawned entity to the one that undo created in its place.
	respawns journal.RespawnMap
	// namesBeforeSwap holds the named entities of the old world, while a game swaps its world.
	namesBeforeSwap map[string]schema.Entity
	// swaps counts the times that the game has swapped its world.
	swaps int

	// scope and inherited hold the variables and edits that closed sessions handed over.
	scope     *query.Scope
	inherited undoList

	breaks  []*breakpoint
	watches []*watch
	records []*observer
	// checkpoints holds the states that the checkpoint command has kept, by name.
	checkpoints map[string]*core.Checkpoint
	// lastBreak and lastWatch are the numbers given to the newest breakpoint and watch.
	lastBreak int
	lastWatch int
	// lastTickEnd is the last entry of the last tick that the tick command finished.
	lastTickEnd *journal.Entry
	// lentDefinitions is what expressions on the past see of functions, procedures and prefabs.
	lentDefinitions lentDefinitions

	// mu guards the fields below, which parallel systems share.
	mu sync.Mutex
	// scripts caches the parsed script systems.
	scripts map[*journal.Script]*scriptSystem
	// outputTo is the runner that is advancing time, if any. It receives what systems print.
	outputTo *runner
	// output holds what they print at other times.
	output   systemOutput
	standing standingWork
	notices  noticeBoard
}

// interpreterOf returns the interpreter of w, and creates it on first use. The caller holds the lock.
func interpreterOf(w *core.World) *interpreter {
	if in, ok := w.Debugger().(*interpreter); ok {
		return in
	}
	in := &interpreter{
		commands:    allCommands,
		world:       w,
		nextHolder:  core.FirstClient,
		checkpoints: map[string]*core.Checkpoint{},
		respawns:    journal.RespawnMap{},
		scope:       query.NewScope(nil),
		scripts:     map[*journal.Script]*scriptSystem{},
	}
	w.SetDebugger(in)
	return in
}

// EnableScripts lets w run script systems with no session open, and sets the game's budgets.
func EnableScripts(w *core.World, limits budget.Limits) {
	w.LockState()
	defer w.Unlock()
	interpreterOf(w)
	w.SetLimits(limits)
}
