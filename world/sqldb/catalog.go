package sqldb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// version is that of the layout which docs/databases.md specifies.
const version = 1

// header is the row of ecsctl_world.
type header struct {
	revision int64
	restyled int64 // the revision that last set the ids
	// The clock is empty until a world is first stored.
	clock, systems string
}

// entry is a row of ecsctl_components.
type entry struct {
	table, definition string
	resource          bool
	indexes           []string
	layout            *column.Layout
}

// createCatalog makes an empty world.
func (s *store) createCatalog() {
	integer, text := " "+s.types[intKind]+" NOT NULL", " "+s.types[textKind]+" NOT NULL"
	s.once("CREATE TABLE ecsctl_world (version" + integer + ", revision" + integer + ", ids" + text + ", restyled" + integer + ", clock" + text + ", systems" + text + ")")
	s.once("CREATE TABLE ecsctl_components (sql_table" + text + " PRIMARY KEY, resource " + s.types[boolKind] + " NOT NULL, definition" + text + ", indexes" + text + ")")
	for _, t := range []*table{s.entities, s.names, s.listed} {
		t.create()
	}
	s.once("CREATE INDEX ecsctl_names_by_name ON ecsctl_names" + s.textIndex + " (name)")
	s.exec("INSERT INTO ecsctl_world VALUES (?, 0, ?, 0, '', '')", version, backend.Sequential{}.Style())
}

// wipe makes the world an empty one. The revision counts on, for the processes that have it open.
func (s *store) wipe() {
	s.once(s.beforeDDL)
	for _, name := range s.texts("SELECT sql_table FROM ecsctl_components") {
		s.once("DROP TABLE IF EXISTS " + quote(name))
	}
	for _, own := range []string{"components", "entities", "names", "ids"} {
		s.once("DELETE FROM ecsctl_" + own)
	}
	s.exec("UPDATE ecsctl_world SET revision = revision + 1, restyled = revision + 1, ids = ?, clock = '', systems = ''", backend.Sequential{}.Style())
}

func (s *store) checkVersion() {
	switch n, _ := s.number("SELECT version FROM ecsctl_world"); {
	case n > version:
		s.must(fmt.Errorf("the database has format version %d, and this ecsctl reads up to %d; use a newer one", n, version))
	case n < 1:
		s.must(errors.New("the table ecsctl_world has no format version"))
	}
}

func (t *table) create() {
	columns := []string{"entity " + t.s.types[intKind] + " CONSTRAINT " + quote("ecsctl_key_"+t.stored.table) + " PRIMARY KEY"}
	for _, f := range t.fields {
		column := quote(f.name) + " " + t.s.types[f.kind]
		if !f.typ.Nilable() {
			column += " NOT NULL"
		}
		columns = append(columns, column)
	}
	t.s.once("CREATE TABLE " + t.sqlName() + " (" + strings.Join(columns, ", ") + ")")
}

func (s *store) marshal(v any) string {
	text, err := codec.Marshal(v)
	s.must(err)
	return string(text)
}

// writeSchema drops and makes SQL tables to match the store's, and returns their entries.
func (s *store) writeSchema() (entries []*entry, changed bool) {
	change := func() {
		if !changed {
			s.once(s.beforeDDL)
			s.forgetStatements()
		}
		changed = true
	}
	for _, e := range s.saved.entries {
		if slices.ContainsFunc(s.tables, func(t *table) bool { return t.stored == e }) {
			continue
		}
		change()
		s.once("DROP TABLE " + quote(e.table))
		s.exec("DELETE FROM ecsctl_components WHERE sql_table = ?", e.table)
	}
	var taken []string
	for _, t := range s.tables {
		if t.stored == nil {
			change()
			if taken == nil {
				taken = s.texts(s.relations)
			}
			e := &entry{table: tableName(t.layout.Name, taken), resource: t.layout.Resource}
			e.definition = s.marshal(worldfile.ExportDefinition(s.IDs(), t.layout.Component))
			t.stored, t.rows, taken = e, 0, append(taken, e.table)
			t.create()
			s.exec("INSERT INTO ecsctl_components VALUES (?, ?, ?, '[]')", e.table, e.resource, e.definition)
		}
		entries = append(entries, t.stored)
	}
	return entries, changed
}

