package sqldb

import (
	"context"
	"errors"
	"os"
)

var errFileGone = errors.New("the file has been deleted, moved or replaced since it was opened, so nothing was changed; " +
	"save FILE writes the world to a new file")

// sqliteFile is the file of an open SQLite database.
type sqliteFile struct {
	path string
	// opened identifies the file that the connection has open. It is nil before the first transaction.
	opened os.FileInfo
	// gone is set once path no longer leads to that file.
	gone bool
	// inWALMode is set once the connection has put the file in WAL mode.
	inWALMode bool
}

// checkFile runs before each transaction on a SQLite file. SQLite would go on writing to a deleted
// file, and those changes would be lost without notice, so checkFile refuses such a write.
func (c *conn) checkFile(ctx context.Context, state txState) error {
	file := c.file
	info, err := os.Stat(file.path)
	missing := errors.Is(err, os.ErrNotExist)
	switch {
	case file.opened == nil:
		file.opened = info
	case !file.gone && (missing || (err == nil && !os.SameFile(file.opened, info))):
		file.gone = true
		c.address = ""
		if missing {
			c.detachLog(ctx)
		}
	}

	if state != writing {
		return nil
	}
	if file.gone {
		return errFileGone
	}
	if !file.inWALMode {
		// The mode belongs to the file, and a copy made by VACUUM INTO or .dump does not have it.
		// If the change fails, the transaction that follows reports the cause or manages without.
		_, err := c.active.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		file.inWALMode = err == nil
	}
	return nil
}

// detachLog empties the write-ahead log into the open file, which may only have been moved, and then
// removes the log. A new database at the old path would otherwise share that log.
func (c *conn) detachLog(ctx context.Context) {
	var busy, pages, copied int
	err := c.active.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &copied)
	if err == nil && busy == 0 {
		_ = os.Remove(c.file.path + "-wal")
		_ = os.Remove(c.file.path + "-shm")
	}
}
