package sqldb

import (
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// These limits on one query are well within the limits of both databases.
const (
	maxJoins           = 32
	maxSelectedColumns = 1000
	maxParameters      = 30_000
	maxSortKeys        = 1000
	// maxDepth limits the nesting of the WHERE clause, in which each further condition adds a level.
	maxDepth = 300
)

// search is a [backend.QuerySpec] translated to SQL.
type search struct {
	store *store

	// joined lists the tables of the FROM clause. The first numRequired are inner joins, which
	// every match has a row in, and the rest are left joins.
	joined      []*table
	numRequired int
	fixedOrder  bool // the database should join the required tables in the order given
	// usesDirtyTable is set if a joined table has edits that the database does not have yet.
	usesDirtyTable bool

	where      []*sqlExpr // the conditions, which are joined with AND
	orderBy    *sqlExpr   // the order of a window, or nil if SQL cannot produce it
	parameters int        // the number of parameters in where and orderBy

	read   []*table     // the tables that the caller will read for each match
	output []*plan.Node // the expressions that the caller will evaluate in a window, or nil if unknown
}

// Plan implements [backend.Planner]. It returns nil if SQL cannot help with the query.
func (s *store) Plan(spec backend.QuerySpec) *backend.Pushdown {
	q := &search{store: s, output: spec.Output}
	q.joinRequired(spec)
	q.requireAnyOf(spec.Any)
	if spec.Below <= math.MaxInt64 {
		q.where = append(q.where, &sqlExpr{text: "t0.entity < ?", args: []any{int64(spec.Below)}})
	}
	translated, exact := q.addConditions(spec.Where)
	if exact && len(spec.Order) <= maxSortKeys {
		q.orderBy = q.translateOrder(spec.Order)
		if q.orderBy != nil && !q.reserve(q.orderBy, 0) {
			q.orderBy = nil
		}
	}
	for _, t := range spec.Read {
		q.read = append(q.read, t.(*table))
	}
	if q.usesDirtyTable || len(q.joined) > maxJoins || (!exact && translated == 0) {
		return nil
	}

	pushdown := &backend.Pushdown{Exact: exact, Explain: q.explain}
	if translated > 0 {
		pushdown.Scan = q.scan
	}
	if exact {
		pushdown.Count = q.count
	}
	if q.orderBy != nil {
		pushdown.Window = q.window
	}
	return pushdown
}

// requireAnyOf adds the condition that a match is in at least one of the tables, if there are any.
func (q *search) requireAnyOf(tables []backend.Table) {
	if len(tables) == 0 {
		return
	}
	var tests []string
	for _, t := range tables {
		alias := q.join(t.(*table))
		tests = append(tests, alias+".entity IS NOT NULL")
	}
	q.where = append(q.where, concat(strings.Join(tests, " OR ")).parenthesized())
}

// addConditions adds the conditions that can be translated to the WHERE clause. It returns how
// many it added, and whether that was all of them.
func (q *search) addConditions(nodes []*plan.Node) (translated int, exact bool) {
	var conditions []*sqlExpr
	exact = true
	for _, n := range nodes {
		numJoined := len(q.joined)
		if condition := q.translateCondition(n); condition != nil && q.reserve(condition, len(conditions)) {
			conditions = append(conditions, condition)
			continue
		}
		exact = false
		q.joined = q.joined[:numJoined] // Drop the tables that the failed translation joined.
		if mayFail(n) {
			// The VM must see every entity for which n could report an error. SQL may therefore
			// filter out only those for which an earlier condition is false, and not merely nil.
			treatNullAsTrue(conditions)
			break
		}
	}
	q.where = append(q.where, conditions...)
	return len(conditions), exact
}

// reserve reports whether the query has room for x after some earlier conditions. If so, it counts
// the parameters of x.
func (q *search) reserve(x *sqlExpr, earlier int) bool {
	if earlier+x.depth > maxDepth || q.parameters+len(x.args) > maxParameters {
		return false
	}
	q.parameters += len(x.args)
	return true
}

func treatNullAsTrue(conditions []*sqlExpr) {
	for i, condition := range conditions {
		if condition.nullable {
			conditions[i] = concat("coalesce(", condition, ", 1 = 1)")
		}
	}
}

// mayFail is like [plan.Node.MayFail], but also evaluates the constants in n to see if they fail.
func mayFail(n *plan.Node) bool { return n.MayFail() || hasFailingConstant(n) }

func hasFailingConstant(n *plan.Node) bool {
	if n.Op == plan.Const {
		_, err := n.Eval(0)
		return err != nil
	}
	return slices.ContainsFunc(n.Args, hasFailingConstant)
}

// count implements [backend.Pushdown.Count].
func (q *search) count() (int64, error) {
	if len(q.joined) == 1 && q.where == nil {
		return int64(q.joined[0].Len()), nil
	}
	query := q.countQuery()
	n, _ := q.store.queryInt(query.text, query.args...)
	return n, nil
}

// window implements [backend.Pushdown.Window].
func (q *search) window(first, end int64) ([]schema.Entity, error) {
	var entities []schema.Entity
	q.run(q.windowSelection(first, end), func(e schema.Entity) { entities = append(entities, e) })
	return entities, nil
}

// scan implements [backend.Pushdown.Scan].
func (q *search) scan(yield func(*backend.Batch) error) error {
	var pageNumbers []uint64
	result := q.run(q.scanSelection(), func(e schema.Entity) {
		n, _ := column.Locate(e)
		if len(pageNumbers) == 0 || pageNumbers[len(pageNumbers)-1] != n {
			pageNumbers = append(pageNumbers, n)
		}
	})
	batch := backend.Batch{Pages: make([]*column.Page, len(q.read))}
	for _, n := range pageNumbers {
		batch.N = n
		batch.Rows = result.pages[n].rows
		for i, t := range q.read {
			batch.Pages[i] = t.partialPage(result, n, batch.Rows, column.Whole)
		}
		if err := yield(&batch); err != nil {
			return err
		}
	}
	return nil
}

// run executes a selection and calls onMatch for each match. In a read transaction, the store
// keeps the result for [table.Part].
func (q *search) run(sel selection, onMatch func(schema.Entity)) *matches {
	result := q.newMatches(sel.prefetch)
	var key int64
	row := make([]any, result.rowWidth)
	query := q.selectQuery(sel)
	q.store.forEachRow(query.text, query.args, scanTargets(&key, row), func() {
		result.add(schema.Entity(key), row)
		onMatch(schema.Entity(key))
	})
	if q.store.state == reading {
		q.store.lastSearch = result
	}
	return result
}
