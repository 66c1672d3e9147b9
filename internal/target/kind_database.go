package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/sqldb"
)

// databaseKind is a world that lives in SQLite or PostgreSQL.
var databaseKind = kind{
	forms: []Form{
		{"world.db", "a SQLite database"},
		{"postgres://…", "a PostgreSQL database"},
	},
	recognize: recognizeDatabase,
	open:      openDatabase,
}

// recognizeDatabase also claims names that are only meant for a database, so that openDatabase
// can say what is wrong with them without showing a password.
func recognizeDatabase(_ context.Context, name string) match {
	if database.Is(name) {
		return matchContent
	}
	isBadAddress := database.Check(name) != nil && !strings.Contains(name, "://")

	info, err := os.Stat(name)
	isMissingOrEmpty := err != nil || info.Size() == 0
	isNotCreatedYet := database.Named(name) && isMissingOrEmpty

	return matchIf(isBadAddress || isNotCreatedYet, matchContent)
}

func openDatabase(ctx context.Context, address string) (*Target, error) {
	if err := database.Check(address); err != nil {
		return nil, err
	}
	shownName := secret.HideURL(address)
	withAdvice := func(err error) error {
		return fmt.Errorf("%w; to make an empty one: ecsctl run -c '' -o %s", err, shownName)
	}

	if !database.IsURL(address) {
		if err := CheckFile(address); err != nil {
			return nil, withAdvice(err)
		}
	}
	db, err := sqldb.Open(ctx, address, world.KeepHistory())
	if errors.Is(err, sqldb.ErrNoWorld) {
		return nil, withAdvice(err)
	}
	if err != nil {
		return nil, err
	}
	w := db.World()
	w.Pause()

	t := newLocal(shownName, w)
	t.source = databaseSource{localSource{w}}
	t.Shared = true
	t.AutoSaves = true
	// Every change is already committed, so a failure to close loses nothing.
	t.onClose(func() { _ = db.Close() })
	return t, nil
}

// databaseSource is a localSource that cannot be followed.
type databaseSource struct {
	localSource
}

func (databaseSource) follow(context.Context, io.Writer) (Feed, error) {
	return nil, errors.New("a database has no feed of its own; run it with ecsctl serve, and tail that")
}
