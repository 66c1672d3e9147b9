package syntax

import "strings"

// Tokens returns the tokens that a [Parser] sees in text, up to the first lexical error.
// Unlike [Scan], it leaves out comments.
func Tokens(text string) []Token {
	var tokens []Token
	_, _ = Parse(&Source{Text: text}, func(p *Parser) {
		for t := p.Next(); t.Kind != EOF; t = p.Next() {
			tokens = append(tokens, t)
		}
	})
	return tokens
}

// Substitute returns text with each variable named in literals replaced by its literal. Field names
// and map keys are left alone, and so is everything after a lexical error. The result is for people
// to read, and must never be run.
func Substitute(text string, literals map[string]string) string {
	if len(literals) == 0 {
		return text
	}
	var out strings.Builder
	copied := 0
	_, _ = Parse(&Source{Text: text}, func(p *Parser) {
		for previous := p.Next(); previous.Kind != EOF; previous = p.Next() {
			t := p.Peek()
			isField := previous.Is(".")
			isKey := (previous.Is("{") || previous.Is(",")) && p.After(t).Is(":")
			if literal, ok := literals[t.Text()]; ok && t.Kind == Word && !isField && !isKey {
				out.WriteString(text[copied:t.From] + literal)
				copied = t.To
			}
		}
	})
	return out.String() + text[copied:]
}

// Rewrite returns text with each token replaced by the result of replace. Spaces and comments stay.
func Rewrite(text string, replace func(Token) string) string {
	var out strings.Builder
	copied := 0
	for _, t := range Tokens(text) {
		out.WriteString(text[copied:t.From] + replace(t))
		copied = t.To
	}
	return out.String() + text[copied:]
}

// Respace returns text on one line and without comments. It puts one space between tokens that were
// apart or, if always is set, between any two tokens.
func Respace(text string, always bool) string {
	var out strings.Builder
	previousEnd := 0
	for _, t := range Tokens(text) {
		if t.Kind == Newline {
			continue
		}
		if out.Len() > 0 && (always || t.From > previousEnd) {
			out.WriteByte(' ')
		}
		out.WriteString(t.Text())
		previousEnd = t.To
	}
	return out.String()
}
