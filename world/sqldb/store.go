package sqldb

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// store implements [journal.Durable]. Edits, changes to the schema among them,
// are staged in memory and sent at Commit.
type store struct {
	conn
	state  state
	nested int // the reads begun inside the transaction
	// setUp makes or empties the world at the start of each transaction that writes, until one commits.
	setUp func()

	ids    atomic.Pointer[backend.IDs]
	strays []uint64

	entities, names, listed *table
	tables                  []*table
	recent                  recent
	named, renamed          map[string]schema.Entity // as stored, and as changed since; nil for none
	matches                 *matches                 // of the latest search, in a transaction that only reads
	meta                    *journal.Meta            // for Commit to store

	saved saved
	// revision is the database's, as the transaction found it.
	revision int64
}

type state uint8

const (
	idle state = iota
	reading
	writing
)

// saved is the database as this process last read or wrote it.
type saved struct {
	header
	ids     backend.IDs
	strays  int
	entries []*entry
}

func newStore(c conn) *store {
	s := &store{conn: c, named: map[string]schema.Entity{}, renamed: map[string]schema.Entity{}}
	s.saved = saved{header: header{revision: -1, restyled: -1}, ids: backend.Sequential{}}
	s.SetIDs(s.saved.ids)
	own := func(name string, l *column.Layout) *table {
		t := s.newTable(l)
		t.stored = &entry{table: name}
		return t
	}
	text := func(name string) *column.Layout {
		return column.NewLayout(&schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindString}})
	}
	s.entities, s.names, s.listed = own("ecsctl_entities", backend.Alive), own("ecsctl_names", text("name")), own("ecsctl_ids", text("id"))
	s.names.fields[0].name, s.listed.fields[0].name = "name", "id"
	return s
}

// all returns every table. The ids come last, since writing the others may add to them.
func (s *store) all() []*table {
	return append(slices.Clip(s.tables), s.entities, s.names, s.listed)
}

func (s *store) forgetPages() {
	for _, t := range s.all() {
		t.forget()
	}
	s.recent = recent{}
	clear(s.named)
}

// Traits implements [backend.Backend].
func (s *store) Traits() backend.Traits {
	return backend.Traits{Name: s.name, Database: s.address, Sequential: true}
}

// Begin implements [backend.Backend].
func (s *store) Begin(ctx context.Context) error {
	switch {
	case s.state == reading || s.nested > 0:
		return errors.New("a transaction that only reads cannot begin one that writes")
	case s.state == writing:
		s.ctx = ctx
		return nil
	case s.setUp != nil:
		return s.begin(ctx, writing, s.beginWrite, s.setUp)
	}
	return s.begin(ctx, writing, s.beginWrite, func() { s.readRevision(s.takeTurn) })
}

// BeginRead implements [journal.Durable].
func (s *store) BeginRead(ctx context.Context) error {
	if s.state != idle {
		s.nested++
		return nil
	}
	return s.begin(ctx, reading, s.beginRead, func() { s.readRevision("") })
}

func (s *store) begin(ctx context.Context, as state, statement string, first func()) error {
	if err := s.start(ctx, statement); err != nil {
		return err
	}
	s.state = as
	err := attempt(first)
	if err != nil {
		s.Rollback()
	}
	return err
}

func attempt(fn func()) error {
	return journal.Catch(func() error {
		fn()
		return nil
	})
}

func (s *store) readRevision(lock string) {
	var ok bool
	if s.revision, ok = s.number("SELECT revision FROM ecsctl_world" + lock); !ok {
		s.must(errors.New("the table ecsctl_world is empty"))
	}
}

// StoreMeta implements [journal.Durable].
func (s *store) StoreMeta(m journal.Meta) { s.meta = &m }

// Commit implements [backend.Backend].
func (s *store) Commit() error {
	var now saved
	err := attempt(func() {
		entries, changed := s.writeSchema()
		for _, t := range s.all() {
			if t == s.listed {
				s.stageIDs()
			}
			changed = t.write() || changed
		}
		changed = s.writeIndexes() || changed
		now = saved{s.writeHeader(changed), s.IDs(), len(s.strays), entries}
	})
	if err == nil {
		err = s.commit()
	}
	if err != nil {
		return err
	}
	for _, t := range s.tables {
		t.stored.layout, t.stored.indexes = t.layout, t.indexes
	}
	s.saved = now
	if len(s.renamed) > maxKnownNames {
		clear(s.named)
	} else {
		maps.Copy(s.named, s.renamed)
	}
	s.setUp = nil
	s.end(true)
	return nil
}

// Rollback implements [backend.Backend].
func (s *store) Rollback() {
	if s.nested > 0 {
		s.nested--
		return
	}
	if s.state == idle {
		return
	}
	s.abort()
	// The journal takes back a change to the schema by making the old table anew.
	for _, t := range s.tables {
		if i := slices.IndexFunc(s.saved.entries, func(e *entry) bool { return e.layout == t.layout }); i >= 0 {
			t.indexes = s.saved.entries[i].indexes
			if t.stored != s.saved.entries[i] {
				t.stored = s.saved.entries[i]
				t.forget()
			}
		}
	}
	if s.IDs() != s.saved.ids {
		s.SetIDs(s.saved.ids)
		s.listed.forget()
	}
	s.strays = s.strays[:min(s.saved.strays, len(s.strays))]
	s.end(false)
}

func (s *store) end(committed bool) {
	for _, t := range s.all() {
		t.settle(committed)
	}
	clear(s.renamed)
	s.state, s.meta, s.matches = idle, nil, nil
}

// Entities implements [backend.Backend].
func (s *store) Entities() backend.Table { return s.entities }

// Create implements [backend.Backend].
func (s *store) Create(l *column.Layout) backend.Table {
	t := s.newTable(l)
	s.tables = append(s.tables, t)
	return t
}

// Drop implements [backend.Backend].
func (s *store) Drop(dropped backend.Table) {
	s.tables = slices.DeleteFunc(s.tables, func(t *table) bool { return t == dropped })
}

// Scan implements [backend.Backend].
func (s *store) Scan(scan backend.Scan, yield func(*backend.Batch) error) error {
	lead := s.entities
	for i, t := range scan.All {
		if t := t.(*table); i == 0 || t.size() < lead.size() {
			lead = t
		}
	}
	return backend.ScanPages(lead, scan, yield)
}
