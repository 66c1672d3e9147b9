package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/secret"
)

const (
	// lockTimeout is how long a writer waits for another process's transaction to end.
	lockTimeout = 30 * time.Second
	// pingTimeout is how long a server has to show that it is still connected.
	pingTimeout = time.Second

	lockTimeoutMessage = "another process has held the database for too long, and nothing was changed"
)

var errClosed = errors.New("the database is closed")

// conn is a single database connection that reconnects after it is lost. Methods that run SQL
// and have no error result report errors through [conn.check].
type conn struct {
	*dialect
	label   string // the target without its password, for errors
	address string // identifies the database for [database.Same]
	pool    *sql.DB
	// settings holds the statements that follow the beginning of each transaction, or "".
	settings string
	// pooled is set behind a pooler, where a prepared statement cannot outlive its transaction.
	pooled bool
	file   *sqliteFile // nil for a server

	ctx        context.Context      // the context of the current transaction
	active     *sql.Conn            // nil while disconnected
	statements map[string]*sql.Stmt // prepared statements, by their text
	// failure is the transaction's first error. It fails every later statement and the commit,
	// even if a caller recovers from the panic and carries on.
	failure error
}

// newConn returns a conn that is not connected yet. If create is set, connecting may create a
// SQLite file.
func newConn(target string, create bool) (c conn, err error) {
	if err := database.Check(target); err != nil {
		return c, err
	}
	c = conn{dialect: dialectOf(target), label: secret.HideURL(target)}
	if c.dialect == sqlite {
		target, err = filepath.Abs(target)
		c.file = &sqliteFile{path: target}
		c.address = database.FileAddress(target)
	}
	if err == nil {
		c.pool, c.settings, err = c.openPool(target, create)
	}
	return c, wrapError(c.label, err)
}

// dial takes a connection from the pool, and asks a server for its address.
func (c *conn) dial(ctx context.Context) (err error) {
	c.active, err = c.pool.Conn(ctx)
	if err != nil || c.addressQuery == "" {
		return err
	}
	err = c.identifyServer(ctx)
	if err != nil {
		c.disconnect()
	}
	return err
}

// identifyServer sets c.address and c.pooled. The address depends on the settings, so it is read in
// a transaction.
func (c *conn) identifyServer(ctx context.Context) error {
	if _, err := c.active.ExecContext(ctx, joinStatements("BEGIN", c.settings)); err != nil {
		return err
	}
	var serverPID int64
	if err := c.active.QueryRowContext(ctx, c.addressQuery).Scan(&c.address, &serverPID); err != nil {
		return err
	}
	c.pooled = isBehindPooler(c.active, serverPID)
	_, err := c.active.ExecContext(ctx, "ROLLBACK")
	return err
}

// joinStatements joins the statements that are not empty, so that they take one round trip.
func joinStatements(statements ...string) string {
	return strings.Join(slices.DeleteFunc(statements, func(s string) bool { return s == "" }), "; ")
}

// beginTx runs the statements that begin a transaction. It replaces a connection that was lost
// while idle.
func (c *conn) beginTx(ctx context.Context, state txState, statement string) error {
	if c.pool == nil {
		return wrapError(c.label, errClosed)
	}
	c.ctx = ctx
	c.failure = nil
	for {
		reused := c.active != nil
		if !reused {
			if err := c.dial(ctx); err != nil {
				return c.describeError(err)
			}
		}
		if c.file != nil {
			if err := c.checkFile(ctx, state); err != nil {
				return wrapError(c.label, err)
			}
		}
		_, err := c.active.ExecContext(ctx, statement)
		if err == nil {
			return nil
		}
		retry := reused && c.isLost()
		c.rollbackTx()
		if !retry {
			return c.describeError(err)
		}
	}
}

// commitTx commits the transaction. It ignores cancellation, so that the outcome is known.
func (c *conn) commitTx() error {
	if c.failure != nil {
		return c.failure
	}
	_, err := c.active.ExecContext(context.WithoutCancel(c.ctx), "COMMIT")
	if err != nil && c.isLost() {
		return fmt.Errorf("%s: the connection was lost during the commit, so the change was made whole or not at all: %w", c.label, err)
	}
	return wrapError(c.label, err)
}

// rollbackTx rolls the transaction back. If ROLLBACK fails, it disconnects, which has the same effect.
func (c *conn) rollbackTx() {
	if c.active == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	if _, err := c.active.ExecContext(ctx, "ROLLBACK"); err != nil {
		c.disconnect()
	}
}

// disconnect drops the connection. The next transaction dials again.
func (c *conn) disconnect() {
	if c.active == nil {
		return
	}
	c.closeStatements()
	// ErrBadConn makes database/sql close the connection instead of returning it to the pool.
	_ = c.active.Raw(func(any) error { return driver.ErrBadConn })
	c.active = nil
}

// close disconnects permanently. It may be called more than once.
func (c *conn) close() error {
	if c.pool == nil {
		return nil
	}
	c.disconnect()
	pool := c.pool
	c.pool = nil
	return pool.Close()
}

// isLost reports whether the server has stopped answering.
func (c *conn) isLost() bool {
	if c.dialect == sqlite {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	return c.active.PingContext(ctx) != nil
}

// describeError adds the database's name to err and, if it is known, what err means for the user.
// If the transaction was cancelled, describeError returns the cause of that instead.
func (c *conn) describeError(err error) error {
	if cause := context.Cause(c.ctx); cause != nil {
		return cause
	}
	if c.active != nil && c.isLost() {
		return fmt.Errorf("%s: the connection was lost, and nothing was changed: %w", c.label, err)
	}
	if hint := c.errorHint(err); hint != "" {
		return fmt.Errorf("%s: %s: %w", c.label, hint, err)
	}
	return wrapError(c.label, err)
}

// wrapError adds a prefix to err. It returns nil if err is nil.
func wrapError(prefix string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", prefix, err)
}
