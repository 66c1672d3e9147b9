package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	// patience is how long a writer waits for its turn.
	patience = 30 * time.Second
	// maxStatements bounds the prepared statements that are kept.
	maxStatements = 512

	keptWaiting = "another process has held the database for too long, and nothing was changed"
)

var errClosed = errors.New("the database is closed")

// conn is one connection, which is made again after it is lost. Its methods
// that return no error report one by [journal.Fail].
type conn struct {
	*dialect
	label   string // the target, without its password
	address string // for [database.Same]
	pool    *sql.DB

	ctx        context.Context // of the transaction
	live       *sql.Conn
	statements map[string]*sql.Stmt
	// failure spoils the transaction, even if the caller of Fail carries on.
	failure error
}

// newConn does not connect yet. With create, doing so may make a SQLite file.
func newConn(target string, create bool) (c conn, err error) {
	if err := database.Check(target); err != nil {
		return c, err
	}
	c = conn{dialect: dialectOf(target), label: secret.HideURL(target)}
	if c.dialect == sqlite {
		target, err = filepath.Abs(target)
		c.address = database.FileAddress(target)
	}
	if err == nil {
		c.pool, err = c.connect(target, create)
	}
	return c, wrap(c.label, err)
}

// Locate implements [database.Driver].
func (saveDriver) Locate(ctx context.Context, url string) (string, error) {
	c, err := newConn(url, false)
	if err == nil {
		err = c.dial(ctx)
	}
	return c.address, errors.Join(err, c.close())
}

// start runs the statement that begins a transaction. A connection that was lost while idle is replaced.
func (c *conn) start(ctx context.Context, begin string) error {
	if c.pool == nil {
		return fmt.Errorf("%s: %w", c.label, errClosed)
	}
	c.ctx, c.failure = ctx, nil
	for {
		var err error
		reused := c.live != nil
		if !reused {
			if err = c.dial(ctx); err != nil {
				return c.explain(err)
			}
		}
		if _, err = c.live.ExecContext(ctx, begin); err == nil {
			return nil
		}
		retry := reused && c.lost()
		c.abort()
		if !retry {
			return c.explain(err)
		}
	}
}

func (c *conn) dial(ctx context.Context) (err error) {
	if c.live, err = c.pool.Conn(ctx); err == nil && c.whereAmI != "" {
		if err = c.live.QueryRowContext(ctx, c.whereAmI).Scan(&c.address); err != nil {
			c.hangUp()
		}
	}
	return err
}

// commit is not cancelled, so that its outcome is known.
func (c *conn) commit() error {
	if c.failure != nil {
		return c.failure
	}
	_, err := c.live.ExecContext(context.WithoutCancel(c.ctx), "COMMIT")
	switch {
	case err == nil:
		return nil
	case c.lost():
		return fmt.Errorf("%s: the connection was lost during the commit, so the change was made whole or not at all: %w", c.label, err)
	}
	return fmt.Errorf("%s: %w", c.label, err)
}

// abort rolls back, by hanging up if need be.
func (c *conn) abort() {
	if c.live == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if _, err := c.live.ExecContext(ctx, "ROLLBACK"); err != nil {
		c.hangUp()
	}
}

func (c *conn) hangUp() {
	if c.live != nil {
		c.forgetStatements()
		_ = c.live.Raw(func(any) error { return driver.ErrBadConn }) // that closes it, and keeps it from the pool
		c.live = nil
	}
}

func (c *conn) close() error {
	if c.pool == nil {
		return nil
	}
	c.hangUp()
	pool := c.pool
	c.pool = nil
	return pool.Close()
}

// lost reports whether the server has gone.
func (c *conn) lost() bool {
	if c.dialect == sqlite {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return c.live.PingContext(ctx) != nil
}

func (c *conn) explain(err error) error {
	if cause := context.Cause(c.ctx); cause != nil {
		return cause
	}
	if c.live != nil && c.lost() {
		return fmt.Errorf("%s: the connection was lost, and nothing was changed: %w", c.label, err)
	}
	if cause := c.cause(err); cause != "" {
		return fmt.Errorf("%s: %s: %w", c.label, cause, err)
	}
	return fmt.Errorf("%s: %w", c.label, err)
}

func (c *conn) must(err error) {
	if err != nil && c.failure == nil {
		c.failure = c.explain(err)
	}
	if c.failure != nil {
		journal.Fail("%w", c.failure)
	}
}

func (c *conn) forgetStatements() {
	for _, s := range c.statements {
		_ = s.Close() // they go with the connection in any case
	}
	c.statements = nil
}

func (c *conn) prepared(text string) *sql.Stmt {
	c.must(nil)
	if s := c.statements[text]; s != nil {
		return s
	}
	if len(c.statements) >= maxStatements {
		c.forgetStatements()
	}
	s, err := c.live.PrepareContext(c.ctx, c.spell(text))
	c.must(err)
	if c.statements == nil {
		c.statements = map[string]*sql.Stmt{}
	}
	c.statements[text] = s
	return s
}

// spell numbers the ? parameters of text, if the dialect wants that. Only quoted names may hold another ?.
func (d *dialect) spell(text string) string {
	if !d.numbered {
		return text
	}
	var out strings.Builder
	n, quoted := 0, false
	for _, b := range []byte(text) {
		quoted = quoted != (b == '"')
		if b == '?' && !quoted {
			n++
			out.WriteString("$" + strconv.Itoa(n))
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

// once runs a statement that is not worth keeping, unless it is empty.
func (c *conn) once(text string) {
	c.must(nil)
	if text != "" {
		_, err := c.live.ExecContext(c.ctx, text)
		c.must(err)
	}
}

func (c *conn) exec(text string, args ...any) {
	_, err := c.prepared(text).ExecContext(c.ctx, args...)
	c.must(err)
}

// each scans every row of a query into the same places, calling fn after each. fn must not use c.
func (c *conn) each(text string, args, into []any, fn func()) {
	c.must(func(s *sql.Stmt) error {
		rows, err := s.QueryContext(c.ctx, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(into...); err != nil {
				return err
			}
			fn()
		}
		return rows.Err()
	}(c.prepared(text)))
}

// texts returns the one column of a query.
func (c *conn) texts(query string) (all []string) {
	var text string
	c.each(query, nil, []any{&text}, func() { all = append(all, text) })
	return all
}

// number returns the one number that a query gives, and whether it gave one.
func (c *conn) number(text string, args ...any) (int64, bool) {
	var n sql.NullInt64
	c.each(text, args, []any{&n}, func() {})
	return n.Int64, n.Valid
}
