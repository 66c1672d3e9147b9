package sqldb

import (
	"context"
	"database/sql"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// maxStatements bounds the cache of prepared statements.
const maxStatements = 512

// check aborts the transaction with [journal.Fail] if err is not nil, or if the transaction has
// already failed. The backend interfaces have no error results for reads, so errors travel as
// panics up to [journal.Catch].
func (c *conn) check(err error) {
	if err != nil && c.failure == nil {
		c.failure = c.describeError(err)
	}
	if c.failure != nil {
		journal.Fail("%w", c.failure)
	}
}

// catch calls fn, and returns the error with which [conn.check] aborted it, if any.
func catch(fn func()) error {
	return journal.Catch(func() error {
		fn()
		return nil
	})
}

// statement is a [*sql.Stmt] or an [unprepared].
type statement interface {
	ExecContext(ctx context.Context, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, args ...any) (*sql.Rows, error)
}

// unprepared is a statement whose text is sent each time that it runs.
type unprepared struct {
	conn *sql.Conn
	text string
}

func (u unprepared) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return u.conn.ExecContext(ctx, u.text, args...)
}

func (u unprepared) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return u.conn.QueryContext(ctx, u.text, args...)
}

// prepare returns the statement for text, from the cache if possible.
func (c *conn) prepare(text string) statement {
	c.check(nil)
	if c.pooled {
		return unprepared{conn: c.active, text: c.rebind(text)}
	}
	if stmt := c.statements[text]; stmt != nil {
		return stmt
	}
	if len(c.statements) >= maxStatements {
		c.closeStatements()
	}
	stmt, err := c.active.PrepareContext(c.ctx, c.rebind(text))
	c.check(err)
	if c.statements == nil {
		c.statements = map[string]*sql.Stmt{}
	}
	c.statements[text] = stmt
	return stmt
}

// closeStatements empties the cache of prepared statements.
func (c *conn) closeStatements() {
	for _, stmt := range c.statements {
		_ = stmt.Close() // A statement that fails to close is freed with the connection.
	}
	c.statements = nil
}

// exec runs a statement, and keeps it prepared.
func (c *conn) exec(text string, args ...any) {
	_, err := c.prepare(text).ExecContext(c.ctx, args...)
	c.check(err)
}

// execOnce runs a statement without preparing it. It skips an empty statement, which is how a
// dialect says that it does not need one.
func (c *conn) execOnce(text string) {
	c.check(nil)
	if text != "" {
		_, err := c.active.ExecContext(c.ctx, text)
		c.check(err)
	}
}

// forEachRow runs a query, scans each row into dest, and calls fn after each. fn must not use c.
func (c *conn) forEachRow(query string, args, dest []any, fn func()) {
	c.check(c.scanRows(c.prepare(query), args, dest, fn))
}

// scanRows closes its rows before it returns, so that [conn.check] can use the connection.
func (c *conn) scanRows(stmt statement, args, dest []any, fn func()) error {
	rows, err := stmt.QueryContext(c.ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		fn()
	}
	return rows.Err()
}

// queryStrings returns the results of a query that selects one text column.
func (c *conn) queryStrings(query string) []string {
	var results []string
	var text string
	c.forEachRow(query, nil, []any{&text}, func() { results = append(results, text) })
	return results
}

// queryInt returns the result of a query that selects one integer. ok is false if there is no
// row or the value is NULL.
func (c *conn) queryInt(query string, args ...any) (n int64, ok bool) {
	var result sql.NullInt64
	c.forEachRow(query, args, []any{&result}, func() {})
	return result.Int64, result.Valid
}

// scanTargets returns the destinations for scanning an entity key followed by the values of row.
func scanTargets(key *int64, row []any) []any {
	dest := []any{key}
	for i := range row {
		dest = append(dest, &row[i])
	}
	return dest
}
