package interp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the commands that define, drop, enable and disable systems.

// maxSystems limits the systems of a world. History keeps a copy of their list for each change to it.
const maxSystems = 4096

// systemSpec is a parsed system command.
type systemSpec struct {
	syntax.Span
	name     syntax.Name
	reads    []syntax.Name
	writes   []syntax.Name
	every    journal.Interval
	always   bool
	parallel bool
	before   syntax.Name
	after    syntax.Name
	body     []*statement
}

// systemSpec reads what follows the word "system", which is at start.
func (p *parser) systemSpec(start syntax.Span) *systemSpec {
	s := &systemSpec{name: p.Name("a name for the system")}
	if s.name.Value == "" {
		p.Fail(s.name.Span, "a name cannot be empty")
	}
	for !p.Peek().Is("{") {
		switch {
		case p.Clause("reads"):
			s.reads = append(s.reads, p.nameList("a component")...)
		case p.Clause("writes"):
			s.writes = append(s.writes, p.nameList("a component")...)
		case p.Clause("every"):
			s.every = p.interval()
		case p.Clause("always"):
			s.always = true
		case p.Clause("parallel"):
			s.parallel = true
		case p.Clause("before"):
			s.before = p.Name("a system")
		case p.Clause("after"):
			s.after = p.Name("a system")
		default:
			p.Want("{ or one of reads, writes, every, always, parallel, before, after")
		}
	}
	s.body = p.transactionBlock(inSystem)
	s.Span = p.Since(start)
	return s
}

// declaresAccess reports whether the system has a reads or a writes clause.
func (spec *systemSpec) declaresAccess() bool { return spec.reads != nil || spec.writes != nil }

// storedScript returns a command in the form that a world stores: its source and captured variables.
func storedScript(command syntax.Span, captured *schema.Object) *journal.Script {
	src := command.AsSource()
	if src.File == "" {
		// AsSource pads the text to keep its columns, which are of no use without a file.
		src.Text = command.Text()
	}
	return &journal.Script{Source: strings.Clone(src.Text), Vars: captured, File: src.File, Line: src.Line}
}

func parseSystem(p *parser) checker {
	spec := p.systemSpec(p.word)
	return fixedChecker(func(r *runner) error { return r.defineSystem(spec) })
}

// defineSystem adds a script system, or replaces the one that has the same name.
func (r *runner) defineSystem(spec *systemSpec) error {
	meta := &r.tx().Meta
	existing := meta.Index(spec.name.Value)
	if existing >= 0 && meta.Systems[existing].Native() {
		return spec.name.Errorf("%s is the game's own system; disable it, and give yours another name", spec.name.Text())
	}
	if existing < 0 && len(meta.Systems) >= maxSystems {
		return spec.name.Errorf("a world can have at most %d systems", maxSystems)
	}
	visible := r.visibleValues()
	analysis, err := r.analyzeSystem(spec, visible)
	if err != nil {
		return err
	}

	sys := &journal.System{
		Name:     spec.name.Value,
		Every:    spec.every,
		Always:   spec.always,
		Parallel: spec.parallel,
		Declared: spec.declaresAccess() || spec.parallel,
		Script:   storedScript(spec.Span, capturedValues(visible, analysis.vars)),
	}
	if err := r.tx().Meter.Reserve(sys.Bytes()); err != nil {
		return err
	}
	if spec.declaresAccess() {
		sys.Reads, sys.Writes = analysis.declared.names(nil)
		r.warnUndeclared(spec, sys, analysis.used)
	} else {
		sys.Reads, sys.Writes = analysis.used.names(r.tx())
	}

	if existing >= 0 {
		r.confirm("redefined system %s", names.Quote(sys.Name))
	} else {
		r.confirm("defined system %s", names.Quote(sys.Name))
	}
	err = meta.Put(sys, spec.before.Value, spec.after.Value)
	return cmp.Or(spec.before, spec.after, spec.name).Wrap(err)
}

// visibleValues returns the value of every variable in scope, ordered by name.
func (r *runner) visibleValues() *schema.Object {
	values := &schema.Object{}
	visible := r.env.Scope.Visible()
	for _, name := range slices.Sorted(maps.Keys(visible)) {
		values.Keys = append(values.Keys, name)
		values.Values = append(values.Values, r.env.Read(visible[name]))
	}
	return values
}

// capturedValues returns those of the visible variables that a system uses.
func capturedValues(visible *schema.Object, used map[string]bool) *schema.Object {
	captured := &schema.Object{}
	for i, name := range visible.Keys {
		if used[name.(string)] {
			captured = captured.With(name, visible.Values[i])
		}
	}
	return captured
}

// warnUndeclared warns of each table that a system uses in a way that it has not declared.
func (r *runner) warnUndeclared(spec *systemSpec, sys *journal.System, used access) {
	reads, writes := used.names(nil)
	undeclaredReads := without(reads, slices.Concat(sys.Reads, sys.Writes))
	undeclaredWrites := without(writes, sys.Writes)
	for _, name := range slices.Concat(undeclaredReads, undeclaredWrites) {
		r.warn("system %s will fail where it uses %s in a way that it has not declared", spec.name.Text(), names.Quote(name))
	}
}

func (r *runner) dropSystem(name syntax.Name) error {
	sys, err := r.resolveSystem(name)
	if err != nil {
		return err
	}
	if sys.Native() {
		return fmt.Errorf("%s is the game's own system; disable it instead", names.Quote(sys.Name))
	}
	r.tx().Meta.Drop(sys.Name)
	r.confirm("dropped system %s", names.Quote(sys.Name))
	return nil
}

// parseToggle returns the parse function of enable or disable. The confirmation starts with verb.
func parseToggle(enable bool, verb string) func(*parser) checker {
	return func(p *parser) checker {
		systems := p.nameList("a system")
		return fixedChecker(func(r *runner) error {
			var toggled []string
			for _, name := range systems {
				sys, err := r.resolveSystem(name)
				if err != nil {
					return err
				}
				if sys.Builtin && !enable {
					return name.Wrap(fmt.Errorf("%s is one of the engine's own systems, and the game could crash without it",
						names.Quote(sys.Name)))
				}
				r.tx().Meta.Enable(sys.Name, enable)
				toggled = append(toggled, names.Quote(sys.Name))
			}
			r.confirm("%s %s", verb, strings.Join(toggled, ", "))
			return nil
		})
	}
}

// resolveSystem returns the system with the given name.
func (r *runner) resolveSystem(name syntax.Name) (*journal.System, error) {
	sys, err := r.tx().Meta.Resolve(name.Value)
	return sys, name.Wrap(err)
}
