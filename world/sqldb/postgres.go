package sqldb

import (
	"database/sql"
	"errors"
	"math"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

var postgres = &dialect{
	name:           "postgres",
	openPool:       openPostgres,
	errorHint:      postgresErrorHint,
	numberedParams: true,

	// A table that is created after a snapshot looks empty in that snapshot. Readers therefore
	// hold a lock that blocks changes to the schema.
	beginRead:     "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
	lockForRead:   "LOCK ecsctl_components IN ACCESS SHARE MODE",
	lockForDDL:    "LOCK ecsctl_components IN ACCESS EXCLUSIVE MODE",
	beginWrite:    "BEGIN ISOLATION LEVEL READ COMMITTED",
	forUpdate:     " FOR UPDATE",
	lockForCreate: "SELECT pg_advisory_xact_lock(hashtext('ecsctl_world'))",

	addressQuery: "SELECT concat('postgres://', extract(epoch FROM pg_postmaster_start_time()), '/', current_database(), '/', current_schema()), pg_backend_pid()",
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
	maxRowBytes:   8160,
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

// isBehindPooler reports whether a connection goes through a pooler such as PgBouncer. A pooler
// makes up the process id that it gives a client, so that id differs from the server's own.
func isBehindPooler(active *sql.Conn, serverPID int64) (pooled bool) {
	_ = active.Raw(func(driverConn any) error { // The connection has just been used, so it is open.
		pooled = int64(driverConn.(*stdlib.Conn).Conn().PgConn().PID()) != serverPID
		return nil
	})
	return pooled
}
