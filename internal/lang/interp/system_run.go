package interp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file runs script systems for the world's scheduler.

// scriptBudgetDivisor divides the budget to give the time that one run of a script system should
// take while the game runs freely.
const scriptBudgetDivisor = 20

// scriptSystem is a parsed script system, with the runner that caches its executors.
type scriptSystem struct {
	*systemSpec
	runner *runner
	// overruns counts the consecutive runs that took too long.
	overruns int
}

// RunScript implements [core.Debugger]. It runs the body of a script system in tx.
func (in *interpreter) RunScript(tx *journal.Tx, sys *journal.System) error {
	s, err := in.loadSystem(tx, sys.Script)
	if err != nil {
		return err
	}
	ctx, cancel := withBudget(tx.Context(), in.budget)
	defer cancel()

	start := time.Now()
	r := s.runner
	r.ctx = ctx
	r.results = nil
	r.resultBytes = 0
	r.env.Spawned = query.Var{}
	err = r.withTx(tx, func() error {
		r.env.Scope = scopeOf(&r.env, sys.Script.Vars)
		return r.runAll(s.body)
	})

	in.mu.Lock()
	defer in.mu.Unlock()
	if client := in.outputTo; client != nil {
		// A client is stepping. It gets the output, and a slow system holds up no game.
		client.results = append(client.results, r.results...)
		client.resultBytes += r.resultBytes
		return cmp.Or(err, client.checkResultLimits())
	}
	return cmp.Or(err, s.checkDuration(time.Since(start), in.budget/scriptBudgetDivisor))
}

// checkDuration fails if the system has taken longer than limit for maxOverruns runs in a row.
// A limit of zero is no limit.
func (s *scriptSystem) checkDuration(took, limit time.Duration) error {
	if limit == 0 || took <= limit {
		s.overruns = 0
		return nil
	}
	s.overruns++
	if s.overruns < maxOverruns {
		return nil
	}
	s.overruns = 0
	return fmt.Errorf("it held the game up for over %s, %d times in a row; make it cheaper, or step it", limit, maxOverruns)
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

	// The cache forgets the scripts that no system uses any more.
	maps.DeleteFunc(in.scripts, func(old *journal.Script, _ *scriptSystem) bool {
		return !slices.ContainsFunc(tx.Meta.Systems, func(sys *journal.System) bool { return sys.Script == old })
	})
	in.scripts[script] = s
	return s, nil
}

// scopeOf returns a scope that holds a system's captured variables.
func scopeOf(env *query.Env, vars *schema.Object) *query.Scope {
	scope := query.NewScope(nil)
	for i, name := range vars.Keys {
		scope.Let(name.(string), env.NewVar(vars.Values[i], nil))
	}
	return scope
}
