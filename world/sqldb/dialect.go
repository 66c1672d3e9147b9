package sqldb

import (
	"database/sql"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
)

// dialect is all that differs between the two databases.
type dialect struct {
	name string
	// connect returns a pool for the target. With create, it may make the database.
	connect func(target string, create bool) (*sql.DB, error)
	// numbered is set if parameters are $1, $2 and so on.
	numbered bool
	types    [kinds]string

	beginRead, beginWrite string
	// takeTurn ends the query of the revision in a transaction that writes.
	takeTurn string
	// beforeCreating keeps two processes from making a world at once, and
	// beforeDDL waits for the readers, if the database does not see to that.
	beforeCreating, beforeDDL string
	// whereAmI gives the address of a server's schema, and relations the names that a new table cannot have.
	whereAmI, relations string
	// hasWorld counts the tables named ecsctl_world.
	hasWorld string
	// explainPlan starts a query for the plan of another, which is in the last of planColumns.
	explainPlan string
	planColumns int
	// inOrder goes before a JOIN whose tables must not change places, if the database needs telling.
	inOrder string
	// cleanText is set if text must be UTF-8 with no NUL. Other strings are
	// escaped, which loses their order.
	cleanText bool
	// textIndex is the method of an index on strings.
	textIndex string
	// bigUint returns what stands for a uint64 that is above every int64.
	bigUint func(uint64) any
	// nan is what stands for NaN. It sorts after every number, and equals 'NaN'.
	nan any
	// cause says what an error of the driver means for the user, or returns "".
	cause func(error) string
}

func dialectOf(target string) *dialect {
	if database.IsURL(target) {
		return postgres
	}
	return sqlite
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
