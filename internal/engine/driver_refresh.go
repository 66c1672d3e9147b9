package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	// minSnapshotAge is the least time for which background reads share one snapshot.
	minSnapshotAge = 30 * time.Millisecond
	// snapshotAgeFactor makes them share a costly one for longer: this many times what it took.
	snapshotAgeFactor = 5
	// sampleAuthor is the system that history credits with a sample's changes.
	sampleAuthor = "sample"
)

var gameAuthor = journal.Author{Cause: journal.ByGame}

// refreshForClient brings the mirror up to date, unless a background read can share the last snapshot.
func (d *Driver) refreshForClient(ctx context.Context) error {
	background := core.IsBackground(ctx)
	if background && d.canShareSnapshot(ctx) {
		return nil
	}
	if d.stepper != nil {
		return d.refresh(ctx, d.recorded())
	}

	refresh := d.sample
	if background && d.fetcher != nil {
		refresh = d.refreshStructure
	}
	err := refresh(ctx)
	if errors.Is(err, core.ErrDisconnected) {
		return d.fail(err)
	}
	return err
}

// canShareSnapshot reports whether the last snapshot is recent enough for a background read.
func (d *Driver) canShareSnapshot(ctx context.Context) bool {
	s := &d.snapshot
	switch {
	case s.outdated:
		return false
	case d.stillRunning:
		return time.Since(s.takenAt) < readInterval(s.gameCost)
	case d.fetcher != nil:
		return d.fetcher.IsFresh(ctx)
	}
	return time.Since(s.takenAt) < max(minSnapshotAge, snapshotAgeFactor*s.cost)
}

// finishLease runs before a client gives up the turn. It starts the history of what that client has
// just begun to record, so that the next sample has something to be compared with.
func (d *Driver) finishLease() {
	ctx := context.Background()
	if d.ended.Err() != nil {
		return
	}
	_ = d.pushPause(ctx) // The pause and resume commands report this error themselves.
	if wanted := d.recorded(); d.stepper == nil && !d.history.covers(wanted, d.store.layouts()) {
		_ = d.refresh(ctx, wanted) // If this fails, the next sample tries again.
	}
}

// refresh pulls the structure and the tracked tables, and credits their changes to the game. It
// also starts to track the wanted tables. Every other table becomes stale.
func (d *Driver) refresh(ctx context.Context, wanted selection) error {
	_, err := d.refreshAs(ctx, wanted, attribution{author: gameAuthor})
	return err
}

// attribution says how history is to record a delta.
type attribution struct {
	author   journal.Author
	coverage journal.Coverage
	// moveClock, if it is not nil, is part of the entry.
	moveClock func(*journal.Meta)
}

// refreshAs is refresh with another attribution. It returns the entry of the changes.
func (d *Driver) refreshAs(ctx context.Context, wanted selection, as attribution) (*journal.Entry, error) {
	entry, err := d.pull(ctx, d.history.subscription(wanted), as)
	if err != nil {
		return nil, err
	}
	d.history.start(wanted, d.store.layouts())
	return entry, nil
}

// pull begins a snapshot with the structure and the subscribed data.
func (d *Driver) pull(ctx context.Context, sub Subscription, as attribution) (*journal.Entry, error) {
	if err := d.applyPending(); err != nil {
		return nil, err
	}

	sub.Structure = true
	sub.UserDefined = d.store.userDefined()
	if core.IsBackground(ctx) {
		sub.Rows = d.store.shownRows()
	}
	start := time.Now()
	delta, err := d.session.Pull(ctx, sub)
	if err != nil {
		return nil, err
	}
	if d.snapshot.number == 0 {
		as.moveClock = delta.setClock
	}
	d.snapshot = snapshot{number: d.snapshot.number + 1, takenAt: start, cost: time.Since(start), gameCost: delta.Took}
	d.snapshot.pulledEntities = sub.Rows.Entities
	delta.Author = as.author
	entry, err := d.apply(ctx, &delta, as.coverage, as.moveClock)
	if err != nil {
		return nil, d.fail(err) // The session will never send these changes again.
	}
	return entry, nil
}

// applyPending applies the delta that arrived during the last transaction, if there is one.
func (d *Driver) applyPending() error {
	pending := d.snapshot.pending
	if pending == nil {
		return nil
	}
	d.snapshot.pending = nil
	pending.Author = gameAuthor
	return d.ingest(context.Background(), pending, nil)
}

type ingestKey struct{}

func asIngest(ctx context.Context) context.Context { return context.WithValue(ctx, ingestKey{}, true) }

// isIngest reports whether ctx belongs to a transaction that applies a delta. Such a transaction
// neither pulls from the session nor writes to it.
func isIngest(ctx context.Context) bool { return ctx.Value(ingestKey{}) != nil }

// ingest applies a delta to the mirror. An invalid one ends the session, because the session will
// never send its changes again.
func (d *Driver) ingest(ctx context.Context, delta *Delta, moveClock func(*journal.Meta)) error {
	if _, err := d.apply(ctx, delta, journal.CoversAll, moveClock); err != nil {
		return d.fail(err)
	}
	return nil
}

// apply applies a delta to the mirror. If moveClock is not nil, it is part of the entry.
func (d *Driver) apply(
	ctx context.Context,
	delta *Delta,
	coverage journal.Coverage,
	moveClock func(*journal.Meta),
) (*journal.Entry, error) {
	if moveClock == nil {
		moveClock = func(*journal.Meta) {}
	}
	d.store.applyingDelta = true
	defer func() { d.store.applyingDelta = false }()
	return d.mirror.apply(asIngest(ctx), delta, coverage, moveClock)
}

// pullStale fetches the stale ones among the tables, in one request, from inside a transaction.
func (d *Driver) pullStale(ctx context.Context, tables ...*table) {
	var sub Subscription
	for _, t := range tables {
		wanted := func(c Component) bool { return c.Name == t.layout.Name }
		if t.isStale() && !slices.ContainsFunc(sub.Components, wanted) {
			sub.Components = append(sub.Components, Component{Name: t.layout.Name})
		}
	}
	if sub.Components == nil {
		return
	}
	d.pullUntracked(ctx, sub)
	for _, t := range tables {
		t.pulledIn = d.snapshot.number
	}
}

// pullUntracked pulls rows of tables that have no history, from inside a transaction. The rows go
// straight into the store.
func (d *Driver) pullUntracked(ctx context.Context, sub Subscription) {
	if d.snapshot.pending != nil {
		journal.Fail("%w", core.ErrSchemaChanged)
	}

	start := time.Now()
	delta, err := d.session.Pull(ctx, sub)
	if err != nil {
		journal.Fail("%w", err)
	}
	d.snapshot.cost += time.Since(start)
	d.snapshot.gameCost += delta.Took
	core.ChargeHeld(ctx, delta.Took)
	if len(delta.Define)+len(delta.Drop) > 0 {
		d.snapshot.pending = &delta
		journal.Fail("%w", core.ErrSchemaChanged)
	}
	values, err := validate(d.store.layouts(), &delta)
	if err != nil {
		journal.Fail("%w", d.fail(err))
	}
	applyData(storePages{d.store}, &delta, values)
}
