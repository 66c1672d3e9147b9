package syntax

import (
	"slices"
	"testing"

	"github.com/expr-lang/expr/ast"
)

func mustParseExpr(t *testing.T, text string) (e *Expr) {
	t.Helper()
	mustParse(t, text, func(p *Parser) { e = p.Expr() })
	return e
}

func TestExprEndsWhereItCannotContinue(t *testing.T) {
	for text, want := range map[string]string{
		"a.hp > 3 where b":          "a.hp > 3",
		"a, b":                      "a",
		"a.hp += 1":                 "a.hp",
		"a\n+ b":                    "a",
		"a +\nb\nc":                 "a +\nb",
		"(a\n+ b) c":                "(a\n+ b)",
		"a ? b : c : d":             "a ? b : c",
		"a not in [1] limit 2":      "a not in [1]",
		"a.in order":                "a.in",
		"a--b; c":                   "a--b",
		"a { b }":                   "a",
		"{a: 1} b":                  "{a: 1}",
		"if a { b } else { c } end": "if a { b } else { c }",
	} {
		if got := mustParseExpr(t, text).Text(); got != want {
			t.Errorf("the expression in %q is %q, want %q", text, got, want)
		}
	}
}

func TestMaskedLiterals(t *testing.T) {
	e := mustParseExpr(t, `["é", @12, @hero, @"Main Camera", 18446744073709551615, plain]`)
	var got []Literal
	for _, item := range Children(e.Tree) {
		if literal, ok := e.Literal(item); ok {
			got = append(got, literal)
		}
	}
	want := []Literal{{ID: "@12"}, {Name: "hero"}, {Name: "Main Camera"}, {Big: 1<<64 - 1}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNodesMapBackToTheSource(t *testing.T) {
	e := mustParseExpr(t, "(@hero.hp + 1) * /* twice */ 2 > max(a, [b]) - rand()")
	comparison := e.Tree.(*ast.BinaryNode)
	difference := comparison.Right.(*ast.BinaryNode)
	for _, c := range []struct {
		node   ast.Node
		at     string
		extent string
	}{
		{comparison, ">", e.Text()},
		{comparison.Left, "*", "(@hero.hp + 1) * /* twice */ 2"},
		{difference.Left, "max", "max(a, [b])"},
		{difference.Right, "rand", "rand()"},
	} {
		if at, extent := e.At(c.node).Text(), e.Extent(c.node).Text(); at != c.at || extent != c.extent {
			t.Errorf("got %q in %q, want %q in %q", at, extent, c.at, c.extent)
		}
	}
}
