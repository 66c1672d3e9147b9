package interp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

var errReadOnly = errors.New("the world is read-only")

// runner runs the commands of one request, or the body of one system.
type runner struct {
	world   *core.World
	interp  *interpreter
	session *Session // nil in a system
	request protocol.Request
	ctx     context.Context
	// env has a transaction while a command runs, and all through an atomic block or a system.
	env  query.Env
	args *query.Scope
	// literals spells the arguments, for the text that history keeps of an edit.
	literals map[string]string
	plans    map[*statement]prepared

	// loop is the loop under way, as export edits would list it.
	loop *recordedEdit
	// reloadedBefore is set if a script is being reloaded, and once has what its once blocks set up otherwise.
	reloadedBefore bool
	onceSetup      scriptSetup

	results     []protocol.Result
	resultBytes int // their bytes
	// summaryDepth counts the enclosing blocks that sum up their edits, which unsaid counts.
	summaryDepth, unconfirmed int
	// The running command's wishes for when its transaction is over.
	continuation func() error
	confirmation func(*journal.Entry) string
}

type prepared struct {
	*compiler
	run plan
}

func newRunner(ctx context.Context, in *interpreter) *runner {
	return &runner{world: in.world, interp: in, ctx: ctx, plans: map[*statement]prepared{}}
}

// bind makes the scope of a request.
func (r *runner) bind(args map[string]any) error {
	r.args = query.NewScope(r.session.vars)
	r.env.Scope = r.args
	if len(args) == 0 {
		return nil
	}
	r.literals = map[string]string{}
	return r.lockAndView(func() error {
		for name, arg := range args {
			v, err := r.importValue(arg)
			if err != nil {
				return fmt.Errorf("argument %s: %w", name, err)
			}
			r.args.Let(name, r.env.NewVar(v, nil))
			r.literals[name] = schema.Brief(r.env.Export(v))
		}
		return nil
	})
}

func (r *runner) importValue(arg any) (v any, err error) {
	if err := value.Bound(arg); err != nil {
		return nil, err
	}
	v = value.Map(arg, func(leaf any) any {
		var bad error
		switch x := leaf.(type) {
		case nil, bool, int64, float64, string, schema.Entity:
		case int:
			leaf = int64(x)
		case uint64:
			if n := int64(x); n >= 0 {
				leaf = n
			}
		case schema.Ref:
			leaf, bad = r.env.Entity(x.ID)
		default:
			bad = fmt.Errorf("a %T is not a value", leaf)
		}
		err = errors.Join(err, bad)
		return leaf
	})
	return v, err
}

func (r *runner) runAll(script []*statement) error {
	for _, st := range script {
		if err := r.run(st); err != nil {
			return err
		}
	}
	return nil
}

// runBlock runs commands in a scope of their own, which setup may put variables in.
func (r *runner) runBlock(body []*statement, setup func(*query.Scope)) error {
	if err := context.Cause(r.ctx); err != nil {
		return err
	}
	outer := r.env.Scope
	defer func() { r.env.Scope = outer }()
	r.env.Scope = query.NewScope(outer)
	if setup != nil {
		setup(r.env.Scope)
	}
	return r.runAll(body)
}

// run runs one command: in the open transaction if there is one, and otherwise in its own.
func (r *runner) run(st *statement) (err error) {
	if err := r.checkResultLimits(); err != nil {
		return st.Wrap(err)
	}
	outerLoop := r.loop
	r.continuation = nil
	if r.env.Tx != nil {
		err = journal.Catch(func() error { return r.runInside(st) })
	} else {
		err = r.locked(func() error { return r.runWidening(st) })
	}
	if then := r.continuation; err == nil && then != nil {
		r.continuation = nil
		err = then()
	}
	if r.loop != outerLoop && err != nil {
		r.loop.parts++ // some are missing
	}
	r.loop = outerLoop
	return st.Wrap(err)
}

func (r *runner) runInside(st *statement) error {
	p, err := r.prepare(st)
	if err != nil {
		return err
	}
	return r.start(p)
}

func (r *runner) runAlone(st *statement, wider widening) (err error) {
	if st.effect != effectRead {
		restore := r.checkpoint()
		defer func() {
			if err != nil {
				restore()
			}
		}()
	}

	var p prepared
	var rec *recordedEdit
	listed := !r.request.Unlisted && !r.request.Reload && !r.readOnly()
	err = r.view(func() (err error) {
		if wider != nil { // it is an edit, which may not compile until its types are wider
			if listed {
				rec = r.describeEdit(st)
			}
			return nil
		}
		switch p, err = r.prepare(st); {
		case err != nil:
			return err
		case listed && p.edits:
			rec = r.describeEdit(st)
		case listed && st.loops && !st.controlsTime && r.loop == nil:
			r.loop = r.describeEdit(st)
		}
		if p.edits {
			return nil
		}
		return r.start(p)
	})
	if err != nil || (wider == nil && !p.edits) {
		return err
	}

	r.confirmation = nil
	var notes []protocol.Note
	e, err := r.world.Edit(r.ctx, journal.Author{Cause: journal.ByUser, Name: summarize(syntax.Substitute(st.Text(), r.literals))}, func(tx *journal.Tx) error {
		return r.withTx(tx, func() (err error) {
			if notes, err = wider.apply(tx); err != nil {
				return err
			}
			return r.runInside(st) // another process may have changed the schema meanwhile
		})
	})
	if err != nil {
		return err
	}
	if rec != nil {
		rec.complete(e)
		r.session.undo.log.add(rec)
	}
	for _, note := range notes {
		r.emit(note)
	}
	if r.summaryDepth > 0 {
		r.unconfirmed++
	} else if r.confirmation != nil {
		r.note("%s", r.confirmation(e))
	}
	r.reportWarnings(e)
	if lasting := wider == nil && p.skipsUndo; !lasting && !r.session.undo.push(e, rec) {
		r.warn("this edit is too large to undo")
	}
	return nil
}

