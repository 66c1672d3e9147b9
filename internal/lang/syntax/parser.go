package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/ecsctl/ecsctl/internal/names"
)

// MaxNesting bounds brackets, and blocks.
const MaxNesting = 50

// Parser reads one source. Its methods end the parse on the first error.
type Parser struct {
	// Continued lets a line that starts with a clause word continue the one
	// before, as in a file.
	Continued bool

	src      *Source
	pos      int // the end of the last token taken
	depth    int // of brackets
	nesting  int // of Nested
	warnings []*Error
}

// Parse calls read with a parser for src.
func Parse(src *Source, read func(*Parser)) (warnings []*Error, err error) {
	p := &Parser{src: src}
	src.index()
	defer func() {
		if r := recover(); r != nil {
			failure, ok := r.(*Error)
			if !ok {
				panic(r)
			}
			err = failure
		}
	}()
	for at, r := range src.Text {
		if r == utf8.RuneError && !strings.HasPrefix(src.Text[at:], string(utf8.RuneError)) {
			p.Fail(p.span(at, at+1), "the text is not UTF-8")
		}
	}
	read(p)
	return p.warnings, nil
}

func (p *Parser) span(from, to int) Span { return Span{p.src, from, to} }

// Fail ends the parse with an error.
func (p *Parser) Fail(at Span, format string, args ...any) {
	panic(&Error{Span: at, Err: fmt.Errorf(format, args...)})
}

func (p *Parser) incomplete(at Span, message string) {
	panic(&Error{Span: at, Err: errors.New(message), Incomplete: true})
}

// misfit ends the parse at a token that does not belong, with advice if it is a known habit.
func (p *Parser) misfit(at Span, message string) {
	if advice := names.SyntaxHint(at.Text()); advice != "" {
		p.Fail(at, "%s; %s", message, advice)
	}
	panic(&Error{Span: at, Err: errors.New(message), Misshapen: true})
}

func (p *Parser) warn(at Span, message string) {
	if last := len(p.warnings) - 1; last < 0 || p.warnings[last].From < at.From {
		p.warnings = append(p.warnings, &Error{Span: at, Err: errors.New(message)})
	}
}

// Want ends the parse, saying what should have come next.
func (p *Parser) Want(what string) {
	switch t := p.Peek(); {
	case t.Kind == EOF && p.depth+p.nesting > 0:
		p.incomplete(p.span(p.pos, p.pos), "want "+what+", but the text ends")
	case t.Kind == EOF || t.Kind == Newline:
		p.misfit(p.span(p.pos, p.pos), "want "+what)
	default:
		p.misfit(t.Span, "want "+what+", not "+t.Text())
	}
}

// floorDivisionPattern matches a comment such as "// 2", which was probably meant as Python's
// floor division.
var floorDivisionPattern = regexp.MustCompile(`^// *\d+(\.\d+)?\s*$`)

// skipTrivia returns the first token at or after offset that is not a comment, nor a line break
// inside brackets. The token may be invalid or unfinished.
func (p *Parser) skipTrivia(offset int) Token {
	inBrackets := p.depth > 0
	for {
		t := p.src.scan(offset, inBrackets)
		switch {
		case t.Kind == Comment && t.Unfinished:
			p.incomplete(p.span(t.From, t.From+len("/*")), "this comment is never closed")
		case t.Kind == Comment:
			if !firstOnLine(p.src.Text, t.From) && floorDivisionPattern.MatchString(t.Text()) {
				p.warn(t.Span, "// starts a comment; for whole division, write floor(a / b)")
			}
		case t.Kind != Newline || !inBrackets:
			return t
		}
		offset = t.To
	}
}

// lex returns the first token at or after offset that matters to the grammar. It ends the parse if
// that token is invalid or unfinished.
func (p *Parser) lex(offset int) Token {
	t := p.skipTrivia(offset)
	switch {
	case t.Kind == Invalid:
		char, _ := utf8.DecodeRuneInString(t.Text())
		p.Fail(t.Span, "unexpected character %q", char)
	case t.Unfinished && t.Text() == "@":
		p.Fail(t.Span, `want an id or a name after @, as in @12, @hero or @"Main Camera"`)
	case t.Unfinished:
		quoted := t.Span
		if t.Kind == Entity {
			quoted.From += len("@")
		}
		multiline := quoted.Text()[0] == '`'
		panic(&Error{Span: quoted, Err: errors.New("this string is never closed"), Incomplete: multiline})
	}
	return t
}

