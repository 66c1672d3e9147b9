package interp

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// accessAnalysis is what preparing a system's commands, without running any, finds it to use.
type accessAnalysis struct {
	used, declared access
	vars           map[string]bool
	// prepared, if set, sees each command, after those in its blocks.
	onCompiled func(*compiler)
}

type access query.Uses

// names returns the components only read, and those written. With tx, access
// that is decided as the system runs counts as access to everything.
func (a access) names(tx *journal.Tx) (reads, writes []string) {
	list := func(tables []*journal.Table, everything bool) (out []string) {
		if everything && tx != nil {
			tables = tx.Tables()
		}
		for _, t := range tables {
			if !slices.Contains(writes, t.Name) {
				out = append(out, t.Name)
			}
		}
		slices.Sort(out)
		return slices.Compact(out)
	}
	writes = list(a.Writes, a.WritesAny)
	return list(a.Reads, a.ReadsAny), writes
}

// analyzeSystem checks a system against the schema, given the variables that it can capture.
func (r *runner) analyzeSystem(spec *systemSpec, vars *schema.Object) (*accessAnalysis, error) {
	s := &accessAnalysis{vars: map[string]bool{}}
	resolve := func(declared []syntax.Name) (tables []*journal.Table, err error) {
		for _, name := range declared {
			t, err := r.tx().Resolve(name.Value)
			if err != nil {
				return nil, name.Wrap(err)
			}
			tables = append(tables, t)
		}
		return tables, nil
	}
	var err error
	if s.declared.Reads, err = resolve(spec.reads); err != nil {
		return nil, err
	}
	if s.declared.Writes, err = resolve(spec.writes); err != nil {
		return nil, err
	}
	tx := r.tx()
	r = newRunner(r.ctx, r.interp)
	return s, r.withTx(tx, func() error {
		r.env.Scope = scopeOf(&r.env, vars)
		return r.newAnalyzer(s).analyzeBlock(spec.body, "", nil)
	})
}

// analyzeBlock surveys a block that binds a variable, or "". Outside a survey it does nothing.
func (c *compiler) analyzeBlock(body []*statement, variable string, t *schema.Type) error {
	if c.analysis == nil {
		return nil
	}
	outer := c.env.Scope
	defer func() { c.env.Scope = outer }()
	c.env.Scope = query.NewScope(outer)
	c.env.Scope.Let(variable, query.Var{Type: t})
	return c.analyzeStatements(body)
}

func (c *compiler) analyzeStatements(body []*statement) error {
	s := c.analysis
	for i := 0; s != nil && i < len(body); i++ {
		inner := c.runner.newAnalyzer(s)
		if _, err := body[i].planner(inner); err != nil {
			return body[i].Wrap(err)
		}
		if s.onCompiled != nil {
			s.onCompiled(inner)
		}
		s.used.Reads, s.used.Writes = append(s.used.Reads, inner.Reads...), append(s.used.Writes, inner.Writes...)
		s.used.ReadsAny, s.used.WritesAny = s.used.ReadsAny || inner.ReadsAny, s.used.WritesAny || inner.WritesAny
		for name := range inner.Vars {
			s.vars[name] = true
		}
	}
	return nil
}

// changeSchema makes a change to the schema, and returns as broken what that does to
// a script system. A system that names the leaving component counts as broken.
func (r *runner) changeSchema(leaving *journal.Table, change func() error) (broken, err error) {
	check := func(sys *journal.System) (*accessAnalysis, error) {
		loaded, err := r.interp.loadSystem(r.tx(), sys.Script)
		if err != nil {
			return nil, err
		}
		return r.analyzeSystem(loaded.systemSpec, sys.Script.Vars)
	}
	var sound []*journal.System
	for _, sys := range r.tx().Meta.Systems {
		if sys.Script == nil {
			continue
		}
		if s, err := check(sys); err == nil {
			if slices.Contains(slices.Concat(s.used.Reads, s.used.Writes, s.declared.Reads, s.declared.Writes), leaving) {
				return fmt.Errorf("system %s uses %s", names.Quote(sys.Name), names.Quote(leaving.Name)), nil
			}
			sound = append(sound, sys)
		}
	}
	if err := change(); err != nil {
		return nil, err
	}
	for _, sys := range sound {
		if _, err := check(sys); err != nil {
			return fmt.Errorf("system %s would no longer work: %s", names.Quote(sys.Name), errorMessage(err)), nil
		}
	}
	return nil, nil
}

// newAnalyzer returns a compiler that adds what commands access to a, and whose plans are never run.
func (r *runner) newAnalyzer(a *accessAnalysis) *compiler {
	c := newCompiler(r)
	c.analysis = a
	return c
}
