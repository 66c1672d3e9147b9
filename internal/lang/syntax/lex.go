package syntax

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Kind is a kind of token.
type Kind uint8

// The kinds of token.
const (
	EOF     Kind = iota
	Newline      // a line break; a [Parser] skips those inside brackets
	Word         // a name or a keyword
	Number       // a number or a duration, such as 1.5 or 20ms
	String       // text in double quotes, single quotes or backquotes
	Entity       // @12, @hero, @"Main Camera", or the @ of @(E)
	Punct        // an operator, a bracket or a separator
	Comment      // a // or /* */ comment, or a line that starts with #; only [Scan] returns it
	Invalid      // a character that the language has no use for; only [Scan] returns it
)

// Token is one word, literal or symbol, and its place in the source.
type Token struct {
	Kind Kind
	Span
	// Unfinished marks a string, quoted entity name or /* comment that is never closed, and an @
	// with nothing after it. Only [Scan] returns such tokens; a [Parser] reports them as errors.
	Unfinished bool
	// isOperator marks a word such as AND where it is an operator, and not a name.
	isOperator bool
}

// Is reports whether t is the given symbol, or the given word in any letter case.
func (t Token) Is(text string) bool {
	return (t.Kind == Punct || t.Kind == Word) && strings.EqualFold(t.Text(), text)
}

// Touches reports whether next follows t with no space between them.
func (t Token) Touches(next Token) bool { return t.To == next.From }

// IsAssignment reports whether t is = or one of the operators such as +=.
func (t Token) IsAssignment() bool { return slices.ContainsFunc(assignmentOperators, t.Is) }

var assignmentOperators = []string{"=", "+=", "-=", "*=", "/="}

const oneCharSymbols = "()[]{},;:.?+-*/%^<>=!|&#"

var twoCharSymbols = []string{"?.", "??", "..", "**", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "::"}

// numberPattern also takes any letters that follow the digits, so that a duration or a malformed
// number is one token.
var numberPattern = regexp.MustCompile(`^(0[xX]\w*|\d[\d_]*(\.\d[\d_]*)?([eE][+-]\d+)?([\pL\d_]|\.\d)*)`)

// Scan splits text into tokens and never fails, so it suits text that is still being typed.
//
// The tokens are in order, none is empty, and only white space lies between them. They include
// comments, invalid characters, unfinished tokens and every line break, but no final EOF token.
// An unclosed string stops at the end of its line, unless it is in backquotes.
//
// A line that starts with # is a comment unless it is inside ( ) or [ ], where # is the current
// element of a predicate. Scan cannot tell a block from a map, so it takes every { for a block.
func Scan(text string) []Token {
	src := &Source{Text: text}
	src.indexLines()

	var tokens []Token
	depth := 0
	for t := src.scan(0, false); t.Kind != EOF; t = src.scan(t.To, depth > 0) {
		tokens = append(tokens, t)
		switch t.Text() {
		case "(", "[":
			depth++
		case ")", "]":
			depth = max(depth-1, 0)
		}
	}
	return tokens
}

// scan returns the first token at or after offset. It is the lexer behind both [Scan] and [Parser].
func (s *Source) scan(offset int, inBrackets bool) Token {
	start := skipBlanks(s.Text, offset)
	rest := s.Text[start:]
	first, size := utf8.DecodeRuneInString(rest)

	var kind Kind
	var length int
	finished := true
	switch {
	case rest == "":
		kind = EOF
	case first == '\n':
		kind, length = Newline, 1
	case first >= '0' && first <= '9':
		kind, length = Number, len(numberPattern.FindString(rest))
	case names.IsWordRune(first):
		kind, length = Word, wordLength(rest)
	case startsWithQuote(rest):
		kind = String
		length, finished = stringLength(rest)
	case first == '@':
		kind = Entity
		length, finished = entityLength(rest)
	case strings.HasPrefix(rest, "//"), first == '#' && !inBrackets && firstOnLine(s.Text, start):
		line, _, _ := strings.Cut(rest, "\n")
		kind, length = Comment, len(line)
	case strings.HasPrefix(rest, "/*"):
		kind = Comment
		length, finished = blockCommentLength(rest)
	case len(rest) >= 2 && slices.Contains(twoCharSymbols, rest[:2]):
		kind, length = Punct, 2
	case strings.ContainsRune(oneCharSymbols, first):
		kind, length = Punct, 1
	default:
		kind, length = Invalid, size
	}
	return Token{Kind: kind, Span: Span{s, start, start + length}, Unfinished: !finished}
}

// skipBlanks returns the offset of the first line break or other character that is not white space.
func skipBlanks(text string, offset int) int {
	rest := strings.TrimLeftFunc(text[offset:], func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
	return len(text) - len(rest)
}

// firstOnLine reports whether only spaces and tabs precede offset on its line.
func firstOnLine(text string, offset int) bool {
	before := strings.TrimRight(text[:offset], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, names.IsWordRune))
}

func startsWithQuote(text string) bool {
	return text != "" && strings.IndexByte("\"'`", text[0]) >= 0
}

// stringLength measures the string that text starts with. A string in backquotes may span lines,
// and escapes a backquote by doubling it. The other kinds escape with a backslash.
func stringLength(text string) (length int, closed bool) {
	quote := text[0]
	raw := quote == '`'
	for i := 1; i < len(text); i++ {
		switch {
		case !raw && text[i] == '\n':
			return i, false
		case !raw && text[i] == '\\', raw && strings.HasPrefix(text[i:], "``"):
			i++
		case text[i] == quote:
			return i + 1, true
		}
	}
	return len(text), false
}

// entityLength measures the @ that text starts with, and the id or name after it.
func entityLength(text string) (length int, finished bool) {
	name := text[1:]
	if startsWithQuote(name) {
		length, finished = stringLength(name)
		return 1 + length, finished
	}
	length = wordLength(name)
	return 1 + length, length > 0 || strings.HasPrefix(name, "(")
}

// blockCommentLength measures the /* comment that text starts with.
func blockCommentLength(text string) (length int, closed bool) {
	_, after, closed := strings.Cut(text[len("/*"):], "*/")
	return len(text) - len(after), closed
}
