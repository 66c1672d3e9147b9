package sqldb

import (
	"slices"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// store implements [journal.Durable] on a SQL database. It buffers all edits in memory, including
// changes to the schema, and sends them at Commit.
type store struct {
	conn
	state       txState
	nestedReads int   // the number of open reads that began inside the current transaction
	revision    int64 // the database's revision when the current transaction began
	// setUp, if it is not nil, creates or empties the world. It runs at the start of each write
	// transaction until one of them commits.
	setUp func()

	ids        atomic.Pointer[backend.IDs]
	unknownIDs []uint64 // ids that values refer to, but that no entity ever had; see ids.go

	entityTable *table   // ecsctl_entities
	nameTable   *table   // ecsctl_names
	idTable     *table   // ecsctl_ids
	tables      []*table // one for each component and resource

	pageCache  pageCache
	nameCache  map[string]schema.Entity // committed names; 0 means that no entity has the name
	lastSearch *matches                 // the latest search's result; only set in a read transaction

	pendingNames map[string]schema.Entity // names changed in this transaction; 0 means removed
	pendingMeta  *journal.Meta            // the clock and systems for Commit to store, or nil

	committed snapshot
}

// snapshot describes the database as this process last read or wrote it.
type snapshot struct {
	header
	ids           backend.IDs
	numUnknownIDs int
	entries       []*catalogEntry
}

func newStore(c conn) *store {
	s := &store{
		conn:         c,
		nameCache:    map[string]schema.Entity{},
		pendingNames: map[string]schema.Entity{},
		committed: snapshot{
			// No database has these revisions, so the first transaction loads everything.
			header: header{revision: -1, idsRevision: -1},
			ids:    backend.Sequential{},
		},
	}
	s.SetIDs(s.committed.ids)
	s.entityTable = s.newTable(backend.Alive)
	s.entityTable.entry = &catalogEntry{table: "ecsctl_entities"}
	s.nameTable = s.newStringTable("ecsctl_names", "name")
	s.idTable = s.newStringTable("ecsctl_ids", "id")
	return s
}

// newStringTable returns a built-in table that holds one string for each entity.
func (s *store) newStringTable(name, columnName string) *table {
	component := &schema.Component{Name: columnName, Type: &schema.Type{Kind: schema.KindString}}
	t := s.newTable(column.NewLayout(component))
	t.entry = &catalogEntry{table: name}
	t.columns[0].name = columnName
	return t
}

// takeSnapshot combines a catalog with the store's current ids.
func (s *store) takeSnapshot(h header, entries []*catalogEntry) snapshot {
	return snapshot{header: h, ids: s.IDs(), numUnknownIDs: len(s.unknownIDs), entries: entries}
}

// allTables returns the component tables and the built-in ones. The id table comes last, because
// writing the others may add rows to it.
func (s *store) allTables() []*table {
	return append(slices.Clip(s.tables), s.entityTable, s.nameTable, s.idTable)
}

// clearCaches drops all cached pages and names, along with any buffered edits to the pages.
func (s *store) clearCaches() {
	for _, t := range s.allTables() {
		t.reset()
	}
	s.pageCache = pageCache{}
	clear(s.nameCache)
}

// Traits implements [backend.Backend].
func (s *store) Traits() backend.Traits {
	return backend.Traits{Name: s.name, Database: s.address, Sequential: true, Capabilities: capability.Owned()}
}

// Entities implements [backend.Backend].
func (s *store) Entities() backend.Table { return s.entityTable }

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

// Scan implements [backend.Backend]. It walks the pages of the smallest required table.
func (s *store) Scan(scan backend.Scan, yield func(*backend.Batch) error) error {
	smallest := s.entityTable
	for i, required := range scan.All {
		t := required.(*table)
		if i == 0 || t.estimateLen() < smallest.estimateLen() {
			smallest = t
		}
	}
	return backend.ScanPages(smallest, scan, yield)
}