// reportWarnings passes on what a foreign game did not get of an edit.
func (r *runner) reportWarnings(e *journal.Entry) {
	for _, text := range e.Warnings {
		r.warn("%s", text)
	}
}

// checkpoint returns a function that takes back what a failed command did outside the world.
func (r *runner) checkpoint() (restore func()) {
	s, variables := r.session, r.env.Scope.Checkpoint()
	spawned, breaks, watches := s.spawned, s.interp.breaks, s.interp.watches
	return func() {
		variables()
		s.spawned, s.interp.breaks, s.interp.watches = spawned, breaks, watches
	}
}

// summarize returns the text of a command on one short line.
func summarize(text string) string { return shorten(text, 80) }

func shorten(text string, most int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > most {
		line = append(line[:most-1], '…')
	}
	return string(line)
}

func (r *runner) prepare(st *statement) (prepared, error) {
	p, ok := r.plans[st]
	if reason := r.interp.refusals[st.name]; reason != "" {
		return p, errors.New(reason)
	}
	if !ok || !p.Fresh() {
		p.compiler = newCompiler(r)
		p.edits, p.skipsUndo = st.effect == effectEdit, st.skipsUndo
		var err error
		if p.run, err = st.planner(p.compiler); err != nil {
			return p, err
		}
		r.plans[st] = p
	}
	if (p.edits || st.effect == effectControl) && r.readOnly() {
		return p, errReadOnly
	}
	return p, nil
}

func (r *runner) readOnly() bool {
	return r.session != nil && (r.session.options.ReadOnly || r.request.ReadOnly)
}

func (r *runner) start(p prepared) error {
	if err := p.Start(); err != nil {
		return err
	}
	return p.run(r)
}

// withTx calls fn with tx as the open transaction.
func (r *runner) withTx(tx *journal.Tx, fn func() error) error {
	r.env.Tx, r.env.Ctx, r.env.MaxBytes = tx, r.ctx, r.byteLimit()
	defer func() { r.env.Tx = nil }()
	if r.session == nil {
		return fn()
	}
	r.env.Spawned = r.session.spawned
	if !r.readOnly() {
		defer func() { r.session.spawned = r.env.Spawned }()
	}
	return fn()
}

// view calls fn in a transaction that only reads. The caller has the lock.
func (r *runner) view(fn func() error) error {
	return r.world.View(r.ctx, func(tx *journal.Tx) error {
		// Reading leaves the world's random numbers alone, and still gets new ones each time.
		tx.Stream = "look " + strconv.Itoa(r.session.randomReads)
		err := r.withTx(tx, fn)
		if tx.UsedRand() {
			r.session.randomReads++
		}
		return err
	})
}

// lockAndView is view with the lock taken.
func (r *runner) lockAndView(fn func() error) error {
	return r.locked(func() error { return r.view(fn) })
}

// afterTx has fn run once the command's own transaction is over and the lock is free.
func (r *runner) afterTx(fn func() error) error {
	r.continuation = fn
	return nil
}

// withSummary runs fn with one confirmation for all its edits.
func (r *runner) withSummary(fn func() error) error {
	r.summaryDepth++
	err := fn()
	r.summaryDepth--
	if r.summaryDepth == 0 && r.env.Tx == nil && r.unconfirmed > 0 {
		r.note("made %s", names.Count(r.unconfirmed, "edit"))
		r.unconfirmed = 0
	}
	return err
}

func (r *runner) note(format string, args ...any) {
	r.emit(protocol.Note{Text: fmt.Sprintf(format, args...)})
}

func (r *runner) warn(format string, args ...any) {
	r.emit(protocol.Note{Text: fmt.Sprintf(format, args...), Warning: true})
}

// confirm sets the confirmation of the running edit.
func (r *runner) confirm(format string, args ...any) {
	r.confirmation = func(*journal.Entry) string { return fmt.Sprintf(format, args...) }
}

// confirmChanged confirms the running edit with the number of entities that it changed.
func (r *runner) confirmChanged() {
	r.confirmation = func(e *journal.Entry) string {
		var parts []string
		for p := range e.Patches() {
			if p.Old.Layout.Resource {
				parts = append(parts, names.Quote(p.Old.Layout.Name))
			}
		}
		if n := e.Touched(); n > 0 || parts == nil {
			parts = append(parts, names.Count(n, "entity"))
		}
		return "changed " + strings.Join(parts, " and ")
	}
}

func refOrZero(tx *journal.Tx, e schema.Entity) schema.Ref {
	if e == 0 {
		return schema.Ref{}
	}
	return tx.Ref(e)
}

// tx returns the open transaction.
func (r *runner) tx() *journal.Tx { return r.env.Tx }
