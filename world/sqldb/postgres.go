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

var postgres = &dialect{
	name:     "postgres",
	connect:  connectPostgres,
	numbered: true,
	types: [kinds]string{
		boolKind: "boolean", intKind: "bigint", uintKind: "numeric(20)", entityKind: "bigint",
		textKind: `text COLLATE "C"`, jsonKind: "json", floatKind: "double precision",
	},
	// A table made after a snapshot looks empty in it, so readers hold off changes to the schema.
	beginRead:      "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK ecsctl_components IN ACCESS SHARE MODE",
	beforeDDL:      "LOCK ecsctl_components IN ACCESS EXCLUSIVE MODE",
	beginWrite:     "BEGIN ISOLATION LEVEL READ COMMITTED",
	takeTurn:       " FOR UPDATE",
	beforeCreating: "SELECT pg_advisory_xact_lock(hashtext('ecsctl_world'))",
	hasWorld:       "SELECT count(*) FROM pg_catalog.pg_tables WHERE tablename = 'ecsctl_world' AND schemaname = current_schema()",
	whereAmI:       "SELECT concat('postgres://', extract(epoch FROM pg_postmaster_start_time()), '/', current_database(), '/', current_schema())",
	relations: "WITH here AS (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = current_schema()) " +
		"SELECT relname FROM pg_catalog.pg_class WHERE relnamespace IN (TABLE here) UNION " +
		"SELECT typname FROM pg_catalog.pg_type WHERE typnamespace IN (TABLE here) AND typelem = 0", // an array type makes way
	explainPlan: "EXPLAIN (COSTS OFF) ",
	planColumns: 1,
	cleanText:   true,
	textIndex:   " USING hash", // a B-tree refuses long strings
	bigUint:     func(n uint64) any { return strconv.FormatUint(n, 10) },
	nan:         math.NaN(),
	cause:       postgresCause,
}

func postgresCause(err error) string {
	const lockNotAvailable = "55P03"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == lockNotAvailable {
		return keptWaiting
	}
	return ""
}

// errBadURL says no more, since the driver's reasons quote parts of the URL.
var errBadURL = errors.New("want postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with valid options and with any of @ / ? # % in the password percent-encoded")

func connectPostgres(target string, _ bool) (*sql.DB, error) {
	// An @ after the host is the end of a password that would be taken for a host or database.
	_, rest, _ := strings.Cut(target, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[end:], "@") && strings.Contains(rest[:end], ":") {
		return nil, errBadURL
	}
	config, err := pgx.ParseConfig("postgres://" + rest)
	if err != nil || strings.Contains(config.Host, "@") {
		return nil, errBadURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // conn keeps the prepared statements
	for name, value := range map[string]string{
		"application_name": "ecsctl",
		"client_encoding":  "UTF8",
		"lock_timeout":     strconv.FormatInt(patience.Milliseconds(), 10),
	} {
		config.RuntimeParams[name] = cmp.Or(config.RuntimeParams[name], value)
	}
	return stdlib.OpenDB(*config), nil
}
