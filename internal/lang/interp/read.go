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
var mirrorCommands = []string{"select", "count", "print"}

// Read is a parsed background request.
type Read struct {
	session *Session
	request message.Request
	script  []*statement

	// scope holds the variables that the read sees on a mirror. Needs sets it.
	scope *query.Scope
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
	return &Read{session: s, request: req, script: script}, nil
}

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

func (read *Read) newRunner(ctx context.Context, s *Session) *runner {
	r := newRunner(core.Background(ctx), s.interp)
	r.session = s
	r.request = read.request
	return r
}

// Run runs the read on the world itself.
func (read *Read) Run(ctx context.Context) (results []message.Result, err error) {
	defer recoverBug(&err)
	r := read.newRunner(ctx, read.session)
	if err := r.bindArgs(read.request.Args); err != nil {
		return nil, err
	}
	err = r.runAll(read.script)
	return r.results, err
}

// RunOn runs the read on a mirror that has what [Read.Needs] listed.
func (read *Read) RunOn(ctx context.Context, mirror *Session) (results []message.Result, err error) {
	defer recoverBug(&err)
	r := read.newRunner(ctx, mirror)
	r.args = read.scope
	r.env.Scope = read.scope
	err = r.runAll(read.script)
	return r.results, err
}

// Needs compiles the read against the world, and keeps the values of the variables that it uses.
// It returns nil if a mirror cannot answer the read.
func (read *Read) Needs(ctx context.Context) (needs *Needs, err error) {
	defer recoverBug(&err)
	if len(read.script) != 1 || !slices.Contains(mirrorCommands, read.script[0].name) {
		return nil, nil
	}
	st := read.script[0]
	r := read.newRunner(ctx, read.session)
	if err := r.bindArgs(read.request.Args); err != nil {
		return nil, err
	}

	err = r.lockAndView(func() error {
		c := newCompiler(r)
		c.Footprint = query.NewFootprint()
		if _, err := st.checker(c); err != nil {
			return err
		}
		mayUseSpawned := strings.Contains(st.Text(), "spawned") // The mirror's session has spawned nothing.
		if c.ReadsAny || c.Footprint.Unknown || mayUseSpawned {
			return nil
		}
		needs = &Needs{Fields: fieldsOf(c.Reads, c.Footprint), Names: c.Footprint.Names || c.MentionsNames()}
		read.scope = copyVariables(&r.env, c.Vars)
		return nil
	})
	return needs, st.Wrap(err)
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
