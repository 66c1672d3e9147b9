package batch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	// maxAge is the age beyond which a read does not start from an outdated copy.
	maxAge = 10 * time.Second
	// abandonedAfter is how long an unfinished pass is kept after its last slice.
	abandonedAfter = time.Second
	// fieldLifetime is how long a field goes on being copied after the last read that used it.
	fieldLifetime = 5 * time.Second
)

// errCopyLost is for a read whose fields are not in the mirror after all. Applying them may have failed,
// or a later pass for other fields may have replaced them while the read was waiting.
var errCopyLost = errors.New("the mirror has lost the fields that the read needs")

// replica is the mirror of one version of a world's schema, with the state of the copying.
type replica struct {
	// A world starts a new replica when its schema changes, or when a rewind reuses its ids.
	schemaVersion uint64
	epoch         int
	ids           backend.IDs
	client        *interp.Session

	// sources has the state of each source that a read has needed. The world's lock guards it.
	sources map[source]*sourceState

	// queueMu guards queue, which has the complete passes that are not yet in the mirror. The game
	// may wait for queueMu, so it is never held for long.
	queueMu sync.Mutex
	queue   map[source]*tableCopy

	// mirrorMu guards the fields below. The game never waits for it.
	mirrorMu sync.Mutex
	mirror   *engine.Mirror
	session  *interp.Session
	applied  map[source]stamp
}

// sourceState is where the copying of one source stands.
type sourceState struct {
	layout *column.Layout
	// lastUsed has the time at which a read last needed each field.
	lastUsed map[int]time.Time
	// copied describes the last complete pass, and is nil before the first.
	copied *stamp
	// pass is the pass that is under way, or nil.
	pass *tableCopy
}

func newReplica(tx *journal.Tx, client *interp.Session) *replica {
	return &replica{
		schemaVersion: tx.Version(),
		epoch:         tx.Epoch(),
		ids:           tx.IDs(),
		client:        client,
		sources:       map[source]*sourceState{},
		queue:         map[source]*tableCopy{},
		applied:       map[source]stamp{},
	}
}

// matches reports whether r is still a replica of tx's world.
func (r *replica) matches(tx *journal.Tx) bool {
	return r.schemaVersion == tx.Version() && r.epoch == tx.Epoch() && r.ids.Style() == tx.IDs().Style()
}

// sourcesOf returns the sources that a read needs, each with its fields.
func sourcesOf(needs *interp.Needs) map[source][]int {
	sources := map[source][]int{}
	for table, fields := range needs.Fields {
		sources[source{table: table}] = fields
	}
	if needs.Names || len(sources) == 0 { // Every pass also copies the set of living entities.
		sources[source{table: backend.Alive, names: needs.Names}] = nil
	}
	return sources
}

// has reports whether all that t needs has been copied. The world is at version now.
func (r *replica) has(t *task, now uint64) bool {
	for src, fields := range sourcesOf(t.needs) {
		if !r.use(src, fields).serves(t, fields, now) {
			return false
		}
	}
	return true
}

// use returns the state of a source, and notes that a read needs the fields.
func (r *replica) use(src source, fields []int) *sourceState {
	state := r.sources[src]
	if state == nil {
		state = &sourceState{layout: src.table.Detached(), lastUsed: map[int]time.Time{}}
		r.sources[src] = state
	}
	for _, field := range fields {
		state.lastUsed[field] = time.Now()
	}
	return state
}

// serves reports whether the last complete pass is good enough for t.
func (s *sourceState) serves(t *task, fields []int, now uint64) bool {
	if s.copied == nil || !s.copied.covers(fields, t.MinVersion) {
		return false
	}
	return s.copied.firstVersion == now || t.start.Sub(s.copied.start) < maxAge
}

