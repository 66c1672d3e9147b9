package sqldb

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
)

// SetIndex implements [journal.Durable].
func (s *store) SetIndex(of backend.Table, path []int, on bool) (changed bool, err error) {
	t := of.(*table)
	col := t.columnAt(path)
	if col == nil || col.kind == jsonKind {
		return false, errors.New("only a number, bool, string, enum or entity can have an index")
	}
	if t.isIndexed(col) == on {
		return false, nil
	}
	// The slice is copied, because the committed catalog entry may share it.
	if on {
		t.indexes = append(slices.Clip(t.indexes), col.name)
	} else {
		t.indexes = slices.DeleteFunc(slices.Clone(t.indexes), func(name string) bool { return name == col.name })
	}
	return true, nil
}

// Indexes implements [journal.Durable].
func (s *store) Indexes(of backend.Table) (paths [][]int) {
	t := of.(*table)
	for _, col := range t.columns {
		if t.isIndexed(&col) {
			paths = append(paths, col.path)
		}
	}
	return paths
}

func (t *table) isIndexed(col *sqlColumn) bool { return slices.Contains(t.indexes, col.name) }

// Redefine implements [journal.Durable]. It carries each index over to the new table's column of
// the same name. The index of a renamed column is carried over by position.
func (s *store) Redefine(dropped, created backend.Table) {
	before := dropped.(*table)
	after := created.(*table)
	for i, col := range after.columns {
		oldName := col.name
		if wasRenamed(before, after, i) {
			oldName = before.columns[i].name
		}
		if slices.Contains(before.indexes, oldName) && col.kind != jsonKind {
			after.indexes = append(after.indexes, col.name)
		}
	}
}

// wasRenamed reports whether column i seems to be the same column under a new name.
func wasRenamed(before, after *table, i int) bool {
	return len(before.columns) == len(after.columns) &&
		before.columns[i].kind == after.columns[i].kind &&
		!before.hasColumn(after.columns[i].name) &&
		!after.hasColumn(before.columns[i].name)
}

func (t *table) hasColumn(name string) bool {
	return slices.ContainsFunc(t.columns, func(col sqlColumn) bool { return col.name == name })
}

// writeIndexes creates and drops SQL indexes to match the tables, and reports whether any changed.
func (s *store) writeIndexes() (changed bool) {
	for _, t := range s.tables {
		if slices.Equal(t.indexes, t.entry.indexes) {
			continue
		}
		s.execOnce(s.lockForDDL)
		for _, col := range t.columns {
			s.writeIndex(t, &col)
		}
		s.execOnce("ANALYZE " + t.sqlName())
		s.exec("UPDATE ecsctl_components SET indexes = ? WHERE sql_table = ?", s.marshal(t.indexes), t.entry.table)
		changed = true
	}
	return changed
}

// writeIndex creates or drops the index on one column, if the transaction has asked for that.
func (s *store) writeIndex(t *table, col *sqlColumn) {
	wanted := t.isIndexed(col)
	exists := slices.Contains(t.entry.indexes, col.name)
	// A hash keeps the name unique and within the limit on identifiers.
	name := fmt.Sprintf("ecsctl_index_%.8x", sha256.Sum256([]byte(t.sqlName()+quote(col.name))))
	switch {
	case wanted && !exists:
		method := ""
		if col.kind == textKind {
			method = s.textIndexMethod
		}
		s.execOnce("CREATE INDEX " + name + " ON " + t.sqlName() + method + " (" + quote(col.name) + ")")
	case exists && !wanted:
		s.execOnce("DROP INDEX IF EXISTS " + name)
	}
}
