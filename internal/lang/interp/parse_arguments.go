package interp

import (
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
	list := []syntax.Name{p.Name(what)}
	for p.Comma() {
		list = append(list, p.Name(what))
	}
	return list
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