// copyUntil copies what t lacks until the deadline, which may be zero for none.
func (r *replica) copyUntil(tx *journal.Tx, t *task, now origin, deadline time.Time) {
	for src, fields := range sourcesOf(t.needs) {
		state := r.use(src, fields)
		if state.serves(t, fields, now.firstVersion) {
			continue
		}
		pass := state.pass
		if pass == nil || !pass.covers(fields, t.MinVersion) || time.Since(pass.lastSlice) > abandonedAfter {
			pass = state.startPass(src, now)
		}
		if !pass.advance(tx, deadline) {
			return
		}
		pass.lastVersion = now.lastVersion
		pass.lastTick = now.lastTick
		state.pass = nil
		state.copied = &pass.stamp
		r.enqueue(pass)
	}
}

// startPass replaces the pass that is under way by one over all the fields that are in use.
func (s *sourceState) startPass(src source, now origin) *tableCopy {
	if s.pass != nil {
		s.pass.release()
	}
	var fields []int
	for field, used := range s.lastUsed {
		if time.Since(used) < fieldLifetime {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	s.pass = &tableCopy{source: src, layout: s.layout, stamp: stamp{fields: fields, origin: now}}
	return s.pass
}

func (r *replica) enqueue(pass *tableCopy) {
	r.queueMu.Lock()
	defer r.queueMu.Unlock()
	if unused := r.queue[pass.source]; unused != nil {
		unused.release()
	}
	r.queue[pass.source] = pass
}

// takeQueue empties the queue, and returns its passes in the order in which they finished.
func (r *replica) takeQueue() []*tableCopy {
	r.queueMu.Lock()
	defer r.queueMu.Unlock()
	passes := slices.Collect(maps.Values(r.queue))
	clear(r.queue)
	slices.SortFunc(passes, func(a, b *tableCopy) int { return a.lastSlice.Compare(b.lastSlice) })
	return passes
}

// answer brings the mirror up to date with the complete passes, and runs t's read on it.
func (r *replica) answer(ctx context.Context, t *task) {
	r.mirrorMu.Lock()
	defer r.mirrorMu.Unlock()
	start := time.Now()
	reply := t.reply
	reply.Err = r.applyQueue(context.WithoutCancel(ctx))
	if reply.Err != nil {
		return
	}

	var origins []origin
	for src, fields := range sourcesOf(t.needs) {
		copied, ok := r.applied[src]
		if !ok || !copied.covers(fields, 0) {
			reply.Err = errCopyLost
			return
		}
		origins = append(origins, copied.origin)
	}
	reply.Mirrored = true
	reply.describe(origins, reply.Version)
	reply.Results, reply.Err = t.parsed.RunOn(ctx, r.session)
	reply.Took += time.Since(start)
}

func (r *replica) applyQueue(ctx context.Context) (err error) {
	if r.session == nil {
		r.mirror = engine.NewMirror(engine.MirrorOptions{IDs: r.ids})
		r.session, err = r.client.OpenMirror(ctx, r.mirror.World())
		if err != nil {
			return err
		}
	}
	for _, pass := range r.takeQueue() {
		err = errors.Join(err, r.mirror.World().Do(ctx, func() error { return r.apply(ctx, pass) }))
		pass.release()
	}
	return err
}

func (r *replica) apply(ctx context.Context, pass *tableCopy) error {
	d := pass.delta()
	_, err := r.mirror.World().Ingest(ctx, d.Author, journal.CoversAll, func(tx *journal.Tx) error {
		// Queries can read the clock, and they see only the entities below the next id.
		tx.Meta.Clock = pass.meta.Clock
		tx.Meta.Rate = 1 / pass.dt
		if pass.names {
			return clearNames(tx)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if _, err := r.mirror.Apply(ctx, d); err != nil {
		return err
	}
	r.applied[pass.source] = pass.stamp
	return nil
}

func clearNames(tx *journal.Tx) error {
	for _, name := range tx.AllNames() {
		if err := tx.SetName(tx.Named(name), ""); err != nil {
			return err
		}
	}
	return nil
}
