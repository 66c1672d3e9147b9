package sqldb

import (
	"cmp"
	"database/sql"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const defaultConnectTimeout = 10 * time.Second

var postgres = &dialect{
	name:           "postgres",
	openPool:       openPostgres,
	errorHint:      postgresErrorHint,
	numberedParams: true,

	// A table that is created after a snapshot looks empty in that snapshot. Readers therefore
	// hold a lock that blocks changes to the schema.
	beginRead:     "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK ecsctl_components IN ACCESS SHARE MODE",
	lockForDDL:    "LOCK ecsctl_components IN ACCESS EXCLUSIVE MODE",
	beginWrite:    "BEGIN ISOLATION LEVEL READ COMMITTED",
	forUpdate:     " FOR UPDATE",
	lockForCreate: "SELECT pg_advisory_xact_lock(hashtext('ecsctl_world'))",

	addressQuery: "SELECT concat('postgres://', extract(epoch FROM pg_postmaster_start_time()), '/', current_database(), '/', current_schema())",
	// Array types are left out, because PostgreSQL renames one that is in the way of a new table.
	takenNamesQuery: "WITH here AS (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = current_schema()) " +
		"SELECT relname FROM pg_catalog.pg_class WHERE relnamespace IN (TABLE here) UNION " +
		"SELECT typname FROM pg_catalog.pg_type WHERE typnamespace IN (TABLE here) AND typelem = 0",
	hasWorldQuery: "SELECT count(*) FROM pg_catalog.pg_tables WHERE tablename = 'ecsctl_world' AND schemaname = current_schema()",

	explainPrefix:   "EXPLAIN (COSTS OFF) ",
	explainColumns:  1,
	textIndexMethod: " USING hash", // A B-tree index rejects long strings.

	columnTypes: [numKinds]string{
		boolKind:   "boolean",
		intKind:    "bigint",
		uintKind:   "numeric(20)",
		entityKind: "bigint",
		textKind:   `text COLLATE "C"`,
		jsonKind:   "json",
		floatKind:  "double precision",
	},
	strictText:    true,
	encodeBigUint: func(n uint64) any { return strconv.FormatUint(n, 10) },
	nan:           math.NaN(),
}

func postgresErrorHint(err error) string {
	const lockNotAvailable = "55P03"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == lockNotAvailable {
		return lockTimeoutMessage
	}
	return ""
}

// errBadURL replaces the driver's parse errors, which quote parts of the URL and so could reveal
// the password.
var errBadURL = errors.New("want postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with valid options and with any of @ / ? # % in the password percent-encoded")

func openPostgres(target string, _ bool) (*sql.DB, error) {
	_, rest, _ := strings.Cut(target, "://")
	if hasUnescapedPassword(rest) {
		return nil, errBadURL
	}
	config, err := pgx.ParseConfig("postgres://" + rest)
	if err != nil || strings.Contains(config.Host, "@") {
		return nil, errBadURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // conn has its own cache of prepared statements.

	defaults := map[string]string{
		"application_name": "ecsctl",
		"client_encoding":  "UTF8",
		"lock_timeout":     strconv.FormatInt(lockTimeout.Milliseconds(), 10),
	}
	for name, value := range defaults {
		config.RuntimeParams[name] = cmp.Or(config.RuntimeParams[name], value)
	}
	return stdlib.OpenDB(*config), nil
}

// hasUnescapedPassword reports whether a URL, given without its scheme, seems to have /, ? or #
// in its password. The driver would take parts of such a password for the host or the database.
func hasUnescapedPassword(url string) bool {
	end := strings.IndexAny(url, "/?#")
	return end >= 0 && strings.Contains(url[:end], ":") && strings.Contains(url[end:], "@")
}
