package interp

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the background reads of a batch. Such a read is parsed outside the lock, and then
// runs on the world or on a mirror of it.

var errNotARead = errors.New("a batch can only look at the world")

// mirrorCommands lists the commands whose results depend only on entities, so that a mirror can answer them.
var mirrorCommands = []string{"select", "count", "print", "if", "let"}

// scanCommands lists the commands that go through the world's entities.
var scanCommands = []string{"select", "count", "find"}

// Read is a parsed background request. It can run many times, one at a time, and is compiled again
// only if the schema or the types of its variables change.
type Read struct {
	session *Session
	request message.Request
	script  []*statement
	// mirrorable is set if the commands are of kinds that a mirror can answer.
	mirrorable bool
	// Scans is set if a command goes through the world's entities.
	Scans bool

	// onWorld and onMirror are the runners of the last runs, which keep the compiled statements.
	onWorld  *runner
	onMirror *runner
	// analysis is the last result of analyzing the read, or nil.
	analysis *readAnalysis
	// scope holds the variables that the read sees on a mirror. Needs sets it.
	scope *query.Scope
}

// readAnalysis is what compiling a read has shown.
type readAnalysis struct {
	needs         *Needs
	schemaVersion uint64
	// variables has the type of each variable from outside the read.
	variables map[string]*schema.Type
}

// Needs lists the data that a read depends on.
type Needs struct {
	// Fields has the fields of each table, as [query.Footprint.Fields] gives them.
	Fields map[*column.Layout][]int
	// Names is set if the read depends on the names of entities.
	Names bool
}

// ParseRead parses a request that only looks at the world. It needs no lock.
func (s *Session) ParseRead(req message.Request) (*Read, error) {
	req.Background = true
	req.ReadOnly = true
	script, parsing, err := s.parse(context.Background(), req)
	if err != nil {
		return nil, err
	}
	if parsing.editCommands > 0 || parsing.controlCommands > 0 || len(parsing.fileUses) > 0 {
		return nil, errNotARead
	}

	needsWorld := func(name string) bool { return !slices.Contains(mirrorCommands, name) }
	// A let outside a block would set a variable of the session, and a mirror has spawned nothing.
	needsSession := len(script) != 1 || script[0].name == "let" || strings.Contains(req.Text, "spawned")
	mirrorable := !needsSession && !slices.ContainsFunc(parsing.commandNames, needsWorld)
	scans := slices.ContainsFunc(parsing.commandNames, func(name string) bool { return slices.Contains(scanCommands, name) })
	return &Read{session: s, request: req, script: script, mirrorable: mirrorable, Scans: scans}, nil
}

// Reuse gives the read the arguments and the window of another request with the same text.
func (read *Read) Reuse(req message.Request) {
	read.request.Args = req.Args
	read.request.Skip = req.Skip
	read.request.MaxRows = req.MaxRows
}

// Reusable reports whether the read may be kept for [Read.Reuse]. An @id is resolved when it is
// compiled, and may mean another entity later.
func (read *Read) Reusable() bool { return !strings.Contains(read.request.Text, "@") }

// Visit is [core.World.Visit], within the session's budget and its limit on waiting for the lock.
func (s *Session) Visit(ctx context.Context, fn func(context.Context) error) error {
	if s.options.Budget > 0 {
		var cancel context.CancelFunc
		ctx, cancel = withLockTimeout(ctx, s.options.Budget)
		defer cancel()
	}
	return s.world.Visit(ctx, func(ctx context.Context) error {
		ctx, cancel := budget.Start(ctx, s.limits())
		defer cancel()
		return fn(ctx)
	})
}

// OpenMirror starts a session on a mirror of s's world. It keeps s's limits on memory, but has more
// time, because the game does not wait for it.
func (s *Session) OpenMirror(ctx context.Context, mirror *core.World) (*Session, error) {
	return Open(ctx, mirror, message.Options{ReadOnly: true, Budget: backgroundBudgetFactor * s.options.Budget})
}

// prepareRunner readies *last for another run in session s, and keeps its compiled statements if
// it is of that session.
func (read *Read) prepareRunner(ctx context.Context, last **runner, s *Session) *runner {
	if *last == nil || (*last).session != s {
		*last = newRunner(ctx, s.interp)
	}
	r := *last
	r.ctx = core.Background(ctx)
	r.session = s
	r.request = read.request
	r.resultBytes = 0
	return r
}

