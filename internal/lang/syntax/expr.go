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

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Expr is a parsed expression.
type Expr struct {
	Span
	Tree ast.Node

	tokens []Token
	starts []int // where each token starts in what expr was given, in characters
	masked map[int]Literal
}

// Literal is something that expr cannot read, and was shown as an identifier.
type Literal struct {
	ID, Name string // of an entity
	Big      uint64 // an integer above the largest that expr reads
	Func     string // a function that expr would refuse to call with no arguments
}

var (
	wordOperators = []string{"in", "not", "and", "or", "matches", "contains", "startsWith", "endsWith"}
	closers       = map[string]string{"(": ")", "[": "]", "{": "}"}
	tokenName     = regexp.MustCompile(`token \w+\("(.*)"\)`)
)

// Expr takes an expression. It ends where the next token cannot continue it.
func (p *Parser) Expr() *Expr {
	var tokens []Token
	take := func() { tokens = append(tokens, p.Next()) }
	ternaries, ifs := 0, 0
	wantOperand := true
	for {
		if wantOperand && len(tokens) > 0 {
			p.More()
		}
		t := p.Peek()
		text := t.Text()
		isWord := func(words ...string) bool { return t.Kind == Word && slices.Contains(words, text) }
		if !wantOperand {
			p.refuseHabit(t)
		}
		switch {
		case t.Kind == Word && len(tokens) > 0 && (tokens[len(tokens)-1].Is(".") || tokens[len(tokens)-1].Is("?.")):
			take()
			wantOperand = false
		case t.Is("(") || t.Is("[") || (t.Is("{") && (wantOperand || ifs > 0)):
			tokens = p.group(tokens)
			wantOperand = false
		case isWord("else") && ifs > 0:
			take()
			ifs, wantOperand = ifs-1, true
		case isWord("if") && wantOperand:
			take()
			ifs++
		case isWord(wordOperators...), t.Kind == Punct && isOperator(text, ternaries):
			if t.Is("?") {
				ternaries++
			} else if t.Is(":") {
				ternaries--
			}
			take()
			wantOperand = true
		case !wantOperand:
			return p.parse(tokens)
		case t.Kind == Word || t.Kind == Number || t.Kind == String || t.Kind == Entity:
			take()
			wantOperand = false
		default:
			p.Want("a value")
		}
	}
}

// refuseHabit fails at an operator of another language. ++ and -- would otherwise go on to the next line.
func (p *Parser) refuseHabit(t Token) {
	rest := p.src.Text[t.From:]
	for _, operator := range []string{"#", "<>", "===", "++", "--"} {
		after, ok := strings.CutPrefix(rest, operator)
		if !ok {
			continue
		}
		if next := strings.TrimLeft(after, " \t"); (operator != "++" && operator != "--") || next == "" ||
			strings.IndexByte("\n;},", next[0]) >= 0 || strings.HasPrefix(next, "where ") {
			p.misfit(p.span(t.From, t.From+len(operator)), "unexpected "+operator)
		}
	}
}

func isOperator(text string, ternaries int) bool {
	switch text {
	case ",", ";", ")", "]", "{", "}", "=", "+=", "-=", "*=", "/=":
		return false
	}
	return text != ":" || ternaries > 0
}

// Operand takes an expression that is one token, or is in brackets.
func (p *Parser) Operand() *Expr {
	if p.Peek().Is("(") {
		return p.parse(p.group(nil))
	}
	return p.parse([]Token{p.Next()})
}

// group appends the tokens from an opening bracket to the one that closes it.
func (p *Parser) group(tokens []Token) []Token {
	open := p.Next()
	tokens = append(tokens, open)
	p.depth++
	if p.depth > MaxNesting {
		p.Fail(open.Span, "brackets nest more than %d deep", MaxNesting)
	}
	for {
		switch t := p.Peek(); {
		case t.Kind == EOF:
			p.incomplete(open.Span, "this "+open.Text()+" is never closed")
		case t.Is(closers[open.Text()]):
			tokens = append(tokens, p.Next())
			p.depth--
			return tokens
		case nesting(t) < 0:
			p.Want(closers[open.Text()])
		case nesting(t) > 0:
			tokens = p.group(tokens)
		default:
			tokens = append(tokens, p.Next())
		}
	}
}

