package interp

import (
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has the commands proc and call.

// procedure is the parsed definition of a procedure. Each call has a copy of its own, so that an
// error in the body can also point at that call.
type procedure struct {
	syntax.Signature
	definition *journal.Definition
	body       []*statement
	mayEdit    bool
}

// procedure reads what follows the word "proc".
func (p *parser) procedure() *procedure {
	proc := &procedure{Signature: p.Signature()}
	editsBefore := p.editCommands
	proc.body = p.transactionBlock(inProcedure)
	proc.mayEdit = p.editCommands > editsBefore
	return proc
}

func parseProcedure(p *parser) checker {
	start := p.word
	signature := p.procedure().Signature
	source := p.Since(start)
	return fixedChecker(func(r *runner) error {
		def := r.newDefinition(journal.Procedure, signature, source)
		return r.putDefinition(def, func() error { return r.checkProcedure(def, signature.Name.Span) })
	})
}

// checkProcedure returns an error if a procedure would fail to compile for any arguments.
func (r *runner) checkProcedure(def *journal.Definition, at syntax.Span) error {
	proc, err := r.expandProcedure(def, at)
	if err != nil {
		return err
	}
	analyzer := r.newAnalyzer(&accessAnalysis{})
	err = analyzer.analyzeProcedure(proc, make([]query.Var, len(proc.Parameters)))
	if _, mayWiden := errors.AsType[*query.TypeMismatchError](err); mayWiden {
		return nil // An inferred type can still grow to fit when the procedure is called.
	}
	return err
}

// expandProcedure parses the definition of a procedure for the call at the given span.
func (r *runner) expandProcedure(def *journal.Definition, call syntax.Span) (*procedure, error) {
	src, err := call.Expand(def.String(), syntax.Source{File: def.File, Line: def.Line, Text: def.Source})
	if err != nil {
		return nil, err
	}
	var proc *procedure
	_, err = syntax.Parse(src, func(sp *syntax.Parser) {
		sp.Continued = true
		sp.Meter = r.tx().Meter
		p := &parser{Parser: sp, parseState: &parseState{commands: r.interp.commands}}
		p.Expect("proc")
		proc = p.procedure()
		proc.definition = def
	})
	return proc, err
}

// callSpec is a parsed call command.
type callSpec struct {
	syntax.Span
	name      syntax.Name
	arguments []*syntax.Expr
	// inside describes the enclosing atomic block, procedure or system, or is "".
	inside string
}

func parseCall(p *parser) checker {
	call := &callSpec{name: p.Name("a procedure or an action"), inside: p.inside}
	p.List(func() { call.arguments = append(call.arguments, p.Expr()) })
	call.Span = p.Since(call.name.Span)

	return func(c *compiler) (executor, error) {
		def, err := c.tx().Meta.Definitions.Resolve(journal.Procedure, call.name.Value)
		if err != nil {
			if action := c.runner.interp.findAction(call.name.Value); action != nil {
				return c.actionCall(call, action)
			}
			if actions := c.runner.interp.actionNames(); actions != nil {
				known := slices.Concat(actions, c.tx().Meta.Definitions.Names(journal.Procedure))
				err = names.Unknown("procedure or action", call.name.Value, known)
			}
			if c.tx().Meta.Definitions.Get(journal.Function, call.name.Value) != nil {
				return nil, call.name.Errorf("%s is a function; use it in an expression, as with print", call.name.Text())
			}
			return nil, call.name.Wrap(err)
		}
		return c.procedureCall(call, def)
	}
}

// callArguments compiles the arguments of a call.
func (c *compiler) callArguments(call *callSpec) ([]*query.Program, error) {
	programs := make([]*query.Program, len(call.arguments))
	for i, e := range call.arguments {
		var err error
		programs[i], err = c.Value(e, query.NoSelf)
		if err != nil {
			return nil, err
		}
	}
	return programs, nil
}

// calledProcedure returns the copy of def that belongs to a call, from the cache if it is there.
func (r *runner) calledProcedure(call *callSpec, def *journal.Definition) (*procedure, error) {
	if proc := r.compiled.procedures[call]; proc != nil && proc.definition == def {
		return proc, nil
	}
	proc, err := r.expandProcedure(def, call.Span)
	if err != nil {
		return nil, err
	}
	r.compiled.procedures[call] = proc
	return proc, nil
}

// procedureCall compiles a call of the procedure def.
func (c *compiler) procedureCall(call *callSpec, def *journal.Definition) (executor, error) {
	proc, err := c.runner.calledProcedure(call, def)
	if err != nil {
		return nil, err
	}
	if len(call.arguments) != len(proc.Parameters) {
		return nil, call.Wrap(query.WrongArgumentCount(proc.Signature, len(call.arguments)))
	}

	programs, err := c.callArguments(call)
	if err != nil {
		return nil, err
	}
	types := make([]query.Var, len(programs))
	for i, program := range programs {
		types[i].Type = program.Type
	}
	if err := c.analyzeProcedure(proc, types); err != nil {
		return nil, err
	}
	c.edits = proc.mayEdit
	return func(r *runner) error { return r.callProcedure(proc, programs) }, nil
}

// enterProcedure switches to a scope that has only the procedure's captured variables and its
// parameters. The returned function switches back.
func (r *runner) enterProcedure(proc *procedure, arguments []query.Var) (leave func()) {
	caller := r.env.Scope
	r.env.Scope = scopeOf(&r.env, proc.definition.Vars)
	for i, name := range proc.Parameters {
		r.env.Scope.Let(name, arguments[i])
	}
	return func() { r.env.Scope = caller }
}

// analyzeProcedure adds what a call accesses to the analysis, if there is one.
func (c *compiler) analyzeProcedure(proc *procedure, arguments []query.Var) error {
	if c.analysis == nil {
		return nil
	}
	leave := c.runner.enterProcedure(proc, arguments)
	defer leave()

	// The procedure's variables are its own, so a system that calls it must not capture them.
	callerVars := c.analysis.vars
	c.analysis.vars = map[string]bool{}
	defer func() { c.analysis.vars = callerVars }()
	return c.analyzeStatements(proc.body)
}

func (r *runner) callProcedure(proc *procedure, programs []*query.Program) error {
	arguments := make([]query.Var, len(programs))
	for i, program := range programs {
		v, err := program.Eval()
		if err != nil {
			return err
		}
		arguments[i] = r.env.NewVar(v, program.Type)
	}

	leave := r.enterProcedure(proc, arguments)
	defer leave()
	err := r.runBlock(proc.body, nil)
	r.jump = noJump
	r.confirmChanged()
	return err
}
