package conventions

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// moduleRoot is the top of the module, from this package's folder.
const moduleRoot = "../../.."

// A styleRule finds one kind of syntax that the project does not allow.
type styleRule struct {
	message string
	// violatedBy reports whether the node breaks the rule.
	violatedBy func(ast.Node) bool
}

var styleRules = []styleRule{
	{"a header may hold only a declaration or assignment that its own condition tests", hasUntestedHeader},
	{"put brackets around && where it is mixed with ||", mixesAndWithOr},
	{"init may not assign to a variable of another package", wiresInInit},
}

func TestModuleFollowsStyleRules(t *testing.T) {
	files := token.NewFileSet()
	checked := 0
	err := filepath.WalkDir(moduleRoot, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		for node := range ast.Preorder(file) {
			for _, rule := range styleRules {
				if rule.violatedBy(node) {
					t.Errorf("%s: %s", files.Position(node.Pos()), rule.message)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if checked == 0 {
		t.Error("no file was checked")
	}
}

func TestStyleRulesFindViolations(t *testing.T) {
	violations := map[string]bool{
		"if err := f(); err != nil {}":         false,
		"if _, ok := m[k]; ok {}":              false,
		"switch n := f(); { case n > 1: }":     false,
		"switch v := f(); t := v.(type) {}":    false,
		"for i := 0; ; i++ {}":                 false,
		"_ = (a && b) || c":                    false,
		"table[0] = 1":                         false,
		"if f(); ok {}":                        true,
		"if n++; n > 1 {}":                     true,
		"if n += 2; n > 1 {}":                  true,
		"if f.cancel = nil; polled {}":         true,
		"if a, b := f(), g(); a {}":            true,
		"if a {} else if f(); b {}":            true,
		"switch n := f(); { case other > 1: }": true,
		"for limit := f(); ; {}":               true,
		"_ = a && b || c":                      true,
		"_ = a || b && c":                      true,
		"other.Hook = func() {}":               true,
	}
	for statement, want := range violations {
		source := "package p; func init() { " + statement + " }"
		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		got := false
		for node := range ast.Preorder(file) {
			for _, rule := range styleRules {
				got = got || rule.violatedBy(node)
			}
		}
		if got != want {
			t.Errorf("%s: violation is %v, want %v", statement, got, want)
		}
	}
}

// hasUntestedHeader reports whether node is an if, switch or for whose first clause does something that the rest does not test.
func hasUntestedHeader(node ast.Node) bool {
	first, tests := splitHeader(node)
	if first == nil {
		return false
	}
	assignment, ok := first.(*ast.AssignStmt)
	if !ok || (assignment.Tok != token.DEFINE && assignment.Tok != token.ASSIGN) {
		return true
	}
	tested := 0
	for _, target := range assignment.Lhs {
		if slices.ContainsFunc(tests, func(test ast.Node) bool { return mentions(test, target) }) {
			tested++
		}
	}
	// One call with several results needs only one of them tested, such as its error.
	return tested < len(assignment.Rhs)
}

// splitHeader returns the first clause of a statement's header, and the parts that may test it.
func splitHeader(node ast.Node) (first ast.Stmt, tests []ast.Node) {
	switch s := node.(type) {
	case *ast.IfStmt:
		return s.Init, []ast.Node{s.Cond}
	case *ast.ForStmt:
		return s.Init, []ast.Node{s.Cond, s.Post}
	case *ast.TypeSwitchStmt:
		return s.Init, []ast.Node{s.Assign}
	case *ast.SwitchStmt:
		tests = []ast.Node{s.Tag}
		for _, clause := range s.Body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				tests = append(tests, value)
			}
		}
		return s.Init, tests
	}
	return nil, nil
}

// mentions reports whether root, which may be nil, contains the target expression.
func mentions(root ast.Node, target ast.Expr) bool {
	if root == nil {
		return false
	}
	for node := range ast.Preorder(root) {
		if expr, ok := node.(ast.Expr); ok && types.ExprString(expr) == types.ExprString(target) {
			return true
		}
	}
	return false
}

func mixesAndWithOr(node ast.Node) bool {
	or, ok := node.(*ast.BinaryExpr)
	return ok && or.Op == token.LOR && (isAnd(or.X) || isAnd(or.Y))
}

func isAnd(expr ast.Expr) bool {
	binary, ok := expr.(*ast.BinaryExpr)
	return ok && binary.Op == token.LAND
}

// wiresInInit reports whether node is an init function that assigns to a qualified name.
func wiresInInit(node ast.Node) bool {
	function, ok := node.(*ast.FuncDecl)
	if !ok || function.Recv != nil || function.Name.Name != "init" {
		return false
	}
	for _, statement := range function.Body.List {
		if assignment, ok := statement.(*ast.AssignStmt); ok && slices.ContainsFunc(assignment.Lhs, isSelector) {
			return true
		}
	}
	return false
}

func isSelector(expr ast.Expr) bool {
	_, ok := expr.(*ast.SelectorExpr)
	return ok
}