// nesting returns 1 for an opening bracket and -1 for a closing one.
func nesting(t Token) int {
	switch t.Text() {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func (p *Parser) parse(tokens []Token) *Expr {
	e := &Expr{Span: p.span(tokens[0].From, tokens[len(tokens)-1].To), tokens: tokens, masked: map[int]Literal{}}
	var text strings.Builder
	length := 0
	for i, t := range tokens {
		word := t.Text()
		if literal, ok := p.mask(tokens, i); ok {
			e.masked[i], word = literal, " $"
		} else if i > 0 && !tokens[i-1].Touches(t) {
			word = " " + word
		}
		e.starts = append(e.starts, length)
		length += utf8.RuneCountInString(word)
		text.WriteString(word)
	}
	tree, err := parser.Parse(text.String())
	if bad, ok := errors.AsType[*file.Error](err); ok {
		message := strings.ReplaceAll(tokenName.ReplaceAllString(bad.Message, "$1"), "token EOF", "end of the expression")
		at := tokens[e.tokenAt(bad.From)].Span
		switch message {
		case "unexpected $":
			message = "unexpected " + at.Text()
		case "unexpected =":
			message += "; compare with =="
		}
		if _, err := time.ParseDuration(at.Text()); err == nil && strings.HasPrefix(message, "bad number") {
			message = fmt.Sprintf("want a number here, and not a duration: one of ticks, or duration(%q) for a Go time.Duration", at.Text())
		} else if advice := names.SyntaxHint(at.Text()); advice != "" && !slices.Contains(wordOperators, at.Text()) && at.Text() != "#" {
			message += "; " + advice
		}
		p.Fail(at, "%s", message)
	}
	e.Tree = tree.Node
	return e
}

func (p *Parser) mask(tokens []Token, i int) (Literal, bool) {
	switch t := tokens[i]; t.Kind {
	case Entity:
		return p.entity(t), true
	case Number:
		digits, base := strings.ReplaceAll(t.Text(), "_", ""), 10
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
		return Literal{Func: "count"}, t.Text() == "count" && !piped && i+2 < len(tokens) && tokens[i+1].Is("(") && tokens[i+2].Is(")")
	}
	return Literal{}, false
}

func (p *Parser) entity(t Token) Literal {
	switch text := t.Text()[1:]; {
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

func (e *Expr) tokenAt(offset int) int {
	i, exact := slices.BinarySearch(e.starts, offset)
	if !exact {
		i--
	}
	return max(i, 0)
}

// Literal returns what an identifier or a map key stands for, if it is not what it seems.
func (e *Expr) Literal(n ast.Node) (Literal, bool) {
	literal, ok := e.masked[e.tokenAt(n.Location().From)]
	return literal, ok
}

// At returns the token that n is known by: its name, operator or opening bracket.
func (e *Expr) At(n ast.Node) Span { return e.tokens[e.tokenAt(n.Location().From)].Span }

// Extent returns all the text of n.
func (e *Expr) Extent(n ast.Node) Span {
	if n == e.Tree {
		return e.Span
	}
	first, last := len(e.tokens), 0
	seen := map[ast.Node]bool{} // a chain of comparisons shares nodes
	var visit func(n ast.Node)
	visit = func(n ast.Node) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		if _, misplaced := n.(*ast.ConditionalNode); !misplaced {
			at := e.tokenAt(n.Location().From)
			first, last = min(first, at), max(last, at)
		}
		for _, child := range Children(n) {
			visit(child)
		}
	}
	visit(n)
	if last+1 < len(e.tokens) && e.tokens[last+1].Is("(") {
		last++
	}
	depth := 0
	for _, t := range e.tokens[first : last+1] {
		depth += nesting(t)
		for depth < 0 && first > 0 {
			first--
			depth += nesting(e.tokens[first])
		}
	}
	for ; depth > 0 && last+1 < len(e.tokens); last++ {
		depth += nesting(e.tokens[last+1])
	}
	return Span{e.Src, e.tokens[first].From, e.tokens[last].To}
}

// Part returns n, a node of e, as an expression of its own.
func (e *Expr) Part(n ast.Node) *Expr {
	part := *e
	part.Span, part.Tree = e.Extent(n), n
	return &part
}

// Children returns the nodes directly below n. Some may be nil.
func Children(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.ChainNode:
		return []ast.Node{n.Node}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.SliceNode:
		return []ast.Node{n.Node, n.From, n.To}
	case *ast.CallNode:
		return append([]ast.Node{n.Callee}, n.Arguments...)
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.VariableDeclaratorNode:
		return []ast.Node{n.Value, n.Expr}
	case *ast.SequenceNode:
		return n.Nodes
	case *ast.ArrayNode:
		return n.Nodes
	case *ast.MapNode:
		return n.Pairs
	case *ast.PairNode:
		return []ast.Node{n.Key, n.Value}
	}
	return nil
}
