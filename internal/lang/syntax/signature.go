package syntax

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Signature is the name and the parameters of a function or procedure.
type Signature struct {
	Name       Name
	Parameters []string
}

// Signature consumes "NAME(a, b)".
func (p *Parser) Signature() Signature {
	s := Signature{Name: p.Name("a name")}
	if !names.Bare(s.Name.Value) {
		p.Fail(s.Name.Span, "%s cannot be called, so choose a name that is a plain word", s.Name.Text())
	}
	p.List(func() {
		name := p.Name("a parameter")
		switch {
		case !names.Bare(name.Value) || name.Value == "self":
			p.Fail(name.Span, "%s cannot be the name of a parameter", name.Text())
		case slices.Contains(s.Parameters, name.Value):
			p.Fail(name.Span, "%s is listed twice", name.Text())
		}
		s.Parameters = append(s.Parameters, name.Value)
	})
	return s
}

// List consumes a list in parentheses, and calls readItem for each of its items.
func (p *Parser) List(readItem func()) {
	p.Bracketed("(", ")", func() {
		for !p.Peek().Is(")") {
			readItem()
			if !p.Comma() {
				return
			}
		}
	})
}

// Function consumes "NAME(a, b) = E".
func (p *Parser) Function() (Signature, *Expr) {
	signature := p.Signature()
	p.Expect("=")
	p.More()
	return signature, p.Expr()
}
