package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ecsctl/ecsctl/internal/database"
	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/sqldb"
)

// isDatabase reports whether name is a database, or the name of one that is yet to be made.
func isDatabase(name string) bool {
	info, err := os.Stat(name)
	return database.Is(name) || database.Named(name) && (err != nil || info.Size() == 0)
}

func openDatabase(ctx context.Context, name string) (*target, error) {
	t := &target{name: secret.HideURL(name), database: true}
	advice := "; to make an empty one: ecsctl run -c '' -o " + t.name
	if !database.IsURL(name) {
		if err := readable(name); err != nil {
			return nil, fmt.Errorf("%w%s", err, advice)
		}
	}
	db, err := sqldb.Open(ctx, name, world.KeepHistory())
	if errors.Is(err, sqldb.ErrNoWorld) {
		return nil, fmt.Errorf("%w%s", err, advice)
	} else if err != nil {
		return nil, err
	}
	t.world, t.stops = db.World(), []func(){func() { _ = db.Close() }} // all that it did is committed
	t.world.Pause()
	return t, nil
}

// hideArguments masks the passwords of the command line in a message, even those with spaces in them.
func hideArguments(message string) string {
	for _, arg := range os.Args[1:] {
		if i := strings.Index(arg, "postgres"); i >= 0 && database.IsURL(arg[i:]) {
			message = strings.ReplaceAll(message, arg[i:], secret.HideURL(arg[i:]))
		}
	}
	return secret.Hide(message)
}
