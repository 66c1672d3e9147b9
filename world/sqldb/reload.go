package sqldb

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Reload implements [journal.Durable]. If another process has committed since this one last
// looked, Reload reads the catalog again and drops every cached page.
func (s *store) Reload(meta *journal.Meta) (tables map[*column.Layout]backend.Table, err error) {
	if s.revision == s.committed.revision || s.nestedReads > 0 {
		return nil, nil
	}
	err = catch(func() { tables = s.loadCatalog(meta) })
	return tables, err
}

// loadCatalog brings the store and meta up to date with the catalog, and returns the tables.
func (s *store) loadCatalog(meta *journal.Meta) map[*column.Layout]backend.Table {
	s.closeStatements()
	s.checkVersion()
	h, idStyle := s.loadHeader()
	idsChanged := h.idsRevision != s.committed.idsRevision
	s.loadIDs(idStyle, idsChanged)
	entries := s.loadEntries()
	tables := s.tablesFor(entries, idsChanged)
	if h.clock != "" {
		s.check(wrapError("ecsctl_world", s.applyHeader(h, meta)))
	}

	s.tables = tables
	s.committed = s.takeSnapshot(h, entries)
	byLayout := map[*column.Layout]backend.Table{}
	for i, t := range tables {
		t.entry = entries[i]
		t.columns = entries[i].columns
		t.indexes = entries[i].indexes
		byLayout[t.layout] = t
	}
	s.clearCaches()
	return byLayout
}

func (s *store) loadHeader() (h header, idStyle string) {
	const query = "SELECT revision, ids, restyled, clock, systems FROM ecsctl_world"
	dest := []any{&h.revision, &idStyle, &h.idsRevision, &h.clock, &h.systems}
	s.forEachRow(query, nil, dest, func() {})
	return h, idStyle
}

func (s *store) loadEntries() []*catalogEntry {
	const query = "SELECT sql_table, resource, definition, indexes FROM ecsctl_components ORDER BY sql_table"
	var (
		entries []*catalogEntry
		row     catalogEntry
		indexes string
		err     error
	)
	s.forEachRow(query, nil, []any{&row.table, &row.resource, &row.definition, &indexes}, func() {
		entry := row
		err = errors.Join(err, json.Unmarshal([]byte(indexes), &entry.indexes))
		entries = append(entries, &entry)
	})
	s.check(wrapError("ecsctl_components", err))
	return entries
}

// tablesFor returns a table for each entry, and sets the entry's layout. It fails if another
// process has changed or dropped a component that is one of this game's Go types.
func (s *store) tablesFor(entries []*catalogEntry, idsChanged bool) []*table {
	var tables []*table
	for _, entry := range entries {
		t := s.reusableTable(entry, idsChanged)
		if t == nil {
			t = s.newTable(s.parseDefinition(entry))
		}
		entry.layout = t.layout
		entry.columns = s.storedColumns(entry)
		tables = append(tables, t)
	}
	for _, t := range s.tables {
		if t.layout.Go != nil && !slices.Contains(tables, t) {
			s.check(fmt.Errorf("another process has changed the definition of %s, which is this game's Go type %s",
				names.Quote(t.layout.Name), t.layout.Go))
		}
	}
	return tables
}

// storedColumns returns the columns of an entry's table. Earlier versions of ecsctl gave a column
// to each field even if a row might not fit, so such a table has to be looked at.
func (s *store) storedColumns(entry *catalogEntry) []sqlColumn {
	const countColumns = "SELECT count(*) FROM pg_catalog.pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0"
	columns := s.columnsFor(entry.layout.Type)
	if s.maxRowBytes == 0 || len(columns) != 1 {
		return columns
	}
	flat := flatColumns(entry.layout.Type)
	if len(flat) == 1 {
		return columns
	}
	if n, _ := s.queryInt(countColumns, quote(entry.table)); int(n) > len(flat) {
		return flat
	}
	return columns
}

// reusableTable returns the open table that has the entry's definition, or nil. A definition may
// mention entities, so after the ids have changed only the tables of Go types are reused.
func (s *store) reusableTable(entry *catalogEntry, idsChanged bool) *table {
	for _, t := range s.tables {
		same := t.entry.definition == entry.definition && t.entry.resource == entry.resource
		if same && (!idsChanged || t.layout.Go != nil) {
			return t
		}
	}
	return nil
}

func (s *store) parseDefinition(entry *catalogEntry) *column.Layout {
	where := "the definition of table " + quote(entry.table)
	var definition worldfile.Definition
	err := json.Unmarshal([]byte(entry.definition), &definition)
	s.check(wrapError(where, err))
	component, err := definition.Import(s.IDs(), entry.resource)
	s.check(wrapError(where, err))
	return column.NewLayout(component)
}

// applyHeader copies the stored clock and systems into meta.
func (s *store) applyHeader(h header, meta *journal.Meta) error {
	var clock worldfile.Clock
	scripts, err := h.scripts()
	if err := errors.Join(json.Unmarshal([]byte(h.clock), &clock), err); err != nil {
		return err
	}
	if err := s.applyDefinitions(scripts.Definitions, meta); err != nil {
		return err
	}
	before := *meta
	if _, err := worldfile.ApplySystems(s.IDs(), meta, scripts.Systems); err != nil {
		return err
	}
	keepUnchangedScripts(&before, meta)
	return clock.Apply(s.IDs(), meta)
}

// keepUnchangedScripts gives each system its old script back if the script has not changed. The
// old script is already compiled, and knows the file that it was written in.
func keepUnchangedScripts(before, after *journal.Meta) {
	for _, system := range after.Systems {
		i := before.Index(system.Name)
		if i < 0 || system.Script == nil {
			continue
		}
		old := before.Systems[i].Script
		if old != nil && old.Source == system.Script.Source && schema.Equal(old.Vars, system.Script.Vars) {
			system.Script = old
		}
	}
}
