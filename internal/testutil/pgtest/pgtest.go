// Package pgtest gives each test its own schema in a PostgreSQL server, such as the one that
// .ci/with-postgres starts. Without a server, those tests are skipped.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// urlVariable is the environment variable that holds the server's URL.
const urlVariable = "ECSCTL_TEST_POSTGRES"

// pooledURLVariable holds the URL of a PgBouncer in transaction mode, in front of that server.
const pooledURLVariable = "ECSCTL_TEST_PGBOUNCER"

// Missing returns the reason that the PostgreSQL tests are skipped, or "" if they are not.
func Missing() string {
	if os.Getenv(urlVariable) != "" {
		return ""
	}
	return "the tests on PostgreSQL are skipped, since " + urlVariable + " is not set; to run them: .ci/with-postgres go test ./..."
}

// Target returns the URL of an empty schema that lasts as long as the test. It skips the test
// if there is no server.
func Target(t testing.TB) string {
	t.Helper()
	return newSchema(t, urlVariable)
}

// PooledTarget is like [Target], but the URL leads through PgBouncer.
func PooledTarget(t testing.TB) string {
	t.Helper()
	if os.Getenv(pooledURLVariable) == "" {
		t.Skip(pooledURLVariable + " is not set; .ci/with-postgres sets it")
	}
	return newSchema(t, pooledURLVariable)
}

// newSchema creates a schema, and returns the URL in an environment variable with that schema added.
func newSchema(t testing.TB, variable string) string {
	t.Helper()
	if reason := Missing(); reason != "" {
		t.Skip(reason)
	}
	address, err := url.Parse(os.Getenv(variable))
	if err != nil {
		t.Fatalf("%s is not a URL", variable)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	Exec(t, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { Exec(t, "DROP SCHEMA "+schema+" CASCADE") })
	options := address.Query()
	options.Set("search_path", schema)
	options.Set("application_name", schema)
	address.RawQuery = options.Encode()
	return address.String()
}

// Exec runs a statement on a new connection.
func Exec(t testing.TB, statement string, args ...any) {
	t.Helper()
	// Cleanup functions call Exec after the test's context has been cancelled.
	ctx := context.WithoutCancel(t.Context())
	conn, err := pgx.Connect(ctx, os.Getenv(urlVariable))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement, args...); err != nil {
		t.Fatal(err)
	}
}
