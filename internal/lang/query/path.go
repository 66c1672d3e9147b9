package query

import (
	"errors"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Path is a compiled expression that names a place that can be assigned: a component, a resource, a
// variable, or a part of one.
type Path struct {
	*Program
	// Home is the component or resource that holds the place, if that is known at compile time.
	Home *journal.Table
	// Own is set if the place is in a component of the current entity.
	Own bool

	// The path starts at table or variable if one is set, and otherwise at the entity that root
	// gives.
	table    *journal.Table
	variable string
	root     *Program
	steps    []*Program // the field names, indexes and keys that follow
}

// Path compiles e as a path.
func (c *Compiler) Path(e *syntax.Expr, self Self) (*Path, error) {
	whole, err := c.Value(e, self)
	if err != nil {
		return nil, err
	}
	p := &Path{Program: whole, Home: whole.term.rootTable}

	rootNode, stepNodes := splitPath(e.Tree)
	if p.root, err = c.Value(e.Part(rootNode), self); err != nil {
		return nil, err
	}
	for _, n := range stepNodes {
		step, err := c.Value(e.Part(n), self)
		if err != nil {
			return nil, err
		}
		p.steps = append(p.steps, step)
	}

	id, isName := rootNode.(*ast.IdentifierNode)
	isVariable := false
	if isName && id.Value != "self" {
		_, isVariable = c.Vars[id.Value]
	}
	switch class := classOf(p.root.Type); {
	case isVariable:
		p.variable = id.Value
	case p.root.term.component != nil:
		p.table = p.root.term.component
	case class != anEntity && class != unknown:
		return nil, e.Errorf("%s is not a component, a field or a variable", e.Text())
	}

	// The first test also covers a tag, which is false and not nil when it is absent.
	required := whole.term.nilWithout
	startsAtHome := p.Home != nil && len(required) > 0 && required[0] == p.Home
	p.Own = whole.term.own.table != nil || (startsAtHome && !p.leavesEntity())
	return p, nil
}

// Wrap gives err the position of p. It formats an [Absent] now, so that the error outlives the
// transaction.
func (p *Path) Wrap(err error) error {
	if absent, ok := errors.AsType[Absent](err); ok {
		text := absent.Error()
		err = Absent{func() string { return text }}
	}
	return p.Program.Wrap(err)
}

// Accepts returns an error if the type of v can never be assigned to p. The operator is "" for =,
// "+" for +=, and so on.
func (p *Path) Accepts(operator string, v *Program) error {
	want := classOf(p.Type)
	switch {
	case IsVectorType(p.Type) && (operator == "+" || operator == "-"):
		return p.acceptsVector(v)
	case IsVectorType(p.Type) && operator != "":
		want = aNumber
	case operator == "" && classOf(v.Type) == aString && want == aNumber && p.Type.Required().Name != "":
		return nil // a named number type, such as a duration, may be written as a string
	case operator == "", want == unknown, want == aNumber: // v must be of the same class as p
	case operator == "-" && (want == aList || want == anObject):
		want = aList // the items or keys to remove
	case operator != "+" || (want != aString && want != aList && want != anObject):
		return p.Errorf("%s is %s, so %s= does not apply", p.Text(), want, operator)
	}
	if got := classOf(v.Type); want != unknown && got != unknown && got != want {
		return v.Errorf("want %s for %s, but %s is %s", want, p.Text(), v.Text(), got)
	}
	return nil
}

// InWorld reports whether the place may be in the world, and not only in a variable.
func (p *Path) InWorld() bool {
	if p.Home != nil || p.variable == "" || len(p.steps) > 1 {
		return true
	}
	class := classOf(p.root.Type)
	mayBeEntity := class == anEntity || class == unknown
	return len(p.steps) == 1 && mayBeEntity
}

// DisjointFrom reports whether p and other, both within the current entity, are sure to be different places.
func (p *Path) DisjointFrom(other *Path) bool {
	if p.Home != other.Home {
		return true
	}
	if p.table == nil || other.table == nil || len(p.steps) == 0 || len(other.steps) == 0 {
		return false
	}
	a, aNamed := p.steps[0].term.value.(string)
	b, bNamed := other.steps[0].term.value.(string)
	return aNamed && bNamed && !strings.EqualFold(a, b)
}

// leavesEntity reports whether p may follow a reference out of the component that it starts in.
func (p *Path) leavesEntity() bool {
	steps := p.steps
	if p.table == nil {
		if p.root.term.level == nil {
			return true
		}
		steps = steps[1:] // the path starts with self, so its first step is the component
	}

	t := p.Home.Type
	for ; len(steps) > 0; steps = steps[1:] {
		name, _ := steps[0].term.value.(string)
		t = t.Required()
		if t.Elem != nil {
			t = t.Elem
		} else if i, err := t.Field(name); err == nil && t.Kind == schema.KindStruct {
			t = t.Fields[i].Type
		} else {
			return true
		}
	}
	return p.table != nil && p.table != p.Home
}

// Resolve evaluates p for the current entity. The entity of the resulting place may be dead, or
// lack the component.
func (p *Path) Resolve() (Place, error) {
	env := p.env
	at := Place{Table: p.table, Variable: p.variable, env: env}
	switch {
	case p.table != nil:
		at.Type = p.table.Type
		if !p.table.Resource {
			at.Entity = env.current[0]
		}
	case p.variable != "":
		at.Type = p.root.Type
	default:
		v, err := p.root.Eval()
		if err != nil {
			return at, err
		}
		if v == nil {
			return at, Absent{func() string { return p.root.Text() + " is nil" }}
		}
		if at.Entity, err = as[schema.Entity](v, anEntity); err != nil {
			return at, p.root.Wrap(err)
		}
	}

	for _, step := range p.steps {
		key, err := step.Eval()
		if err == nil {
			at, err = at.step(key)
		}
		if _, absent := errors.AsType[Absent](err); absent {
			return at, err
		} else if err != nil {
			return at, step.Wrap(err)
		}
	}
	return at, nil
}
