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

// scriptSystem is a script system, ready to run.
type scriptSystem struct {
	*systemSpec
	runner   *runner
	overruns int // in a row
}

// scriptShare divides the budget, to give the time that a script system has in a game that is running freely.
const scriptShare = 20

// overran fails a system that keeps a game from running at any useful rate.
func (s *scriptSystem) overran(took, limit time.Duration) error {
	s.overruns++
	if limit == 0 || took <= limit {
		s.overruns = 0
	}
	if s.overruns < maxOverruns {
		return nil
	}
	s.overruns = 0
	return fmt.Errorf("it held the game up for over %s, %d times in a row; make it cheaper, or step it", limit, maxOverruns)
}

// loadSystem parses a script system from its source, the first time that it is needed.
func (in *interpreter) loadSystem(tx *journal.Tx, script *journal.Script) (*scriptSystem, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if s := in.scripts[script]; s != nil {
		return s, nil
	}
	s := &scriptSystem{runner: newRunner(tx.Context(), in)}
	_, err := syntax.Parse(&syntax.Source{File: script.File, Line: script.Line, Text: script.Source}, func(sp *syntax.Parser) {
		sp.Continued = true
		p := &parser{Parser: sp, parseState: &parseState{commands: in.commands}}
		start := p.Peek()
		p.Expect("system")
		s.systemSpec = p.systemSpec(start.Span)
	})
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(in.scripts, func(old *journal.Script, _ *scriptSystem) bool {
		return !slices.ContainsFunc(tx.Meta.Systems, func(sys *journal.System) bool { return sys.Script == old })
	})
	in.scripts[script] = s
	return s, nil
}

// scopeOf returns a scope that holds captured variables.
func scopeOf(env *query.Env, vars *schema.Object) *query.Scope {
	scope := query.NewScope(nil)
	for i, name := range vars.Keys {
		scope.Let(name.(string), env.NewVar(vars.Values[i], nil))
	}
	return scope
}

// RunScript implements [core.Debugger].
func (in *interpreter) RunScript(tx *journal.Tx, sys *journal.System) error {
	s, err := in.loadSystem(tx, sys.Script)
	if err != nil {
		return err
	}
	ctx, cancel := withBudget(tx.Context(), in.budget)
	defer cancel()
	r, start := s.runner, time.Now()
	r.ctx, r.results, r.resultBytes, r.env.Spawned = ctx, nil, 0, query.Var{}
	err = r.withTx(tx, func() error {
		r.env.Scope = scopeOf(&r.env, sys.Script.Vars)
		return r.runAll(s.body)
	})
	in.mu.Lock()
	defer in.mu.Unlock()
	if to := in.outputTo; to != nil {
		to.results, to.resultBytes = append(to.results, r.results...), to.resultBytes+r.resultBytes
		return cmp.Or(err, to.checkResultLimits())
	}
	return cmp.Or(err, s.overran(time.Since(start), in.budget/scriptShare))
}
