package database

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// Driver is the part of package sqldb that the save command needs.
type Driver interface {
	// Import stores a world file in a database. It may call content more than once.
	Import(ctx context.Context, target string, content textfile.Content, replace bool) error
	// Locate returns the address of the PostgreSQL schema at a URL.
	Locate(ctx context.Context, url string) (string, error)
}

// driver is nil in a program that does not link package sqldb.
var driver Driver

// Register installs the driver, as [database/sql.Register] does. Package repl cannot import sqldb
// directly, because every game would then link the SQL drivers.
func Register(d Driver) { driver = d }
