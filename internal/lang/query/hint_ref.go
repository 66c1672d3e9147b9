package query

import (
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/names"
)

// indexPattern matches an index in a path, such as [0].
var indexPattern = regexp.MustCompile(`\[[^\[\]]*\]`)

// refHint returns advice for the error of reading a field of base, whose source is n. A number or a
// string in a game's save may be the id of an entity, which only the user can say.
func (c *Compiler) refHint(n ast.Node, base term) string {
	table := base.rootTable
	isScalar := classOf(base.typ) == aNumber || classOf(base.typ) == aString
	if table == nil || !table.Inferred || !isScalar {
		return ""
	}
	steps := strings.Split(indexPattern.ReplaceAllString(c.text(n), ""), ".")
	for i := range steps {
		if strings.EqualFold(steps[i], names.Short(table.Name)) {
			return "; if it holds the id of an entity, open the file with --ref " + strings.Join(steps[i:], ".")
		}
	}
	return ""
}
