package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Query is a parsed select, or a find, which has no columns. A clause that was left out is nil.
type Query struct {
	Columns []Column
	Where   *syntax.Expr
	GroupBy []*syntax.Expr
	Having  *syntax.Expr
	OrderBy []Order
	Limit   *syntax.Expr
	Offset  *syntax.Expr
}

// Column is one column of a select.
type Column struct {
	Expr  *syntax.Expr
	Alias string
}

// Name returns the column's alias, or else its text.
func (c Column) Name() string {
	if c.Alias != "" {
		return c.Alias
	}
	return syntax.Respace(c.Expr.Text(), false)
}

// Order is one key of an order by.
type Order struct {
	Expr       *syntax.Expr
	Descending bool
}

// Selection is a compiled [Query].
type Selection struct {
	// Reads lists the components that the query reads from its entities.
	Reads []*journal.Table
	// RowType is the type of a row as a value: an entity for a find, and otherwise a struct.
	RowType *schema.Type

	query *Query
	env   *Env

	columns []*Program
	where   *Program
	having  *Program
	order   []*Program
	limit   *Program
	offset  *Program

	group  *grouping // nil unless the rows are groups
	search *search
	// kernels computes the group keys and aggregates if there are groups, and otherwise the sort
	// keys.
	kernels *kernel.Program
}

// Select compiles q.
func (c *Compiler) Select(q *Query) (*Selection, error) {
	s := &Selection{query: q, env: c.Env, RowType: EntityType}
	group := &grouping{}
	if err := c.compileClauses(s, group); err != nil {
		return nil, err
	}
	if q.Columns != nil {
		s.RowType = s.rowStruct()
	}

	s.search = c.Env.searchFor(s.where)
	s.search.Read = s.Reads
	if s.where == nil && q.Columns != nil {
		// A select with no where covers the entities that have any component that it reads.
		s.search.Any = s.Reads
	}
	c.recordScan(s.where, s.explain)

	grouped := len(group.keys) > 0 || len(group.aggregates) > 0 || s.having != nil
	if !grouped {
		s.kernels = kernelsOf(s.order...)
		return s, nil
	}
	s.group = group
	s.kernels = kernelsOf(slices.Concat(group.keys, group.aggregates)...)
	for _, p := range slices.Concat(s.columns, s.order, []*Program{s.having}) {
		if p != nil && p.ReadsSelf() {
			return nil, p.Errorf("%s can differ between the entities of a group; add it to group by, or put it in an aggregate such as max(…)", p.Text())
		}
	}
	return s, nil
}

// compileClauses compiles the expressions of the query into s, and collects the group keys and the
// aggregates in group. It returns the first error.
func (c *Compiler) compileClauses(s *Selection, group *grouping) (err error) {
	q := s.query
	defer func() { c.group, c.aliases = nil, nil }()

	// After an error, compile does nothing.
	compile := func(how func(*syntax.Expr, Self) (*Program, error), e *syntax.Expr, self Self) (p *Program) {
		if e == nil || err != nil {
			return nil
		}
		if p, err = how(e, self); err == nil {
			s.Reads = include(s.Reads, p.Reads...)
		}
		return p
	}
	resolve := func(key *syntax.Expr) *syntax.Expr {
		column := q.resolve(key)
		if _, numbered := key.Tree.(*ast.IntegerNode); numbered && column == key && err == nil {
			err = key.Errorf("there is no column %s", key.Text())
		}
		return column
	}

	s.where = compile(c.Cond, q.Where, WithSelf)
	s.limit = compile(c.Value, q.Limit, NoSelf)
	s.offset = compile(c.Value, q.Offset, NoSelf)

	// Aliases are visible in group by, having and order by, but not in the columns themselves.
	c.aliases = q.Columns
	for _, key := range q.GroupBy {
		key = resolve(key)
		group.keyTexts = append(group.keyTexts, syntax.Respace(key.Text(), true))
		group.keys = append(group.keys, compile(c.Value, key, WithSelf))
	}

	c.aliases = nil
	if q.Columns != nil {
		c.group = group
	}
	for _, column := range q.Columns {
		s.columns = append(s.columns, compile(c.Value, column.Expr, WithSelf))
	}

	c.aliases = q.Columns
	s.having = compile(c.Cond, q.Having, WithSelf)
	for _, key := range q.OrderBy {
		s.order = append(s.order, compile(c.Value, resolve(key.Expr), WithSelf))
	}
	return err
}

