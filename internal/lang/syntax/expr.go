package syntax

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/ecsctl/ecsctl/internal/names"
)

var (
	wordOperators = []string{"in", "not", "and", "or", "matches", "contains", "startsWith", "endsWith"}
	closers       = map[string]string{"(": ")", "[": "]", "{": "}"}
	// tokenName matches the way that expr's errors name a token, as in: token Operator("+").
	tokenName = regexp.MustCompile(`token \w+\("(.*)"\)`)
)

// Expr consumes an expression, which ends at the first token that cannot continue it.
func (p *Parser) Expr() *Expr { return p.parseExpr(p.exprTokens(p.markOperator)) }

// ExprBeforeName is [Parser.Expr] for an expression that a name may follow. That name can be AND or
// OR, so outside brackets those words are not operators.
func (p *Parser) ExprBeforeName() *Expr { return p.parseExpr(p.exprTokens(leaveUnmarked)) }

// operatorMarker returns t, marked if it is an operator in capitals. The tokens before it are those
// of the same expression.
type operatorMarker func(before []Token, t Token) Token

// leaveUnmarked is the operatorMarker that takes every word in capitals for a name.
func leaveUnmarked(_ []Token, t Token) Token { return t }

// exprTokens consumes the tokens of an expression. It applies markOutsideBrackets to those outside
// brackets. Inside brackets no name can follow the expression, so [Parser.markOperator] always applies.
func (p *Parser) exprTokens(markOutsideBrackets operatorMarker) []Token {
	var tokens []Token
	openTernaries := 0 // each ? that awaits its :
	openIfs := 0       // each if that awaits its else
	wantOperand := true
	for {
		if wantOperand && len(tokens) > 0 {
			p.More()
		}
		t := p.Peek()
		if !wantOperand {
			p.rejectForeignOperator(t)
		}
		t = markOutsideBrackets(tokens, t)
		take := func() {
			p.Next()
			tokens = append(tokens, t)
		}

		switch {
		case t.Kind == Word && endsWithDot(tokens): // a field may be named like a keyword
			take()
			wantOperand = false
		case t.Is("("), t.Is("["), t.Is("{") && (wantOperand || openIfs > 0):
			tokens = p.appendBracketed(tokens)
			wantOperand = false
		case t.isKeyword("else") && openIfs > 0:
			take()
			openIfs--
			wantOperand = true
		case t.isKeyword("if") && wantOperand:
			take()
			openIfs++
		case t.isKeyword(wordOperators...), t.Kind == Punct && isOperator(t.Text(), openTernaries):
			if t.Is("?") {
				openTernaries++
			} else if t.Is(":") {
				openTernaries--
			}
			take()
			wantOperand = true
		case !wantOperand:
			return tokens
		case t.Kind == Word, t.Kind == Number, t.Kind == String, t.Kind == Entity:
			take()
			wantOperand = false
		default:
			p.Want("a value")
		}
	}
}

// isKeyword reports whether t is one of expr's keywords given, in which letter case matters.
func (t Token) isKeyword(words ...string) bool {
	return t.Kind == Word && slices.Contains(words, t.spelling())
}

func endsWithDot(tokens []Token) bool {
	last := len(tokens) - 1
	return last >= 0 && (tokens[last].Is(".") || tokens[last].Is("?."))
}

// rejectForeignOperator fails if an operator of another language starts at t. A trailing ++ or --
// would otherwise be read as two operators, and take its operand from the next line.
func (p *Parser) rejectForeignOperator(t Token) {
	rest := p.src.Text[t.From:]
	for _, operator := range []string{"#", "<>", "===", "++", "--"} {
		after, ok := strings.CutPrefix(rest, operator)
		if !ok {
			continue
		}
		mayBeSigns := operator == "++" || operator == "--" // as in a--b
		if !mayBeSigns || lacksOperand(after) {
			p.failUsage(p.span(t.From, t.From+len(operator)), "unexpected "+operator)
		}
	}
}

// lacksOperand reports whether an assignment ends at the start of text.
func lacksOperand(text string) bool {
	text = strings.TrimLeft(text, " \t")
	return text == "" || strings.IndexByte("\n;},", text[0]) >= 0 || strings.HasPrefix(text, "where ")
}

// isOperator reports whether the symbol text continues an expression. A colon does so only after a
// ?.
func isOperator(text string, openTernaries int) bool {
	switch text {
	case ",", ";", ")", "]", "{", "}", "=", "+=", "-=", "*=", "/=":
		return false
	}
	return text != ":" || openTernaries > 0
}

// Operand consumes an expression that is one token, or is in parentheses.
func (p *Parser) Operand() *Expr {
	if p.Peek().Is("(") {
		return p.parseExpr(p.appendBracketed(nil))
	}
	return p.parseExpr([]Token{p.Next()})
}

