package sqldb

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

// explain implements [backend.Pushdown.Explain]. Its lines show the SQL, the parameters, and the
// database's query plan.
func (q *search) explain(use backend.Use, first, end int64) []string {
	var query *sqlExpr
	switch use {
	case backend.UseCount:
		query = q.countQuery()
	case backend.UseWindow:
		query = q.selectQuery(q.windowSelection(first, end))
	default:
		query = q.selectQuery(q.scanSelection())
	}
	lines := []string{q.store.rebind(query.text)}
	if query.args != nil {
		lines = append(lines, "with "+formatArgs(query.args))
	}

	// The last column of each row describes one step of the plan. The others are discarded.
	var step string
	dest := slices.Repeat([]any{new(any)}, q.store.explainColumns)
	dest[len(dest)-1] = &step
	q.store.forEachRow(q.store.explainPrefix+query.text, query.args, dest, func() {
		lines = append(lines, "  "+step)
	})
	return lines
}

func formatArgs(args []any) string {
	values := make([]string, len(args))
	for i, arg := range args {
		if digits, ok := arg.([]byte); ok {
			arg = string(digits) // This is SQLite's form of a large uint64.
		}
		values[i] = schema.Brief(arg)
	}
	return strings.Join(values, ", ")
}
