package syntax

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Kind is a kind of token.
type Kind uint8

// The kinds of token.
const (
	EOF     Kind = iota
	Newline      // only outside brackets
	Word
	Number // or a duration
	String
	Entity // @12, @hero or @"Main Camera"
	Punct
)

// Token is a word or symbol.
type Token struct {
	Kind Kind
	Span
}

var (
	numberPattern = regexp.MustCompile(`^(0[xX]\w*|\d[\d_]*(\.\d[\d_]*)?([eE][+-]\d+)?([\pL\d_]|\.\d)*)`)
	digitsComment = regexp.MustCompile(`^// *\d+(\.\d+)?\s*$`)
	pairs         = []string{"?.", "??", "..", "**", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "::"}
)

// skip returns the offset of the next token from at on. It passes newlines inside brackets.
func (p *Parser) skip(at int) int {
	text := p.src.Text
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		rest := text[at:]
		switch {
		case r == '\n' && p.depth == 0:
			return at
		case unicode.IsSpace(r):
			at += size
		case strings.HasPrefix(rest, "//"), r == '#' && p.depth == 0 && firstOnLine(text, at):
			comment, _, _ := strings.Cut(rest, "\n")
			if !firstOnLine(text, at) && digitsComment.MatchString(comment) {
				p.warn(p.span(at, at+len(comment)), "// starts a comment; for whole division, write floor(a / b)")
			}
			at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				p.incomplete(p.span(at, at+2), "this comment is never closed")
			}
			at += end + 4
		default:
			return at
		}
	}
	return at
}

func firstOnLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

// lex returns the next token from at on.
func (p *Parser) lex(at int) Token {
	at = p.skip(at)
	rest := p.src.Text[at:]
	token := func(kind Kind, length int) Token { return Token{kind, p.span(at, at+length)} }
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return token(EOF, 0)
	case r == '\n':
		return token(Newline, 1)
	case r >= '0' && r <= '9':
		return token(Number, len(numberPattern.FindString(rest)))
	case names.IsWordRune(r):
		return token(Word, wordLength(rest))
	case isQuote(rest):
		return token(String, p.stringLength(at))
	case r == '@' && isQuote(rest[1:]):
		return token(Entity, 1+p.stringLength(at+1))
	case r == '@' && wordLength(rest[1:]) == 0:
		p.Fail(p.span(at, at+1), `want an id or a name after @, as in @12, @hero or @"Main Camera"`)
	case r == '@':
		return token(Entity, 1+wordLength(rest[1:]))
	}
	for _, pair := range pairs {
		if strings.HasPrefix(rest, pair) {
			return token(Punct, 2)
		}
	}
	if !strings.ContainsRune("()[]{},;:.?+-*/%^<>=!|&#", r) {
		p.Fail(p.span(at, at+size), "unexpected character %q", r)
	}
	return token(Punct, size)
}

func wordLength(text string) int {
	if end := strings.IndexFunc(text, func(r rune) bool { return !names.IsWordRune(r) }); end >= 0 {
		return end
	}
	return len(text)
}

func isQuote(text string) bool { return text != "" && strings.IndexByte("\"'`", text[0]) >= 0 }

func (p *Parser) stringLength(at int) int {
	text := p.src.Text[at:]
	raw := text[0] == '`'
	i := 1
	for ; i < len(text) && (raw || text[i] != '\n'); i++ {
		switch {
		case text[i] == '\\' && !raw, raw && strings.HasPrefix(text[i:], "``"):
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	panic(&Error{Span: p.span(at, at+min(i, len(text))), Err: errors.New("this string is never closed"), Incomplete: raw})
}

// unquote returns the value of a string token, as expr reads it.
func (p *Parser) unquote(s Span) string {
	tokens, err := lexer.Lex(file.NewSource(s.Text()))
	if bad := (*file.Error)(nil); errors.As(err, &bad) {
		p.Fail(s, "bad string: %s", bad.Message)
	}
	return tokens[0].Value
}

// Substitute returns text with each variable that has a literal replaced by it.
// That is for people to read, and never to run.
func Substitute(text string, literals map[string]string) string {
	if len(literals) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	_, _ = Parse(&Source{Text: text}, func(p *Parser) { // what does not lex stays as it is
		for last := p.Next(); last.Kind != EOF; last = p.Next() {
			t := p.Peek()
			isField := last.Is(".") || ((last.Is("{") || last.Is(",")) && p.After(t).Is(":"))
			if literal, ok := literals[t.Text()]; ok && t.Kind == Word && !isField {
				out.WriteString(text[done:t.From] + literal)
				done = t.To
			}
		}
	})
	return out.String() + text[done:]
}

// Tokens returns the tokens of text, as far as it lexes.
func Tokens(text string) (all []Token) {
	_, _ = Parse(&Source{Text: text}, func(p *Parser) {
		for t := p.Next(); t.Kind != EOF; t = p.Next() {
			all = append(all, t)
		}
	})
	return all
}

// Rewrite returns text with each token replaced by what spell makes of it.
func Rewrite(text string, spell func(Token) string) string {
	var out strings.Builder
	done := 0
	for _, t := range Tokens(text) {
		out.WriteString(text[done:t.From] + spell(t))
		done = t.To
	}
	return out.String() + text[done:]
}

// Respace returns text on one line, with one space between tokens that were apart or, with always, between any two.
func Respace(text string, always bool) string {
	var out strings.Builder
	end := 0
	for _, t := range Tokens(text) {
		if t.Kind == Newline {
			continue
		}
		if out.Len() > 0 && (always || t.From > end) {
			out.WriteByte(' ')
		}
		out.WriteString(text[t.From:t.To])
		end = t.To
	}
	return out.String()
}
