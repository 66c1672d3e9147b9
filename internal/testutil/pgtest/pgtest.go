// Package pgtest gives tests a place in a PostgreSQL server, such as the one that .ci/with-postgres starts.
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

const variable = "ECSCTL_TEST_POSTGRES"

// Missing is why the tests on PostgreSQL are skipped, or "" if they are not.
func Missing() string {
	if os.Getenv(variable) != "" {
		return ""
	}
	return "the tests on PostgreSQL are skipped, since " + variable + " is not set; to run them: .ci/with-postgres go test ./..."
}

// Target returns the URL of an empty schema that lasts as long as the test, or skips the test.
func Target(t testing.TB) string {
	t.Helper()
	if why := Missing(); why != "" {
		t.Skip(why)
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

// Exec runs a statement on a connection of its own.
func Exec(t testing.TB, statement string, args ...any) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // it has ended by the time of a cleanup
	conn, err := pgx.Connect(ctx, os.Getenv(variable))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement, args...); err != nil {
		t.Fatal(err)
	}
}
