package sqldb

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// txState says what kind of transaction a store has open.
type txState uint8

const (
	idle txState = iota
	reading
	writing
)

// Begin implements [backend.Backend]. If a write transaction is already open, as it is after
// [openStore] has created a world, Begin continues that one.
func (s *store) Begin(ctx context.Context) error {
	switch {
	case s.state == reading || s.nestedReads > 0:
		return errors.New("a transaction that only reads cannot begin one that writes")
	case s.state == writing:
		s.ctx = ctx
		return nil
	case s.setUp != nil:
		return s.begin(ctx, writing, joinStatements(s.beginWrite, s.settings), s.setUp)
	}
	return s.begin(ctx, writing, joinStatements(s.beginWrite, s.settings), func() { s.readRevision(s.forUpdate) })
}

// BeginRead implements [journal.Durable].
func (s *store) BeginRead(ctx context.Context) error {
	if s.state != idle {
		s.nestedReads++
		return nil
	}
	return s.begin(ctx, reading, joinStatements(s.beginRead, s.settings, s.lockForRead), func() { s.readRevision("") })
}

// begin opens a transaction with the given statement and runs firstStep in it. It rolls back if
// firstStep fails.
func (s *store) begin(ctx context.Context, state txState, statement string, firstStep func()) error {
	if err := s.beginTx(ctx, state, statement); err != nil {
		return err
	}
	s.state = state
	err := catch(firstStep)
	if err != nil {
		s.Rollback()
	}
	return err
}

// readRevision sets s.revision. lockClause is appended to the query.
func (s *store) readRevision(lockClause string) {
	var ok bool
	s.revision, ok = s.queryInt("SELECT revision FROM ecsctl_world" + lockClause)
	if !ok {
		s.check(errors.New("the table ecsctl_world is empty"))
	}
}

// StoreMeta implements [journal.Durable].
func (s *store) StoreMeta(m journal.Meta) { s.pendingMeta = &m }

// Commit implements [backend.Backend].
func (s *store) Commit() error {
	var written snapshot
	if err := catch(func() { written = s.writeChanges() }); err != nil {
		return err
	}
	if err := s.commitTx(); err != nil {
		return err
	}

	for _, t := range s.tables {
		t.entry.layout = t.layout
		t.entry.columns = t.columns
		t.entry.indexes = t.indexes
	}
	s.committed = written
	if len(s.pendingNames) > maxCachedNames {
		clear(s.nameCache)
	} else {
		maps.Copy(s.nameCache, s.pendingNames)
	}
	s.setUp = nil
	s.endTransaction(true)
	return nil
}

// writeChanges sends everything that the transaction has buffered, and returns the state that the
// database will be in once it commits.
func (s *store) writeChanges() snapshot {
	entries, changed := s.writeSchema()
	for _, t := range s.allTables() {
		if t == s.idTable {
			s.stageIDs()
		}
		if t.writeEdits() {
			changed = true
		}
	}
	if s.writeIndexes() {
		changed = true
	}
	h := s.writeHeader(changed)
	return s.takeSnapshot(h, entries)
}

// Rollback implements [backend.Backend]. It also ends a read.
func (s *store) Rollback() {
	if s.nestedReads > 0 {
		s.nestedReads--
		return
	}
	if s.state == idle {
		return
	}
	s.rollbackTx()
	s.restoreEntries()
	s.restoreIDs()
	s.endTransaction(false)
}

// restoreEntries links each table to its committed catalog entry. The journal undoes a schema
// change by creating a new table with the old layout, and that table has no entry yet.
func (s *store) restoreEntries() {
	for _, t := range s.tables {
		i := slices.IndexFunc(s.committed.entries, func(e *catalogEntry) bool { return e.layout == t.layout })
		if i < 0 {
			continue
		}
		entry := s.committed.entries[i]
		t.indexes = entry.indexes
		if t.entry != entry {
			t.entry = entry
			t.columns = entry.columns
			t.reset()
		}
	}
}

// endTransaction clears the state that belongs to one transaction.
func (s *store) endTransaction(committed bool) {
	for _, t := range s.allTables() {
		t.finishEdits(committed)
	}
	clear(s.pendingNames)
	s.pendingMeta = nil
	s.lastSearch = nil
	s.state = idle
}
