package interp

import (
	"go/token"
	"strconv"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file reads the kinds of argument that several commands take.

// optionalClause reads word and the expression after it. It returns nil if word does not come next.
func (p *parser) optionalClause(word string) *syntax.Expr {
	if p.Clause(word) {
		return p.Expr()
	}
	return nil
}

// optionalExpr reads an expression, or returns nil at the end of the command.
func (p *parser) optionalExpr() *syntax.Expr {
	if p.AtEnd() {
		return nil
	}
	return p.Expr()
}

// nameList reads one or more names, separated by commas. An error calls each name what.
func (p *parser) nameList(what string) []syntax.Name {
	list := []syntax.Name{p.componentName(what)}
	for p.Comma() {
		list = append(list, p.componentName(what))
	}
	return list
}

// componentName reads a name, which may be that of a Go type with its package, such as params.Stores.
func (p *parser) componentName(what string) syntax.Name {
	first := p.Peek()
	name := p.Name(what)
	dot := p.Peek()
	if first.Kind != syntax.Word || !dot.Is(".") || dot.From != first.To {
		return name
	}
	if second := p.After(dot); second.Kind == syntax.Word && token.IsExported(second.Text()) {
		p.Next()
		p.Next()
		name.Span = p.Since(first.Span)
		name.Value += "." + second.Text()
	}
	return name
}

// variable reads the name of a new variable.
func (p *parser) variable() string {
	name := p.Name("the name of a variable")
	if !names.Bare(name.Value) || name.Value == "self" {
		p.Fail(name.Span, "%s cannot be the name of a variable", name.Text())
	}
	return name.Value
}

// interval reads a duration, such as 250ms, 1.5s or 3 ticks.
func (p *parser) interval() journal.Interval {
	number := p.Peek()
	if number.Kind != syntax.Number {
		p.Want("a duration, such as 250ms, 1.5s or 3 ticks")
	}
	p.Next()

	var interval journal.Interval
	var err error
	if p.Accept("ticks") || p.Accept("tick") {
		interval.Ticks, err = strconv.ParseInt(number.Text(), 10, 64)
	} else {
		interval.Duration, err = time.ParseDuration(number.Text())
	}
	if err != nil || interval == (journal.Interval{}) {
		p.Fail(p.Since(number.Span), "want a duration above zero, such as 250ms, 1.5s or 3 ticks")
	}
	return interval
}
