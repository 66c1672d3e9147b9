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
	name:      "sqlite",
	openPool:  openSQLite,
	errorHint: sqliteErrorHint,

	beginRead:  "BEGIN",
	beginWrite: "BEGIN IMMEDIATE",

	takenNamesQuery: "SELECT name FROM sqlite_master",
	hasWorldQuery:   "SELECT count(*) FROM sqlite_master WHERE name = 'ecsctl_world'",

	explainPrefix:  "EXPLAIN QUERY PLAN ",
	explainColumns: 4,
	fixedJoinOrder: " CROSS",

	columnTypes: [numKinds]string{
		boolKind:   "BOOLEAN",
		intKind:    "INTEGER",
		uintKind:   "INTEGER",
		entityKind: "INTEGER",
		textKind:   "TEXT",
		jsonKind:   "TEXT",
		floatKind:  "REAL BLOB", // BLOB stops SQLite from converting values, which would turn -0 into 0.
	},
	// A large uint64 is a blob of digits, which is never rounded to a float and sorts after every number.
	encodeBigUint: func(n uint64) any { return fmt.Appendf(nil, "%020d", n) },
	nan:           "NaN",
}

func sqliteErrorHint(err error) string {
	failure, ok := errors.AsType[*modernc.Error](err)
	if !ok {
		return ""
	}
	if failure.Code() == codes.SQLITE_READONLY_DIRECTORY {
		return "SQLite makes files beside a database even to read it, so copy it to a folder that you can write to"
	}
	primaryCode := failure.Code() & 0xff
	switch primaryCode {
	case codes.SQLITE_CANTOPEN:
		return "its folder is missing, or you may not use it"
	case codes.SQLITE_CORRUPT:
		return "the file is cut short or damaged"
	case codes.SQLITE_BUSY:
		return lockTimeoutMessage
	}
	return ""
}

func openSQLite(path string, create bool) (pool *sql.DB, settings string, err error) {
	options := url.Values{}
	options.Set("mode", "rw")
	options.Add("_pragma", fmt.Sprintf("busy_timeout(%d)", lockTimeout.Milliseconds()))
	options.Add("_pragma", "synchronous(NORMAL)")

	info, err := os.Stat(path)
	isNew := err != nil || info.Size() == 0
	if create && isNew {
		options.Set("mode", "rwc")
		// In WAL mode, readers and the writer do not wait for each other.
		options.Add("_pragma", "journal_mode(WAL)")
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: options.Encode(),
	}
	pool, err = sql.Open("sqlite", address.String())
	return pool, "", err
}