// runWith runs the script, and takes the results out of the runner.
func (read *Read) runWith(r *runner) ([]message.Result, error) {
	err := r.runAll(read.script)
	results := r.results
	r.results = nil
	return results, err
}

// Run runs the read on the world itself.
func (read *Read) Run(ctx context.Context) (results []message.Result, err error) {
	defer recoverBug(&err)
	r := read.prepareRunner(ctx, &read.onWorld, read.session)
	if err := r.bindArgs(read.request.Args); err != nil {
		return nil, err
	}
	return read.runWith(r)
}

// RunOn runs the read on a mirror that has what [Read.Needs] listed.
func (read *Read) RunOn(ctx context.Context, mirror *Session) (results []message.Result, err error) {
	defer recoverBug(&err)
	r := read.prepareRunner(ctx, &read.onMirror, mirror)
	r.args = read.scope
	r.env.Scope = read.scope
	return read.runWith(r)
}

// Needs checks the read against the world, and keeps the values of the variables that it uses.
// It returns nil if a mirror cannot answer the read.
func (read *Read) Needs(ctx context.Context) (needs *Needs, err error) {
	defer recoverBug(&err)
	if !read.mirrorable {
		return nil, nil
	}
	r := read.prepareRunner(ctx, new(*runner), read.session)
	if err := r.bindArgs(read.request.Args); err != nil {
		return nil, err
	}

	err = r.lockAndView(func() (err error) {
		if !read.analysis.isValid(&r.env) {
			read.analysis, err = r.analyzeRead(read.script)
		}
		if err == nil {
			needs = read.analysis.needs
			read.scope = copyVariables(&r.env, read.analysis.variables)
		}
		return err
	})
	return needs, err
}

func (r *runner) analyzeRead(script []*statement) (*readAnalysis, error) {
	r.footprint = query.NewFootprint()
	mentionsNames := false
	accesses := &accessAnalysis{
		vars:       map[string]bool{},
		onCompiled: func(c *compiler) { mentionsNames = mentionsNames || c.MentionsNames() },
	}
	if err := r.newAnalyzer(accesses).analyzeBlock(script, "", nil); err != nil {
		return nil, err
	}

	analysis := &readAnalysis{schemaVersion: r.tx().Version(), variables: map[string]*schema.Type{}}
	for name := range accesses.vars {
		if v, ok := r.env.Scope.Lookup(name); ok {
			analysis.variables[name] = v.Type
		}
	}
	if !accesses.used.ReadsAny && !r.footprint.Unknown {
		analysis.needs = &Needs{
			Fields: fieldsOf(accesses.used.Reads, r.footprint),
			Names:  r.footprint.Names || mentionsNames,
		}
	}
	return analysis, nil
}

// isValid reports whether a, which may be nil, still holds in env.
func (a *readAnalysis) isValid(env *query.Env) bool {
	if a == nil || a.schemaVersion != env.Tx.Version() {
		return false
	}
	for name, t := range a.variables {
		if v, ok := env.Scope.Lookup(name); !ok || v.Type != t {
			return false
		}
	}
	return true
}

func fieldsOf(tables []*journal.Table, footprint *query.Footprint) map[*column.Layout][]int {
	fields := map[*column.Layout][]int{}
	for _, t := range tables {
		fields[t.Layout] = footprint.Fields(t)
	}
	return fields
}

// copyVariables returns a scope that has the present values of the used variables, and shares
// nothing that the session can change.
func copyVariables(env *query.Env, used map[string]*schema.Type) *query.Scope {
	scope := query.NewScope(nil)
	for name := range used {
		if v, ok := env.Scope.Lookup(name); ok {
			scope.Let(name, query.Var{Value: env.Read(v), Type: v.Type})
		}
	}
	return scope
}

// recoverBug turns a panic into an error, because a panic must not take the game down. By the time
// that it gets here, the transaction is rolled back.
func recoverBug(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("a bug in ecsctl stopped this command: %v\n%s", r, debug.Stack())
	}
}
