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
	// ErrNoWorld is returned by [Open] for a database that holds no world.
	ErrNoWorld = errors.New("this database holds no ecsctl world")
	// ErrExists is returned by [Import] for a database that already holds a world.
	ErrExists = database.ErrExists
)

// DB is a world in a database.
type DB struct {
	world *world.World
	store *store
}

// openOptions says what to do when the database does or does not hold a world.
type openOptions struct {
	create       bool   // create the world if it is missing
	failIfExists bool   // return ErrExists if there is a world
	replace      bool   // empty the world if there is one
	label        string // the database's name in errors; the default is its target
}

// Open opens the world in a database. The stored clock and seed override those of the options.
func Open(ctx context.Context, target string, options ...world.Option) (*DB, error) {
	return open(ctx, target, openOptions{}, options, nil)
}

// OpenOrCreate is like [Open], but creates an empty world if there is none. It also creates a
// missing SQLite file.
func OpenOrCreate(ctx context.Context, target string, options ...world.Option) (*DB, error) {
	return open(ctx, target, openOptions{create: true}, options, nil)
}

// open connects to the target and runs a first transaction, which loads the catalog. If populate
// is not nil, it must run that transaction.
func open(ctx context.Context, target string, opts openOptions, worldOptions []world.Option, populate func(*world.World) error) (*DB, error) {
	s, err := openStore(ctx, target, opts)
	if err != nil {
		return nil, err
	}
	db := &DB{world: world.New(worldOptions...), store: s}
	w := (*core.World)(db.world)
	w.UseDatabase(s)

	doNothing := func(*journal.Tx) error { return nil }
	switch {
	case populate != nil:
		err = populate(db.world)
	case s.state == writing:
		// An empty edit commits the transaction that created the world.
		_, err = w.Edit(ctx, journal.Author{Cause: journal.ByGame}, doNothing)
		w.History().Clear()
	default:
		err = w.View(ctx, doNothing)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// openStore returns a store for the target. If it had to create or empty the world, the
// transaction that did so is still open.
func openStore(ctx context.Context, target string, opts openOptions) (*store, error) {
	c, err := newConn(target, opts.create)
	if err != nil {
		return nil, err
	}
	c.label = cmp.Or(opts.label, c.label)
	s := newStore(c)

	var exists bool
	err = s.begin(ctx, reading, joinStatements("BEGIN", s.settings), func() { exists = s.findWorld(opts) })
	s.Rollback()
	if err == nil && (!exists || opts.replace) {
		s.setUp = func() { s.createOrEmptyWorld(opts) }
		err = s.Begin(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// findWorld reports whether the database holds a world. It fails if opts forbids the answer.
func (s *store) findWorld(opts openOptions) bool {
	tables, _ := s.queryInt(s.hasWorldQuery)
	if tables == 0 {
		if !opts.create {
			s.check(ErrNoWorld)
		}
		return false
	}
	s.checkVersion()
	if opts.failIfExists {
		s.check(ErrExists)
	}
	return true
}

// createOrEmptyWorld looks for the world again under a lock, because another process may have
// created it since the first look.
func (s *store) createOrEmptyWorld(opts openOptions) {
	s.execOnce(s.lockForCreate)
	exists := s.findWorld(opts)
	if !exists {
		s.createCatalog()
	}
	s.readRevision(s.forUpdate)
	if exists && opts.replace {
		s.emptyWorld()
		s.readRevision("")
	}
}

// World returns the world. A game registers its components and systems in it as in any other
// world. They take over the stored data of the same name, as they do with a world file.
func (db *DB) World() *world.World { return db.world }

// Close waits for the running transaction and then disconnects. Later transactions fail.
func (db *DB) Close() error {
	w := (*core.World)(db.world)
	w.LockState()
	defer w.Unlock()
	db.store.Rollback()
	return db.store.close()
}
