// Package sqldb keeps a world in SQLite or PostgreSQL.
//
// The world lives in the database, with a table for each component, and is read
// a page at a time. Each system run, Update and command is one database
// transaction. Several processes may have a world open: they write one at a
// time, and each sees what the others have committed.
//
// A target is a postgres:// URL, or else the path of a SQLite file. Errors never
// contain the URL's password.
//
// Like a world file, a database holds only what the schema describes. Funcs,
// channels and fields tagged "-" are zero in a value that has been read back.
//
// # How it works
//
// The package implements the storage backend of a [world.World]. Pages are cached
// in memory, and edits are buffered there until the transaction commits. A revision
// counter in the database tells a process when another has made its cache stale.
// The conditions and sort keys of a query are translated to SQL where SQL gives
// exactly the same results. docs/database-tables.md specifies the tables.
package sqldb
