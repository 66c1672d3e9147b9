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

// This file finds out what commands read and write, by compiling them without running them.
// Defining a system, changing the schema and the explain command all use it.

// accessAnalysis collects what a block of commands accesses.
type accessAnalysis struct {
	// used is what the commands access, and declared is what a system's header says that they do.
	used     access
	declared access
	// vars holds the names of the variables that the commands read.
	vars map[string]bool
	// onCompiled, if set, is called for each command, after those in that command's blocks.
	onCompiled func(*compiler)
}

// add adds what the command compiled by c accesses.
func (a *accessAnalysis) add(c *compiler) {
	if a.onCompiled != nil {
		a.onCompiled(c)
	}
	a.used.Reads = append(a.used.Reads, c.Reads...)
	a.used.Writes = append(a.used.Writes, c.Writes...)
	a.used.ReadsAny = a.used.ReadsAny || c.ReadsAny
	a.used.WritesAny = a.used.WritesAny || c.WritesAny
	for name := range c.Vars {
		a.vars[name] = true
	}
}

// mentions reports whether t is among the tables that are used or declared.
func (a *accessAnalysis) mentions(t *journal.Table) bool {
	return slices.Contains(slices.Concat(a.used.Reads, a.used.Writes, a.declared.Reads, a.declared.Writes), t)
}

// access is a set of tables that are read and written.
type access query.Uses

// names returns the sorted names of the tables that are only read, and of those that are written.
// If tx is not nil, access that is decided at run time counts as access to every table of tx.
func (a access) names(tx *journal.Tx) (reads, writes []string) {
	if tx != nil && a.ReadsAny {
		a.Reads = tx.Tables()
	}
	if tx != nil && a.WritesAny {
		a.Writes = tx.Tables()
	}
	writes = sortedTableNames(a.Writes, nil)
	return sortedTableNames(a.Reads, writes), writes
}

// sortedTableNames returns the distinct names of tables, apart from the excluded ones.
func sortedTableNames(tables []*journal.Table, excluded []string) []string {
	var list []string
	for _, t := range tables {
		if !slices.Contains(excluded, t.Name) {
			list = append(list, t.Name)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// newAnalyzer returns a compiler that adds what commands access to a, and whose executors are never run.
func (r *runner) newAnalyzer(a *accessAnalysis) *compiler {
	c := newCompiler(r)
	c.analysis = a
	return c
}

// analyzeSystem checks a system against the schema, given the variables that it can capture.
func (r *runner) analyzeSystem(spec *systemSpec, vars *schema.Object) (*accessAnalysis, error) {
	reads, err := r.declaredTables(spec.reads)
	if err != nil {
		return nil, err
	}
	writes, err := r.declaredTables(spec.writes)
	if err != nil {
		return nil, err
	}
	analysis := &accessAnalysis{
		declared: access{Reads: reads, Writes: writes},
		vars:     map[string]bool{},
	}

	// The body is compiled as it will run: with no session, and only the captured variables.
	body := newRunner(r.ctx, r.interp)
	err = body.withTx(r.tx(), func() error {
		body.env.Scope = scopeOf(&body.env, vars)
		return body.newAnalyzer(analysis).analyzeBlock(spec.body, "", nil)
	})
	return analysis, err
}

// declaredTables resolves the names in a system's reads or writes clause.
func (r *runner) declaredTables(declared []syntax.Name) ([]*journal.Table, error) {
	var tables []*journal.Table
	for _, name := range declared {
		t, err := r.tx().Resolve(name.Value)
		if err != nil {
			return nil, name.Wrap(err)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// analyzeBlock analyzes a block in a new scope, in which variable has type t. A block with no
// variable passes "". Outside an analysis it does nothing, as a block is then compiled when it runs.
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

// analyzeStatements is like analyzeBlock, but uses the current scope.
func (c *compiler) analyzeStatements(body []*statement) error {
	if c.analysis == nil {
		return nil
	}
	for _, st := range body {
		inner := c.runner.newAnalyzer(c.analysis)
		if _, err := st.checker(inner); err != nil {
			return st.Wrap(err)
		}
		c.analysis.add(inner)
	}
	return nil
}

// changeSchema calls change, and checks that the script systems that compiled before still do.
// The result broken describes the first one that does not, and err is the error of change.
//
// If the change removes or renames a table, leaving is that table. A system that mentions it
// counts as broken, and change is then not called.
func (r *runner) changeSchema(leaving *journal.Table, change func() error) (broken, err error) {
	if leaving != nil {
		if err := checkNoPrefabUses(r.tx(), leaving); err != nil {
			return nil, err
		}
	}
	var working []*journal.System
	for _, sys := range r.tx().Meta.Systems {
		if sys.Script == nil {
			continue
		}
		analysis, err := r.analyzeScript(sys.Script)
		if err != nil {
			continue // The system is broken already.
		}
		if analysis.mentions(leaving) {
			return fmt.Errorf("system %s uses %s", names.Quote(sys.Name), names.Quote(leaving.Name)), nil
		}
		working = append(working, sys)
	}

	if err := change(); err != nil {
		return nil, err
	}
	for _, sys := range working {
		if _, err := r.analyzeScript(sys.Script); err != nil {
			return fmt.Errorf("system %s would no longer work: %s", names.Quote(sys.Name), errorMessage(err)), nil
		}
	}
	return nil, nil
}

// analyzeScript checks a stored script system against the current schema.
func (r *runner) analyzeScript(script *journal.Script) (*accessAnalysis, error) {
	loaded, err := r.interp.loadSystem(r.tx(), script)
	if err != nil {
		return nil, err
	}
	return r.analyzeSystem(loaded.systemSpec, script.Vars)
}
