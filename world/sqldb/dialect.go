package sqldb

import (
	"database/sql"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
)

// dialect holds what differs between SQLite and PostgreSQL. A statement or clause is empty if
// the database does not need it.
type dialect struct {
	name string
	// openPool returns a pool for the target. If create is set, it may create the database. It
	// also returns the statements, if any, that must follow the beginning of each transaction.
	openPool func(target string, create bool) (pool *sql.DB, settings string, err error)
	// errorHint says what a driver error means for the user, or returns "".
	errorHint func(error) string
	// numberedParams is set if parameters are written $1, $2 and so on, instead of ?.
	numberedParams bool

	// beginRead and beginWrite begin a read-only and a read-write transaction.
	beginRead, beginWrite string
	// lockForRead keeps the schema from changing during a read.
	lockForRead string
	// forUpdate is the clause with which a writer locks the revision, so that writers take turns.
	forUpdate string
	// lockForCreate keeps two processes from creating a world at the same time.
	lockForCreate string
	// lockForDDL waits for readers to finish before the schema changes.
	lockForDDL string

	// addressQuery selects a string that identifies the server, database and schema, and then
	// the id of the server's process.
	addressQuery string
	// takenNamesQuery selects the names that a new table cannot have.
	takenNamesQuery string
	// hasWorldQuery counts the tables named ecsctl_world.
	hasWorldQuery string

	// explainPrefix turns a query into a request for its plan.
	explainPrefix string
	// explainColumns is the number of columns in a plan. The last one holds the text.
	explainColumns int
	// fixedJoinOrder goes before JOIN to stop the database from reordering the tables.
	fixedJoinOrder string
	// textIndexMethod is the USING clause of an index on strings.
	textIndexMethod string

	// columnTypes holds the SQL type for each kind of column.
	columnTypes [numKinds]string
	// maxRowBytes is the size of the largest row, or 0 if there is no limit that matters.
	maxRowBytes int
	// strictText is set if text must be valid UTF-8 without NUL. Other strings are stored escaped,
	// so the database cannot be trusted to sort strings.
	strictText bool
	// encodeBigUint returns the stored form of a uint64 that does not fit in an int64.
	encodeBigUint func(uint64) any
	// nan is the stored form of NaN. It sorts after every number, and equals 'NaN'.
	nan any
}

func dialectOf(target string) *dialect {
	if database.IsURL(target) {
		return postgres
	}
	return sqlite
}

// rebind rewrites the ? placeholders of a statement in the dialect's style. A question mark that
// is not a placeholder may appear only inside a quoted identifier.
func (d *dialect) rebind(text string) string {
	if !d.numberedParams {
		return text
	}
	var out strings.Builder
	params := 0
	inQuotes := false
	for _, b := range []byte(text) {
		if b == '"' {
			inQuotes = !inQuotes
		}
		if b == '?' && !inQuotes {
			params++
			out.WriteString("$" + strconv.Itoa(params))
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

// quote returns name as a quoted SQL identifier.
func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// repeatList returns n copies of item, separated by commas. n must be positive.
func repeatList(item string, n int) string { return item + strings.Repeat(", "+item, n-1) }