// unquote returns the value of a string token, as expr reads it.
func (p *Parser) unquote(s Span) string {
	tokens, err := lexer.Lex(file.NewSource(s.Text()))
	if bad, ok := errors.AsType[*file.Error](err); ok {
		p.Fail(s, "bad string: %s", bad.Message)
	}
	return tokens[0].Value
}

// Peek returns the next token.
func (p *Parser) Peek() Token { return p.lex(p.pos) }

// After returns the token that follows t.
func (p *Parser) After(t Token) Token { return p.lex(t.To) }

// Next takes the next token.
func (p *Parser) Next() Token {
	t := p.Peek()
	p.pos = t.To
	return t
}

// Since returns the span from start to the last token taken.
func (p *Parser) Since(start Span) Span { return p.span(start.From, max(p.pos, start.From)) }

// Here returns the empty span where the next token starts, without reading it.
func (p *Parser) Here() Span {
	at := p.skipTrivia(p.pos).From
	return p.span(at, at)
}

// Accept takes the next token if it is the given symbol or word.
func (p *Parser) Accept(text string) bool {
	t := p.Peek()
	if t.Is(text) {
		p.pos = t.To
	}
	return t.Is(text)
}

// Expect is [Parser.Accept] for a token that must be there.
func (p *Parser) Expect(text string) {
	if !p.Accept(text) {
		p.Want(text)
	}
}

// AtClause reports whether one of the clause words comes next.
func (p *Parser) AtClause(words ...string) bool {
	_, ok := p.clause(words)
	return ok
}

// Clause takes a clause word if it comes next.
func (p *Parser) Clause(word string) bool {
	t, ok := p.clause([]string{word})
	if ok {
		p.pos = t.To
	}
	return ok
}

func (p *Parser) clause(words []string) (Token, bool) {
	t := p.Peek()
	for t.Kind == Newline && (p.Continued || words[0] == "else") {
		t = p.After(t)
	}
	return t, slices.ContainsFunc(words, t.Is) && !strings.HasPrefix(p.src.Text[t.To:], ".")
}

// SkipLines passes over line ends.
func (p *Parser) SkipLines() {
	for p.Peek().Kind == Newline {
		p.Next()
	}
}

// More passes over line ends after a token that needs something to follow it.
func (p *Parser) More() {
	last := p.span(p.pos-1, p.pos)
	p.SkipLines()
	if p.Peek().Kind == EOF {
		p.incomplete(last, "the text ends too soon")
	}
}

// Comma takes a comma if it comes next, and the line ends after it.
func (p *Parser) Comma() bool {
	ok := p.Accept(",")
	if ok && p.depth == 0 {
		p.More()
	}
	return ok
}

// AtEnd reports whether the command ends here.
func (p *Parser) AtEnd() bool {
	at := p.skipTrivia(p.pos).From
	return at == len(p.src.Text) || strings.IndexByte("\n;}", p.src.Text[at]) >= 0
}

// End checks that the command ends here.
func (p *Parser) End() {
	if p.AtEnd() {
		return
	}
	switch t := p.Peek(); {
	case t.Is("="):
		p.Fail(t.Span, "unexpected =; compare with ==, and assign with set")
	case t.Is("{") && t.From == p.pos:
		p.Fail(t.Span, "unexpected {; a component such as health{hp: 3} belongs only in spawn, ensure and add")
	default:
		p.misfit(t.Span, "unexpected "+t.Text())
	}
}

// Nested reads a part that holds lines or other parts like itself.
func (p *Parser) Nested(read func()) {
	p.nesting++
	if p.nesting > MaxNesting {
		p.Fail(p.Here(), "this nests more than %d deep", MaxNesting)
	}
	read()
	p.nesting--
}

// Bracketed reads a part between two brackets, in which line ends do not count.
func (p *Parser) Bracketed(open, shut string, read func()) {
	p.Expect(open)
	p.depth++
	p.Nested(read)
	p.Expect(shut)
	p.depth--
}

// Name is a name that a user wrote, bare or quoted.
type Name struct {
	Value string
	Span
}

// Name takes a name. what describes it in the error.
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

// EntityName takes a name that may be written with an @.
func (p *Parser) EntityName() Name {
	t := p.Peek()
	if t.Kind != Entity {
		return p.Name("a name, such as @hero")
	}
	literal := p.entity(p.Next())
	if literal.ID != "" {
		p.Fail(t.Span, `%s is an id, not a name; a name that starts with a digit needs quotes: @"%s"`, t.Text(), t.Text()[1:])
	}
	return Name{literal.Name, t.Span}
}

// Integer takes a whole number that is not negative.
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

// File takes a quoted name, an expression in brackets, or a bare word up to a space or semicolon.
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
