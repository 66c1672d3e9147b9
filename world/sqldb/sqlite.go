package sqldb

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	modernc "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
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
	relations:   "SELECT name FROM sqlite_master",
	explainPlan: "EXPLAIN QUERY PLAN ",
	planColumns: 4,
	inOrder:     " CROSS",
	// A blob is never rounded to a float, and sorts after every number.
	bigUint: func(n uint64) any { return fmt.Appendf(nil, "%020d", n) },
	nan:     "NaN",
	cause:   sqliteCause,
}

func sqliteCause(err error) string {
	failure, ok := errors.AsType[*modernc.Error](err)
	if !ok {
		return ""
	}
	switch code := failure.Code(); {
	case code == codes.SQLITE_READONLY_DIRECTORY:
		return "SQLite makes files beside a database even to read it, so copy it to a folder that you can write to"
	case code&0xff == codes.SQLITE_CANTOPEN:
		return "its folder is missing, or you may not use it"
	case code&0xff == codes.SQLITE_CORRUPT:
		return "the file is cut short or damaged"
	case code&0xff == codes.SQLITE_BUSY:
		return keptWaiting
	}
	return ""
}

func connectSQLite(path string, create bool) (*sql.DB, error) {
	options := url.Values{"mode": {"rw"}, "_pragma": {fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()), "synchronous(NORMAL)"}}
	if info, err := os.Stat(path); create && (err != nil || info.Size() == 0) {
		options.Set("mode", "rwc")
		options.Add("_pragma", "journal_mode(WAL)") // so that readers and a writer do not wait for each other
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return sql.Open("sqlite", address.String())
}
