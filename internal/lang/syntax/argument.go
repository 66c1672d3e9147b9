package syntax

import (
	"strconv"
	"strings"
	"unicode"
)

// Name is a name that a user wrote, bare or quoted.
type Name struct {
	Value string
	Span
}

// Name consumes a name. If none comes next, the error asks for what.
func (p *Parser) Name(what string) Name {
	switch t := p.Peek(); t.Kind {
	case Word:
		return Name{p.Next().Text(), t.Span}
	case String:
		return Name{p.unquote(p.Next().Span), t.Span}
	}
	p.Want(what)
	return Name{}
}

// EntityName consumes the name of an entity, with or without an @.
func (p *Parser) EntityName() Name {
	t := p.Peek()
	if t.Kind != Entity {
		return p.Name("a name, such as @hero")
	}
	literal := p.entityLiteral(p.Next())
	if literal.Func != "" {
		p.Fail(t.Span, "a name cannot be computed here")
	}
	if literal.ID != "" {
		p.Fail(t.Span, `%s is an id, not a name; a name that starts with a digit needs quotes: @"%s"`,
			t.Text(), t.Text()[1:])
	}
	return Name{literal.Name, t.Span}
}

// Integer consumes a whole number that is not negative. If none comes next, the error asks for
// what.
func (p *Parser) Integer(what string) (int64, Span) {
	t := p.Peek()
	n, err := strconv.ParseInt(t.Text(), 10, 64)
	if err != nil {
		p.Want(what)
	}
	return n, p.Next().Span
}

// File is the name of a file, or an expression that gives one.
type File struct {
	Path string
	Expr *Expr
	Span
}

// File consumes a file argument: a quoted name, an expression in parentheses, or bare text up to
// the next space or semicolon.
func (p *Parser) File() File {
	start := p.Here()
	rest := p.src.Text[start.From:]
	switch {
	case p.AtEnd():
		p.Want("a file")
	case startsWithQuote(rest):
		return File{Path: p.Name("a file").Value, Span: p.Since(start)}
	case rest[0] == '(':
		return File{Expr: p.Operand(), Span: p.Since(start)}
	}
	end := strings.IndexFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == ';' })
	if end < 0 {
		end = len(rest)
	}
	p.pos = start.From + end
	return File{Path: rest[:end], Span: p.Since(start)}
}
