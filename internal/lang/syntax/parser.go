package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/names"
)

// MaxNesting is how deeply brackets may nest, and how deeply blocks may.
const MaxNesting = 50

// Parser reads one source, token by token. On the first error its methods end the parse by
// panicking with an [*Error], which [Parse] recovers and returns.
type Parser struct {
	// Continued lets a line that starts with a clause word, such as where, continue the command on
	// the line before. It is set for files.
	Continued bool
	// ReadFile, if set, returns the content of a file that an expression passes to read.
	ReadFile func(File) any
	// Meter is charged for each token, and ends the parse if it runs out. It may be nil.
	Meter *budget.Meter

	src          *Source
	pos          int // the end of the last token consumed
	bracketDepth int // how many brackets are open
	nesting      int // how many calls of Nested are in progress
	tokens       int // how many tokens have been consumed
	warnings     []*Error
}

// Parse calls read with a parser for src. It returns the error that ended the parse, or else the
// warnings.
func Parse(src *Source, read func(*Parser)) (warnings []*Error, err error) {
	p := &Parser{src: src}
	src.indexLines()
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

// Lookahead calls read, and then puts the parser back where it was. It returns the error that ended
// read, if any.
func (p *Parser) Lookahead(read func()) (err error) {
	saved := *p
	defer func() {
		*p = saved
		if r := recover(); r != nil {
			failure, ok := r.(*Error)
			if !ok {
				panic(r)
			}
			err = failure
		}
	}()
	read()
	return nil
}

func (p *Parser) span(from, to int) Span { return Span{p.src, from, to} }

// Fail ends the parse with an error.
func (p *Parser) Fail(at Span, format string, args ...any) {
	panic(&Error{Span: at, Err: fmt.Errorf(format, args...)})
}

// failIncomplete ends the parse with an error that more input could fix.
func (p *Parser) failIncomplete(at Span, message string) {
	panic(&Error{Span: at, Err: errors.New(message), Incomplete: true})
}

// failUsage ends the parse at a token that does not belong. If the token is syntax from another
// language, the error has a hint about that. Otherwise it is marked as [Error.Misshapen].
func (p *Parser) failUsage(at Span, message string) {
	if advice := names.SyntaxHint(at.Text()); advice != "" {
		p.Fail(at, "%s; %s", message, advice)
	}
	panic(&Error{Span: at, Err: errors.New(message), Misshapen: true})
}

// warn records a warning, once even though looking ahead lexes the same text several times.
func (p *Parser) warn(at Span, message string) {
	if last := len(p.warnings) - 1; last < 0 || p.warnings[last].From < at.From {
		p.warnings = append(p.warnings, &Error{Span: at, Err: errors.New(message)})
	}
}

// Want ends the parse with an error that says what should have come next.
func (p *Parser) Want(what string) {
	switch t := p.Peek(); {
	case t.Kind == EOF && p.bracketDepth+p.nesting > 0:
		p.failIncomplete(p.span(p.pos, p.pos), "want "+what+", but the text ends")
	case t.Kind == EOF || t.Kind == Newline:
		p.failUsage(p.span(p.pos, p.pos), "want "+what)
	default:
		p.failUsage(t.Span, "want "+what+", not "+t.Text())
	}
}

// floorDivisionPattern matches a comment such as "// 2", which was probably meant as Python's
// floor division.
var floorDivisionPattern = regexp.MustCompile(`^// *\d+(\.\d+)?\s*$`)

// skipTrivia returns the first token at or after offset that is not a comment, nor a line break
// inside brackets. The token may be invalid or unfinished.
func (p *Parser) skipTrivia(offset int) Token {
	inBrackets := p.bracketDepth > 0
	for {
		t := p.src.scan(offset, inBrackets)
		switch {
		case t.Kind == Comment && t.Unfinished:
			p.failIncomplete(p.span(t.From, t.From+len("/*")), "this comment is never closed")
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
		p.rejectBackslashCommand(t)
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

// rejectBackslashCommand fails with advice if t starts one of psql's commands, such as \dt.
func (p *Parser) rejectBackslashCommand(t Token) {
	if t.Text() != `\` {
		return
	}
	word := p.span(t.From, p.src.scan(t.To, false).To)
	if advice := names.Commands.Hint(word.Text()); advice != "" {
		p.Fail(word, "unknown command %s; %s", word.Text(), advice)
	}
}

// unquote returns the value of a string token, as expr reads it.
func (p *Parser) unquote(s Span) string {
	tokens, err := lexer.Lex(file.NewSource(s.Text()))
	if bad, ok := errors.AsType[*file.Error](err); ok {
		p.Fail(s, "bad string: %s", bad.Message)
	}
	return tokens[0].Value
}

// Peek returns the next token without consuming it.
func (p *Parser) Peek() Token { return p.lex(p.pos) }

// After returns the token that follows t.
func (p *Parser) After(t Token) Token { return p.lex(t.To) }

// Next consumes and returns the next token.
func (p *Parser) Next() Token {
	t := p.Peek()
	p.pos = t.To
	p.chargeToken(t)
	return t
}

// chargeToken charges the meter for the tree that tokens become, a batch of tokens at a time.
func (p *Parser) chargeToken(t Token) {
	const (
		batch         = 256
		bytesPerToken = 400
	)
	if t.Kind == Newline {
		return
	}
	p.tokens++
	if p.tokens%batch != 0 {
		return
	}
	if err := cmp.Or(p.Meter.Err(), p.Meter.Reserve(batch*bytesPerToken)); err != nil {
		p.Fail(t.Span, "%w; send the text in smaller parts", err)
	}
}

// Since returns the span from start to the end of the last token consumed.
func (p *Parser) Since(start Span) Span { return p.span(start.From, max(p.pos, start.From)) }

// Here returns the empty span where the next token starts. That token need not be valid.
func (p *Parser) Here() Span {
	at := p.skipTrivia(p.pos).From
	return p.span(at, at)
}

// Accept consumes the next token if it is the given symbol or word, and reports whether it was.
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
	_, ok := p.peekClause(words)
	return ok
}

// Clause consumes the clause word if it comes next, and reports whether it did.
func (p *Parser) Clause(word string) bool {
	t, ok := p.peekClause([]string{word})
	if ok {
		p.pos = t.To
	}
	return ok
}

// peekClause returns the next token, and reports whether it is one of the words. It looks past line
// breaks if the command may continue there. A word followed by a dot is a path, and not a clause.
func (p *Parser) peekClause(words []string) (Token, bool) {
	t := p.Peek()
	for t.Kind == Newline && (p.Continued || words[0] == "else") {
		t = p.After(t)
	}
	return t, slices.ContainsFunc(words, t.Is) && !strings.HasPrefix(p.src.Text[t.To:], ".")
}

// SkipLines consumes any line breaks.
func (p *Parser) SkipLines() {
	for p.Peek().Kind == Newline {
		p.Next()
	}
}

// More consumes the line breaks after a token that needs something to follow it, such as an
// operator. It fails if the text ends there.
func (p *Parser) More() {
	last := p.span(p.pos-1, p.pos)
	p.SkipLines()
	if p.Peek().Kind == EOF {
		p.failIncomplete(last, "the text ends too soon")
	}
}

// Comma consumes a comma and the line breaks after it, and reports whether there was a comma.
func (p *Parser) Comma() bool {
	ok := p.Accept(",")
	if ok && p.bracketDepth == 0 {
		p.More()
	}
	return ok
}

// AtEnd reports whether the command ends here.
func (p *Parser) AtEnd() bool {
	at := p.skipTrivia(p.pos).From
	return at == len(p.src.Text) || strings.IndexByte("\n;}", p.src.Text[at]) >= 0
}

// End fails unless the command ends here.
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
		p.failUsage(t.Span, "unexpected "+t.Text())
	}
}

// Nested calls read for a recursive construct, such as a block. It fails beyond [MaxNesting]
// levels.
func (p *Parser) Nested(read func()) {
	p.nesting++
	if p.nesting > MaxNesting {
		p.Fail(p.Here(), "this nests more than %d deep", MaxNesting)
	}
	read()
	p.nesting--
}

// Bracketed calls read for the text between two brackets, in which line breaks are ignored.
func (p *Parser) Bracketed(opener, closer string, read func()) {
	p.Expect(opener)
	p.bracketDepth++
	p.Nested(read)
	p.Expect(closer)
	p.bracketDepth--
}
