package syntax

import (
	"slices"
	"strings"
)

// This file accepts the spellings that people bring from SQL: AND, OR, NOT and IN in any letter
// case, count(*), and "health where hp < 5". None of these words is reserved. Each is an operator
// only in a place where a name would be an error.

// wordsAfterValue lists the words that can follow a complete expression. Before one of them, NOT is
// a name.
var wordsAfterValue = []string{
	"and", "or", "in", "matches", "contains", "startsWith", "endsWith", "else",
	"where", "as", "group", "having", "order", "asc", "desc", "limit", "offset",
	"from", "since", "until", "by", "step",
}

// markOperator returns t, marked as an operator if it is one in capitals. The tokens before it are
// those of the same expression.
func (p *Parser) markOperator(before []Token, t Token) Token {
	if t.Kind != Word || endsWithDot(before) {
		return t
	}
	followsValue := len(before) > 0 && endsOperand(before)
	switch {
	case t.Is("and"), t.Is("or"):
		t.isOperator = followsValue
	case t.Is("in"):
		t.isOperator = followsValue || (len(before) > 0 && before[len(before)-1].isKeyword("not"))
	case t.Is("not") && followsValue:
		t.isOperator = p.After(t).Is("in")
	case t.Is("not"):
		t.isOperator = p.startsNegatedValue(p.After(t))
	}
	return t
}

// startsNegatedValue reports whether t, which follows a NOT, starts the value that it negates.
func (p *Parser) startsNegatedValue(t Token) bool {
	if t.Kind == Word {
		isPath := strings.HasPrefix(p.src.Text[t.To:], ".")
		return isPath || !slices.ContainsFunc(wordsAfterValue, t.Is)
	}
	return t.Kind == Entity || t.Is("(")
}

// spelling returns the text of t as expr must see it.
func (t Token) spelling() string {
	if t.isOperator {
		return strings.ToLower(t.Text())
	}
	return t.Text()
}

// isCountStar reports whether count(*), in any letter case, starts at tokens[i].
func isCountStar(tokens []Token, i int) bool {
	return i >= 0 && i+3 < len(tokens) &&
		tokens[i].Is("count") && tokens[i+1].Is("(") && tokens[i+2].Is("*") && tokens[i+3].Is(")")
}

// isStarOfCount reports whether tokens[i] is the * of count(*).
func isStarOfCount(tokens []Token, i int) bool {
	const tokensBeforeStar = 2
	return isCountStar(tokens, i-tokensBeforeStar)
}

// Filter consumes the condition of a query. That is an expression, or "COMPONENT where COND", which
// is parsed as COMPONENT && (COND) with the component as its [Expr.Subject].
func (p *Parser) Filter() *Expr {
	tokens := p.exprTokens(p.markOperator)
	if len(tokens) > 1 || tokens[0].Kind != Word || !p.Peek().Is("where") {
		return p.parseExpr(tokens)
	}
	tokens = append(tokens, p.Next())
	tokens = append(tokens, p.exprTokens(p.markOperator)...)
	return p.parseWithSubject(tokens[0].Text(), tokens)
}