// appendBracketed consumes an opening bracket and everything up to its closing bracket, and appends
// those tokens.
func (p *Parser) appendBracketed(tokens []Token) []Token {
	open := p.Next()
	tokens = append(tokens, open)
	p.bracketDepth++
	if p.bracketDepth > MaxNesting {
		p.Fail(open.Span, "brackets nest more than %d deep", MaxNesting)
	}
	for {
		switch t := p.Peek(); {
		case t.Kind == EOF:
			p.failIncomplete(open.Span, "this "+open.Text()+" is never closed")
		case t.Is(closers[open.Text()]):
			tokens = append(tokens, p.Next())
			p.bracketDepth--
			return tokens
		case bracketDelta(t) < 0:
			p.Want(closers[open.Text()])
		case bracketDelta(t) > 0:
			tokens = p.appendBracketed(tokens)
		default:
			tokens = append(tokens, p.markOperator(tokens, p.Next()))
		}
	}
}

// bracketDelta returns 1 for an opening bracket, -1 for a closing bracket, and 0 for any other
// token.
func bracketDelta(t Token) int {
	switch t.Text() {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func (p *Parser) parseExpr(tokens []Token) *Expr { return p.parseWithSubject("", tokens) }

// parseWithSubject has expr parse the tokens. It gives expr a text of one line, with no comments, in
// which each [Literal] is masked, and the where clause of a call is one more argument. If there is a
// subject, the tokens start with it and the word where.
func (p *Parser) parseWithSubject(subject string, tokens []Token) *Expr {
	e := &Expr{
		Subject:  subject,
		Span:     p.span(tokens[0].From, tokens[len(tokens)-1].To),
		tokens:   tokens,
		literals: map[int]Literal{},
	}

	p.readFiles(e)
	whereClauses := p.findWhereClauses(tokens)

	var text strings.Builder
	length := 0
	for i, t := range tokens {
		isWhereAfterSubject := subject != "" && i == 1
		word := t.spelling()
		if call, ok := whereClauses[i]; ok {
			e.callsWithWhere = append(e.callsWithWhere, call)
			word = " ,"
		} else if isWhereAfterSubject {
			word = " && ("
		} else if isStarOfCount(tokens, i) {
			word = " "
		} else if literal, ok := p.maskedLiteral(tokens, i); ok {
			e.literals[i] = literal
			word = " $"
		} else if i > 0 && !tokens[i-1].Touches(t) {
			word = " " + word
		}
		e.tokenStarts = append(e.tokenStarts, length)
		length += utf8.RuneCountInString(word)
		text.WriteString(word)
	}

	if subject != "" {
		text.WriteString(" )")
	}

	tree, err := parser.Parse(text.String())
	if bad, ok := errors.AsType[*file.Error](err); ok {
		at := tokens[e.tokenAt(bad.From)].Span
		p.Fail(at, "%s", rewordError(bad.Message, at.Text()))
	}
	e.Tree = tree.Node
	return e
}

// rewordError turns expr's message about a token into one for users, with a hint if there is one.
func rewordError(message, token string) string {
	message = tokenName.ReplaceAllString(message, "$1")
	message = strings.ReplaceAll(message, "token EOF", "end of the expression")
	switch message {
	case "unexpected $":
		message = "unexpected " + token
	case "unexpected =":
		message += "; compare with =="
	}

	if _, err := time.ParseDuration(token); err == nil && strings.HasPrefix(message, "bad number") {
		return fmt.Sprintf("want a number, not a duration; give a count of ticks, or write duration(%q) for a Go time.Duration", token)
	}
	validInExpr := slices.Contains(wordOperators, token) || token == "#"
	if hint := names.SyntaxHint(token); hint != "" && !validInExpr {
		message += "; " + hint
	}
	return message
}

// maskedLiteral reports whether tokens[i] must be masked from expr, and returns what it stands for.
func (p *Parser) maskedLiteral(tokens []Token, i int) (Literal, bool) {
	switch t := tokens[i]; t.Kind {
	case Entity:
		return p.entityLiteral(t), true
	case Number:
		digits := strings.ReplaceAll(t.Text(), "_", "")
		base := 10
		if strings.ContainsAny(digits, "xXbBoO") {
			base = 0
		}
		n, err := strconv.ParseUint(digits, base, 64)
		if errors.Is(err, strconv.ErrRange) && !strings.ContainsAny(digits, ".eE") {
			p.Fail(t.Span, "this integer does not fit in 64 bits")
		}
		return Literal{Big: n}, err == nil && n > math.MaxInt
	case Word:
		piped := i > 0 && (tokens[i-1].Is("|") || tokens[i-1].Is("."))
		noArguments := i+2 < len(tokens) && tokens[i+1].Is("(") && tokens[i+2].Is(")")
		return Literal{Func: "count"}, !piped && ((t.Text() == "count" && noArguments) || isCountStar(tokens, i))
	}
	return Literal{}, false
}

func (p *Parser) entityLiteral(t Token) Literal {
	switch text := t.Text()[1:]; {
	case text == "":
		return Literal{Func: "@"}
	case startsWithQuote(text):
		name := p.unquote(p.span(t.From+1, t.To))
		if name == "" {
			p.Fail(t.Span, "a name cannot be empty")
		}
		return Literal{Name: name}
	case text[0] >= '0' && text[0] <= '9':
		return Literal{ID: t.Text()}
	default:
		return Literal{Name: text}
	}
}
