package sqldb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// The catalog is the two tables that describe a world: ecsctl_world and ecsctl_components.
// This file writes the catalog, and reload.go reads it.

// formatVersion is the newest version of the table layout that docs/database-tables.md specifies.
const formatVersion = 2

// header is the single row of ecsctl_world.
type header struct {
	revision    int64 // counts the commits that changed something
	idsRevision int64 // the revision that last replaced the ids; its column is named restyled
	// clock and systems hold JSON. They are empty until the world is first committed.
	clock, systems string
}

// catalogEntry is a row of ecsctl_components.
type catalogEntry struct {
	table      string // the name of the SQL table
	definition string // the component's definition, as JSON
	resource   bool
	indexes    []string       // the names of the indexed columns
	layout     *column.Layout // the component in this process; it is not stored
	columns    []sqlColumn    // the columns of the SQL table; they are not stored either
}

// createCatalog creates the tables of an empty world.
func (s *store) createCatalog() {
	integer := s.columnTypes[intKind] + " NOT NULL"
	text := s.columnTypes[textKind] + " NOT NULL"
	boolean := s.columnTypes[boolKind] + " NOT NULL"
	s.createTable("ecsctl_world",
		"version "+integer,
		"revision "+integer,
		"ids "+text,
		"restyled "+integer,
		"clock "+text,
		"systems "+text,
	)
	s.createTable("ecsctl_components",
		"sql_table "+text+" PRIMARY KEY",
		"resource "+boolean,
		"definition "+text,
		"indexes "+text,
	)
	s.entityTable.create()
	s.nameTable.create()
	s.idTable.create()
	s.execOnce("CREATE INDEX ecsctl_names_by_name ON ecsctl_names" + s.textIndexMethod + " (name)")
	s.exec("INSERT INTO ecsctl_world VALUES (1, 0, ?, 0, '', '')", backend.Sequential{}.Style())
}

func (s *store) createTable(sqlName string, columns ...string) {
	s.execOnce("CREATE TABLE " + sqlName + " (" + strings.Join(columns, ", ") + ")")
}

// create creates the SQL table for t.
func (t *table) create() {
	types := &t.store.columnTypes
	keyName := quote("ecsctl_key_" + t.entry.table)
	columns := []string{"entity " + types[intKind] + " CONSTRAINT " + keyName + " PRIMARY KEY"}
	for _, col := range t.columns {
		definition := quote(col.name) + " " + types[col.kind]
		if !col.typ.Nilable() {
			definition += " NOT NULL"
		}
		columns = append(columns, definition)
	}
	t.store.createTable(t.sqlName(), columns...)
}

// emptyWorld deletes the world's contents. It advances the revision instead of resetting it, so
// that other processes notice the change.
func (s *store) emptyWorld() {
	s.execOnce(s.lockForDDL)
	for _, name := range s.queryStrings("SELECT sql_table FROM ecsctl_components") {
		s.execOnce("DROP TABLE IF EXISTS " + quote(name))
	}
	for _, name := range []string{"ecsctl_components", "ecsctl_entities", "ecsctl_names", "ecsctl_ids"} {
		s.execOnce("DELETE FROM " + name)
	}
	s.exec("UPDATE ecsctl_world SET revision = revision + 1, restyled = revision + 1, ids = ?, clock = '', systems = ''",
		backend.Sequential{}.Style())
}

// checkVersion fails unless this package can read the database's format.
func (s *store) checkVersion() {
	version, _ := s.queryInt("SELECT version FROM ecsctl_world")
	switch {
	case version > formatVersion:
		s.check(fmt.Errorf("the database has format version %d, and this ecsctl reads up to %d; use a newer one", version, formatVersion))
	case version < 1:
		s.check(errors.New("the table ecsctl_world has no format version"))
	}
}

// writeSchema drops and creates SQL tables to match s.tables. It returns the resulting catalog
// entries, and whether anything changed.
func (s *store) writeSchema() (entries []*catalogEntry, changed bool) {
	beginChange := func() {
		if !changed {
			s.execOnce(s.lockForDDL)
			s.closeStatements()
		}
		changed = true
	}

	for _, entry := range s.committed.entries {
		inUse := slices.ContainsFunc(s.tables, func(t *table) bool { return t.entry == entry })
		if !inUse {
			beginChange()
			s.execOnce("DROP TABLE " + quote(entry.table))
			s.exec("DELETE FROM ecsctl_components WHERE sql_table = ?", entry.table)
		}
	}

	var takenNames []string
	for _, t := range s.tables {
		if t.entry == nil {
			beginChange()
			if takenNames == nil {
				takenNames = s.queryStrings(s.takenNamesQuery)
			}
			name := tableName(t.layout.Name, takenNames)
			takenNames = append(takenNames, name)
			s.addToCatalog(t, name)
		}
		entries = append(entries, t.entry)
	}
	return entries, changed
}

// addToCatalog creates the SQL table and the catalog entry for a new component.
func (s *store) addToCatalog(t *table, name string) {
	t.entry = &catalogEntry{
		table:      name,
		definition: s.marshal(worldfile.ExportDefinition(s.IDs(), t.layout.Component)),
		resource:   t.layout.Resource,
	}
	t.rowCount = 0
	t.create()
	s.exec("INSERT INTO ecsctl_components VALUES (?, ?, ?, '[]')", name, t.entry.resource, t.entry.definition)
}

// writeHeader stores the clock and the systems, and returns the new header. It advances the
// revision if the header changed, or if the caller says that something else did.
func (s *store) writeHeader(otherChanges bool) header {
	h := s.committed.header
	if s.pendingMeta != nil {
		h.clock = s.marshal(worldfile.ExportClock(s.IDs(), s.pendingMeta))
		h.systems = s.marshalScripts(s.pendingMeta)
	}
	if s.IDs() != s.committed.ids {
		h.idsRevision = s.revision + 1
	}
	if otherChanges || h != s.committed.header {
		h.revision = s.revision + 1
		s.exec("UPDATE ecsctl_world SET version = ?, revision = ?, ids = ?, restyled = ?, clock = ?, systems = ?",
			h.version(), h.revision, s.IDs().Style(), h.idsRevision, h.clock, h.systems)
	}
	return h
}

// marshal returns v as JSON.
func (s *store) marshal(v any) string {
	text, err := codec.Marshal(v)
	s.check(err)
	return string(text)
}
