// Package sqldb keeps a world in SQLite or PostgreSQL.
//
// The world lives in the database, with a table for each component, and is read
// a page at a time. Each system run, Update and command is one database
// transaction. Several processes may have a world open: their writes take turns,
// and each sees what the others have committed.
//
// A target is a postgres:// URL, or else the path of a SQLite file. No error holds its password.
//
// Like a world file, a database holds only what the schema describes. Funcs,
// channels and fields tagged "-" are zero in a value that has been read back.
package sqldb

import (
	"cmp"
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/world"
)

var (
	// ErrNoWorld is the error of [Open] for a database that holds no world.
	ErrNoWorld = errors.New("this database holds no ecsctl world")
	// ErrExists is the error of [Import] for a database that holds one already.
	ErrExists = database.ErrExists
)

func init() { database.Register(saveDriver{}) }

// saveDriver implements [database.Driver], so that the save command can write to a database.
type saveDriver struct{}

// DB is a world in a database.
type DB struct {
	world *world.World
	store *store
}

// intent is what to do about a world that is there, or missing.
type intent struct {
	create, refuse, replace bool
	label                   string // what errors call the database, if not its target
}

// Open opens the world in a database. Its stored clock and seed hold over those of the options.
func Open(ctx context.Context, target string, options ...world.Option) (*DB, error) {
	return open(ctx, target, intent{}, options, nil)
}

// OpenOrCreate is [Open], but makes an empty world if there is none, and a SQLite file if need be.
func OpenOrCreate(ctx context.Context, target string, options ...world.Option) (*DB, error) {
	return open(ctx, target, intent{create: true}, options, nil)
}

// open calls fill, if given, to make the first transaction.
func open(ctx context.Context, target string, how intent, options []world.Option, fill func(*world.World) error) (*DB, error) {
	s, err := connect(ctx, target, how)
	if err != nil {
		return nil, err
	}
	db := &DB{world.New(options...), s}
	(*core.World)(db.world).UseDatabase(s)
	c := (*core.World)(db.world)
	switch {
	case fill != nil:
		err = fill(db.world)
	case s.state == writing:
		_, err = c.Edit(ctx, journal.Author{Cause: journal.ByGame}, func(*journal.Tx) error { return nil })
		c.History().Clear()
	default:
		err = c.View(ctx, func(*journal.Tx) error { return nil })
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// connect returns a store for the target. If it has made or emptied the world, that transaction is still open.
func connect(ctx context.Context, target string, how intent) (*store, error) {
	c, err := newConn(target, how.create)
	if err != nil {
		return nil, err
	}
	c.label = cmp.Or(how.label, c.label)
	s, found := newStore(c), false
	look := func() {
		n, _ := s.number(s.hasWorld)
		found = n > 0
		if found {
			s.checkVersion()
		}
		switch {
		case found && how.refuse:
			s.must(ErrExists)
		case !found && !how.create:
			s.must(ErrNoWorld)
		}
	}
	err = s.begin(ctx, reading, "BEGIN", look)
	s.Rollback()
	if err == nil && (!found || how.replace) {
		s.setUp = func() {
			s.once(s.beforeCreating)
			look()
			if !found {
				s.createCatalog()
			}
			s.readRevision(s.takeTurn)
			if found && how.replace {
				s.wipe()
				s.readRevision("")
			}
		}
		err = s.Begin(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// World returns the world. A game registers its components and systems in it as
// in any other; stored ones take over their data as from a file.
func (db *DB) World() *world.World { return db.world }

// Close waits for the transaction under way, and disconnects. Any later one fails.
func (db *DB) Close() error {
	c := (*core.World)(db.world)
	c.LockState()
	defer c.Unlock()
	db.store.Rollback()
	return db.store.close()
}