// writeHeader stores the clock and systems, and counts a revision if they or anything else changed.
func (s *store) writeHeader(changed bool) header {
	h := s.saved.header
	if s.meta != nil {
		h.clock, h.systems = s.marshal(worldfile.ExportClock(s.IDs(), s.meta)), s.marshal(worldfile.ExportSystems(s.IDs(), s.meta))
	}
	if s.IDs() != s.saved.ids {
		h.restyled = s.revision + 1
	}
	if changed || h != s.saved.header {
		h.revision = s.revision + 1
		s.exec("UPDATE ecsctl_world SET revision = ?, ids = ?, restyled = ?, clock = ?, systems = ?", h.revision, s.IDs().Style(), h.restyled, h.clock, h.systems)
	}
	return h
}

// Reload implements [journal.Durable].
func (s *store) Reload(m *journal.Meta) (tables map[*column.Layout]backend.Table, err error) {
	if s.revision == s.saved.revision || s.nested > 0 {
		return nil, nil
	}
	err = attempt(func() {
		var h header
		var style string
		s.forgetStatements()
		s.checkVersion()
		s.each("SELECT revision, ids, restyled, clock, systems FROM ecsctl_world", nil, []any{&h.revision, &style, &h.restyled, &h.clock, &h.systems}, func() {})
		restyled := h.restyled != s.saved.restyled
		s.loadIDs(style, restyled)
		entries := s.loadEntries()
		now := s.matchTables(entries, restyled)
		if h.clock != "" {
			s.must(wrap("ecsctl_world", s.applyHeader(h, m)))
		}
		s.tables, s.saved = now, saved{h, s.IDs(), len(s.strays), entries}
		tables = map[*column.Layout]backend.Table{}
		for i, t := range now {
			t.stored, t.indexes, tables[t.layout] = entries[i], entries[i].indexes, t
		}
		s.forgetPages()
	})
	return tables, err
}

func wrap(where string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", where, err)
}

func (s *store) loadEntries() (entries []*entry) {
	var (
		row     entry
		indexes string
		fault   error
	)
	query := "SELECT sql_table, resource, definition, indexes FROM ecsctl_components ORDER BY sql_table"
	s.each(query, nil, []any{&row.table, &row.resource, &row.definition, &indexes}, func() {
		e := row
		fault = errors.Join(fault, json.Unmarshal([]byte(indexes), &e.indexes))
		entries = append(entries, &e)
	})
	s.must(wrap("ecsctl_components", fault))
	return entries
}

// matchTables returns a table for each entry: the one in use, if its definition stands.
func (s *store) matchTables(entries []*entry, restyled bool) (tables []*table) {
	for _, e := range entries {
		i := slices.IndexFunc(s.tables, func(t *table) bool {
			return t.stored.definition == e.definition && t.stored.resource == e.resource && (!restyled || t.layout.Go != nil)
		})
		if i >= 0 {
			e.layout, tables = s.tables[i].layout, append(tables, s.tables[i])
			continue
		}
		var def worldfile.Definition
		where := "the definition of table " + quote(e.table)
		s.must(wrap(where, json.Unmarshal([]byte(e.definition), &def)))
		c, err := def.Import(s.IDs(), e.resource)
		s.must(wrap(where, err))
		e.layout = column.NewLayout(c)
		tables = append(tables, s.newTable(e.layout))
	}
	for _, t := range s.tables {
		if t.layout.Go != nil && !slices.Contains(tables, t) {
			s.must(fmt.Errorf("another process has changed the definition of %s, which is this game's Go type %s", names.Quote(t.layout.Name), t.layout.Go))
		}
	}
	return tables
}

func (s *store) applyHeader(h header, m *journal.Meta) error {
	var clock worldfile.Clock
	var systems []worldfile.System
	if err := errors.Join(json.Unmarshal([]byte(h.clock), &clock), json.Unmarshal([]byte(h.systems), &systems)); err != nil {
		return err
	}
	before := *m
	if _, err := worldfile.ApplySystems(s.IDs(), m, systems); err != nil {
		return err
	}
	// A script that stands is not compiled again, and still knows the file that it was written in.
	for _, sys := range m.Systems {
		if i := before.Index(sys.Name); i >= 0 && sys.Script != nil {
			if old := before.Systems[i].Script; old != nil && old.Source == sys.Script.Source && schema.Equal(old.Vars, sys.Script.Vars) {
				sys.Script = old
			}
		}
	}
	return clock.Apply(s.IDs(), m)
}
