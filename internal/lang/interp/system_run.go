package interp

import (
	"cmp"
	"maps"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file runs script systems for the world's scheduler.

// scriptSystem is a parsed script system, with the runner that caches its executors.
type scriptSystem struct {
	*systemSpec
	runner *runner
	// title is the name under which the system last ran.
	title string
	// failed is set if the last run failed.
	failed bool
	// suspension, if not nil, is why the next run must disable the system.
	suspension error
}

// RunScript implements [core.Debugger]. It runs the body of a script system in tx.
func (in *interpreter) RunScript(tx *journal.Tx, sys *journal.System) error {
	s, err := in.loadSystem(tx, sys.Script)
	if err != nil {
		return err
	}
	limits, err := in.admitScript(s, tx.Meta.Tick)
	if err != nil {
		return err
	}
	ctx, cancel := budget.Start(tx.Context(), limits)
	defer cancel()

	start := time.Now()
	r := s.runner
	r.ctx = ctx
	r.jump = noJump
	r.results = nil
	r.resultBytes = 0
	r.env.Spawned = query.Var{}
	err = r.withTx(tx, func() error {
		r.env.Scope = scopeOf(&r.env, sys.Script.Vars)
		return r.runAll(s.body)
	})
	if err == nil && tx.Meter != nil {
		err = cmp.Or(tx.Seal(), tx.CheckGrowth())
	}

	r.env.DropIndexes()

	in.mu.Lock()
	defer in.mu.Unlock()
	if limits.Time > 0 {
		s.title = sys.Name
		s.failed = err != nil
		in.standing.allowance.Charge(s, time.Since(start))
	}
	if client := in.outputTo; client != nil {
		if err != nil {
			in.standing.tick = tickID{} // The failure stops the world, and the next attempt starts afresh.
		}
		// A client is stepping, and gets the output.
		client.results = append(client.results, r.results...)
		client.resultBytes += r.resultBytes
		return cmp.Or(err, client.checkResultLimits())
	}
	in.output.add(start, sys.Name, tx.Meta.Tick+1, r.results)
	return err
}

// admitScript returns the limits of a system's next run, or a [core.Suspension] if it may not run.
func (in *interpreter) admitScript(s *scriptSystem, tick int64) (budget.Limits, error) {
	limits := in.world.Limits()
	if limits.Time == 0 {
		return limits, nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	// A system always gets the allowance, so that a cheap one does not fail for following a slow one.
	left := in.standingTimeLeft(tick, !in.world.Paused()).Round(limits.PerTick())
	limits.Time = max(left, limits.PerTick())

	if reason := s.suspension; reason != nil {
		s.suspension = nil
		return limits, core.Suspension{Reason: reason}
	}
	return limits, nil
}

// loadSystem parses a script system from its stored source, or returns it from the cache.
func (in *interpreter) loadSystem(tx *journal.Tx, script *journal.Script) (*scriptSystem, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if s := in.scripts[script]; s != nil {
		return s, nil
	}

	s := &scriptSystem{runner: newRunner(tx.Context(), in)}
	src := &syntax.Source{File: script.File, Line: script.Line, Text: script.Source}
	_, err := syntax.Parse(src, func(sp *syntax.Parser) {
		sp.Continued = true
		p := &parser{Parser: sp, parseState: &parseState{commands: in.commands}}
		start := p.Peek()
		p.Expect("system")
		s.systemSpec = p.systemSpec(start.Span)
	})
	if err != nil {
		return nil, err
	}

	in.pruneScripts(tx.Meta.Systems)
	in.scripts[script] = s
	return s, nil
}

// pruneScripts makes the cache forget the scripts that no system uses. It waits until half of the
// cache is unused, so that loading many systems takes linear time.
func (in *interpreter) pruneScripts(systems []*journal.System) {
	if len(in.scripts) < 2*len(systems) {
		return
	}
	used := map[*journal.Script]bool{}
	for _, sys := range systems {
		used[sys.Script] = true
	}
	maps.DeleteFunc(in.scripts, func(script *journal.Script, _ *scriptSystem) bool { return !used[script] })
}

// scopeOf returns a scope that holds a system's captured variables.
func scopeOf(env *query.Env, vars *schema.Object) *query.Scope {
	scope := query.NewScope(nil)
	for i, name := range vars.Keys {
		scope.Let(name.(string), env.NewVar(vars.Values[i], nil))
	}
	return scope
}
