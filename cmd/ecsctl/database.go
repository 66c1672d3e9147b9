package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/sqldb"
)

// isDatabase reports whether name is a database, or is meant for one.
func isDatabase(name string) bool {
	info, err := os.Stat(name)
	return database.Is(name) || (database.Check(name) != nil && !strings.Contains(name, "://")) || (database.Named(name) && (err != nil || info.Size() == 0))
}

func openDatabase(ctx context.Context, name string) (*target, error) {
	if err := database.Check(name); err != nil {
		return nil, err
	}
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

// targetIn finds a URL or a list of settings that is a whole argument, or the value of a flag.
var targetIn = regexp.MustCompile(`(?s)^(?:-\w|--[\w-]+=)?([\w+.:-]+://.*|\w+\s*=.*)`)

// hideArguments masks the passwords of the command line in a message, even those with spaces in them.
func hideArguments(message string) string {
	for _, arg := range os.Args[1:] {
		if target := targetIn.FindStringSubmatch(arg); target != nil {
			message = strings.ReplaceAll(message, target[1], secret.HideURL(target[1]))
		}
	}
	return secret.Hide(message)
}
