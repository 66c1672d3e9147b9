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

// systemSpec is a parsed system command.
type systemSpec struct {
	syntax.Span
	name             syntax.Name
	reads, writes    []syntax.Name
	every            journal.Interval
	always, parallel bool
	before, after    syntax.Name
	body             []*statement
}

// systemSpec reads what follows the word system, which is at start.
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

func parseSystem(p *parser) planner {
	spec := p.systemSpec(p.word)
	return func(c *compiler) (plan, error) { return func(r *runner) error { return r.defineSystem(spec) }, nil }
}

func (r *runner) defineSystem(spec *systemSpec) error {
	m := &r.tx().Meta
	at := m.Index(spec.name.Value)
	if at >= 0 && m.Systems[at].Native() {
		return spec.name.Errorf("%s is the game's own system; disable it, and give yours another name", spec.name.Text())
	}
	outer := &schema.Object{}
	visible := r.env.Scope.Visible()
	for _, name := range slices.Sorted(maps.Keys(visible)) {
		outer.Keys, outer.Values = append(outer.Keys, name), append(outer.Values, r.env.Read(visible[name]))
	}
	found, err := r.analyzeSystem(spec, outer)
	if err != nil {
		return err
	}
	captured := &schema.Object{}
	for i, name := range outer.Keys {
		if found.vars[name.(string)] {
			captured = captured.With(name, outer.Values[i])
		}
	}
	src := spec.Alone()
	if src.File == "" {
		src.Text = spec.Text() // with no file to look in, its column is of no use
	}
	sys := &journal.System{
		Name: spec.name.Value, Every: spec.every, Always: spec.always, Parallel: spec.parallel,
		Declared: spec.reads != nil || spec.writes != nil || spec.parallel,
		Script:   &journal.Script{Source: src.Text, Vars: captured, File: src.File, Line: src.Line},
	}
	sys.Reads, sys.Writes = found.used.names(r.tx())
	if spec.reads != nil || spec.writes != nil {
		reads, writes := found.used.names(nil)
		sys.Reads, sys.Writes = found.declared.names(nil)
		for _, name := range slices.Concat(reads, writes) {
			if !slices.Contains(sys.Writes, name) && (slices.Contains(writes, name) || !slices.Contains(sys.Reads, name)) {
				r.warn("system %s will fail where it uses %s in a way that it has not declared", spec.name.Text(), names.Quote(name))
			}
		}
	}
	r.confirm("defined system %s", names.Quote(sys.Name))
	if at >= 0 {
		r.confirm("redefined system %s", names.Quote(sys.Name))
	}
	return cmp.Or(spec.before, spec.after, spec.name).Wrap(m.Put(sys, spec.before.Value, spec.after.Value))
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

func parseToggle(on bool, done string) func(*parser) planner {
	return func(p *parser) planner {
		systems := p.nameList("a system")
		return func(c *compiler) (plan, error) {
			return func(r *runner) error {
				var toggled []string
				for _, name := range systems {
					sys, err := r.resolveSystem(name)
					if err != nil {
						return err
					}
					r.tx().Meta.Enable(sys.Name, on)
					toggled = append(toggled, names.Quote(sys.Name))
				}
				r.confirm("%s %s", done, strings.Join(toggled, ", "))
				return nil
			}, nil
		}
	}
}

// resolveSystem returns the system with the given name.
func (r *runner) resolveSystem(name syntax.Name) (*journal.System, error) {
	sys, err := r.tx().Meta.Resolve(name.Value)
	return sys, name.Wrap(err)
}
