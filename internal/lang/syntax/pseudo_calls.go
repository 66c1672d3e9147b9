package syntax

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// This file handles the two forms of call that expr knows nothing about: an aggregate with a where
// clause, and read, whose file must be opened while the text is parsed.

// takesWhere lists the functions whose last argument may be followed by a where clause.
var takesWhere = []string{"count", "sum", "avg", "min", "max", "nearest"}

// findWhereClauses returns the index of each where that starts a clause in a call, mapped to the
// index of the function's name. Any other where is an ordinary name.
func (p *Parser) findWhereClauses(tokens []Token) map[int]int {
	clauses := map[int]int{}
	var open []int // the indexes of the open brackets
	for i, t := range tokens {
		_, startsCondition := clauses[i-1]
		switch {
		case bracketDelta(t) > 0:
			open = append(open, i)
		case bracketDelta(t) < 0:
			open = open[:max(len(open)-1, 0)]
		case t.Is("where") && len(open) > 0 && !startsCondition && endsOperand(tokens[:i]):
			name := open[len(open)-1] - 1
			if name < 0 || !tokens[name].isKeyword(takesWhere...) {
				p.Fail(t.Span, "in an expression, where belongs in count, sum, avg, min, max or nearest")
			}
			clauses[i] = name
		}
	}
	return clauses
}

// endsOperand reports whether an operator could follow the tokens.
func endsOperand(tokens []Token) bool {
	switch last := tokens[len(tokens)-1]; last.Kind {
	case Word:
		isKeyword := last.isKeyword(wordOperators...) || last.isKeyword("if", "else", "let")
		return !isKeyword || endsWithDot(tokens[:len(tokens)-1])
	case Punct:
		return bracketDelta(last) < 0 || last.Is("#")
	default:
		return true
	}
}

// HasWhere reports whether the last argument of a call was written as a where clause.
func (e *Expr) HasWhere(call ast.Node) bool {
	if c, ok := call.(*ast.CallNode); ok {
		call = c.Callee
	}
	return slices.Contains(e.callsWithWhere, e.tokenAt(call.Location().From))
}

// readFiles opens the file of each call of read whose argument is a string literal.
func (p *Parser) readFiles(e *Expr) {
	for i := 0; p.ReadFile != nil && i+3 < len(e.tokens); i++ {
		call := e.tokens[i : i+4]
		if call[0].isKeyword("read") && call[1].Is("(") && call[2].Kind == String && call[3].Is(")") {
			if e.files == nil {
				e.files = map[int]any{}
			}
			e.files[i+2] = p.ReadFile(File{Path: p.unquote(call[2].Span), Span: call[2].Span})
		}
	}
}

// FileContent returns what [Parser.ReadFile] gave for the argument of a call of read, or nil.
func (e *Expr) FileContent(argument ast.Node) any {
	if _, isLiteral := argument.(*ast.StringNode); !isLiteral {
		return nil
	}
	return e.files[e.tokenAt(argument.Location().From)]
}
