package interp

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
)

// This file works out where the cursor is. Text that is still being typed does not parse, so
// completion looks for short patterns in the tokens that syntax.Scan finds.

// tokenList is a run of consecutive tokens.
type tokenList []syntax.Token

// splitAtCursor splits text into the partial word at its end, and the tokens before that word.
// The word may be empty, and may be an entity such as @he or @"Main Ca.
func splitAtCursor(text string) (before tokenList, word string) {
	start := len(strings.TrimRightFunc(text, names.IsWordRune))
	last := tokenList(syntax.Scan(text)).last()
	if last.Kind == syntax.Entity && last.To == len(text) && (last.Unfinished || last.From == start-1) {
		start = last.From
	}
	return syntax.Scan(text[:start]), text[start:]
}

// last returns the last token, or an EOF token if the list is empty.
func (ts tokenList) last() syntax.Token {
	if len(ts) == 0 {
		return syntax.Token{Kind: syntax.EOF}
	}
	return ts[len(ts)-1]
}

// dropLast returns the list without its last token.
func (ts tokenList) dropLast() tokenList { return ts[:max(len(ts)-1, 0)] }

// lastIndex returns the index of the last token that is one of the given words or symbols, or -1.
func (ts tokenList) lastIndex(texts ...string) int {
	for i, t := range slices.Backward(ts) {
		if slices.ContainsFunc(texts, t.Is) {
			return i
		}
	}
	return -1
}

// contains reports whether any token is one of the given words or symbols.
func (ts tokenList) contains(texts ...string) bool { return ts.lastIndex(texts...) >= 0 }

// text returns the source text of a list that is not empty.
func (ts tokenList) text() string { return ts[0].Src.Text[ts[0].From:ts.last().To] }

// touchesCursor reports whether no space follows t in the scanned text.
func touchesCursor(t syntax.Token) bool { return t.To == len(t.Src.Text) }

// lastCommand returns the tokens of the command that the cursor is in.
func (ts tokenList) lastCommand() tokenList {
	for i, t := range slices.Backward(ts) {
		// A brace that touches the token before it opens a literal, as in health{hp: 1}.
		opensBlock := t.Is("{") && i > 0 && !ts[i-1].Touches(t)
		if t.Kind == syntax.Newline || t.Is(";") || t.Is("else") || opensBlock {
			return ts[i+1:]
		}
	}
	return ts
}

// words splits the list wherever there is white space between two tokens.
func (ts tokenList) words() []tokenList {
	var words []tokenList
	start := 0
	for i, t := range ts {
		if i+1 == len(ts) || !t.Touches(ts[i+1]) {
			words = append(words, ts[start:i+1])
			start = i + 1
		}
	}
	return words
}

// trimNewlines returns the list without the line breaks at its end.
func (ts tokenList) trimNewlines() tokenList {
	for ts.last().Kind == syntax.Newline {
		ts = ts.dropLast()
	}
	return ts
}

// endsWithOpenQuote reports whether the cursor is just after an opening double quote.
func (ts tokenList) endsWithOpenQuote() bool {
	last := ts.last()
	return last.Kind == syntax.String && last.Text() == `"`
}

// endsWithOperand reports whether the last token could end an expression.
func (ts tokenList) endsWithOperand() bool {
	switch last := ts.last(); last.Kind {
	case syntax.Word, syntax.Number, syntax.String, syntax.Entity:
		return true
	default:
		return last.Is(")") || last.Is("]")
	}
}

// expectsValue reports whether the arguments of a command that takes components have reached a
// place where an expression belongs.
func (ts tokenList) expectsValue() bool {
	inBrackets := ts.lastIndex("{", "(") > ts.lastIndex("}", ")")
	return inBrackets || ts.contains("where", "to", "from") || ts.last().Is("like")
}

// trailingPath returns the names of the path that ends the list, such as @orc.ai.kind, or nil.
func (ts tokenList) trailingPath() []string {
	var path []string
	for ts.last().Kind == syntax.Word || ts.last().Kind == syntax.Entity {
		path = append(path, ts.last().Text())
		ts = ts.dropLast()
		if !ts.last().Is(".") {
			break
		}
		ts = ts.dropLast()
	}
	slices.Reverse(path)
	return path
}

// pathBeforeDot returns the path in "ai.target.", or nil if the cursor is not just after a dot.
func (ts tokenList) pathBeforeDot() []string {
	dot := ts.last()
	if !dot.Is(".") || !touchesCursor(dot) {
		return nil
	}
	return ts.dropLast().trailingPath()
}

// unclosedLiteral returns the component in "health{" or "health{hp: 1,", where a field's name comes next.
func (ts tokenList) unclosedLiteral() (component string, ok bool) {
	ts = ts.trimNewlines()
	if !ts.last().Is("{") && !ts.last().Is(",") {
		return "", false
	}
	brace := ts.lastIndex("{", "}")
	if brace < 1 || !ts[brace].Is("{") {
		return "", false
	}
	name := ts[brace-1]
	return name.Text(), name.Kind == syntax.Word && name.Touches(ts[brace])
}

// pathAwaitingValue returns the path whose value is being typed, or nil. It recognizes "PATH =",
// "PATH ==", "PATH !=", "PATH in [a," and "component{field:", each with an optional open quote.
func (ts tokenList) pathAwaitingValue() []string {
	if ts.endsWithOpenQuote() {
		ts = ts.dropLast()
	}
	ts = ts.trimNewlines()
	rest := ts.dropLast()
	switch last := ts.last(); {
	case last.Is("="), last.Is("=="), last.Is("!="):
		return rest.trailingPath()
	case last.Is("["), last.Is(","):
		bracket := ts.lastIndex("[", "]")
		if bracket > 0 && ts[bracket].Is("[") && ts[bracket-1].Is("in") {
			return ts[:bracket-1].trailingPath()
		}
	case last.Is(":") && rest.last().Kind == syntax.Word:
		if component, ok := rest.dropLast().unclosedLiteral(); ok {
			return []string{component, rest.last().Text()}
		}
	}
	return nil
}
