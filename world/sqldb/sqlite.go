package sqldb

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

var sqlite = &dialect{
	name:    "sqlite",
	connect: connectSQLite,
	types: [kinds]string{
		boolKind: "BOOLEAN", intKind: "INTEGER", uintKind: "INTEGER", entityKind: "INTEGER",
		textKind: "TEXT", jsonKind: "TEXT",
		floatKind: "REAL BLOB", // BLOB stops SQLite from converting values, which would turn -0 into 0
	},
	beginRead:   "BEGIN",
	beginWrite:  "BEGIN IMMEDIATE",
	hasWorld:    "SELECT count(*) FROM sqlite_master WHERE name = 'ecsctl_world'",
	explainPlan: "EXPLAIN QUERY PLAN ",
	planColumns: 4,
	// A blob is never rounded to a float, and sorts after every number.
	bigUint: func(n uint64) any { return fmt.Appendf(nil, "%020d", n) },
	nan:     "NaN",
}

func connectSQLite(path string, create bool) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	options := url.Values{"mode": {"rw"}, "_pragma": {fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()), "synchronous(NORMAL)"}}
	if info, err := os.Stat(path); create && (err != nil || info.Size() == 0) {
		options.Set("mode", "rwc")
		options.Add("_pragma", "journal_mode(WAL)") // so that readers and a writer do not wait for each other
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return sql.Open("sqlite", address.String())
}