// rowStruct returns the struct type that has a field for each column.
func (s *Selection) rowStruct() *schema.Type {
	row := &schema.Type{Kind: schema.KindStruct}
	for i, column := range s.query.Columns {
		row.Fields = append(row.Fields, schema.Field{Name: column.Name(), Type: cmp.Or(s.columns[i].Type, anyType)})
	}
	return row
}

// resolve returns the column that a key refers to by its position or alias, or else the key itself.
func (q *Query) resolve(key *syntax.Expr) *syntax.Expr {
	for i, column := range q.Columns {
		if text := key.Text(); text == column.Alias || text == fmt.Sprint(i+1) {
			return column.Expr
		}
	}
	return key
}

// alias compiles the column that has the given alias, if one is visible.
func (c *Compiler) alias(name string) (term, bool) {
	i := slices.IndexFunc(c.aliases, func(column Column) bool { return column.Alias == name })
	if i < 0 || len(c.levels) > 1 || c.inlining != nil {
		return term{}, false
	}
	aliases := c.aliases
	expr := c.expr
	c.aliases = nil
	c.expr = aliases[i].Expr
	t := c.value(c.expr.Tree)
	c.aliases = aliases
	c.expr = expr
	return t, true
}

// Window is the part of a result that a client wants to see.
type Window struct {
	Skip int // how many rows to leave out at the start
	Most int // the most rows to return, or 0 for no limit
}

// row is one row of a result: an entity, or a group.
type row struct {
	entity schema.Entity
	group  *group
}

// setCurrent makes r the row that the columns are evaluated for.
func (s *Selection) setCurrent(r row) {
	s.env.SetSelf(r.entity)
	if s.group != nil {
		s.group.current = r.group
	}
}

// Run calls yield for each row in the window, with the values of its columns. Unless the row is a
// group, its entity is the current one during the call. Run returns the number of rows in the whole
// result.
func (s *Selection) Run(w Window, yield func(e schema.Entity, values []any) error) (total int, err error) {
	offset, err := Count(s.offset, 0)
	if err != nil {
		return 0, err
	}
	limit, err := Count(s.limit, math.MaxInt32)
	if err != nil {
		return 0, err
	}

	first, end := offset+min(int64(w.Skip), limit), offset+limit
	if w.Most > 0 {
		end = min(end, first+min(int64(w.Most), limit))
	}

	rows, seen, err := s.selectRows(first, end, offset+limit)
	if err != nil {
		return 0, err
	}
	for _, r := range rows {
		s.env.checkCanceled()
		s.setCurrent(r)
		values, err := evalAll(s.columns)
		if err == nil {
			err = yield(r.entity, values)
		}
		if err != nil {
			return 0, s.env.WrapEntityError(err, r.entity)
		}
	}
	return int(min(max(seen-offset, 0), limit)), nil
}

func evalAll(programs []*Program) (values []any, err error) {
	values = make([]any, len(programs))
	for i, p := range programs {
		if values[i], err = p.Eval(); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Count evaluates p as a count, such as a limit or an offset. It returns fallback if p is nil. The
// count is capped, so that adding a few of them cannot overflow.
func Count(p *Program, fallback int64) (int64, error) {
	if p == nil {
		return fallback, nil
	}
	v, err := p.Eval()
	if err != nil {
		return 0, err
	}
	n, err := Integer(v)
	if err != nil || n < 0 {
		return 0, p.Errorf("want a whole number from 0 up, got %s", schema.Brief(v))
	}
	return min(n, math.MaxInt64/4), nil
}
