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
	f := t.field(path)
	switch {
	case f == nil || f.kind == jsonKind:
		return false, errors.New("only a number, bool, string, enum or entity can have an index")
	case slices.Contains(t.indexes, f.name) == on:
		return false, nil
	case on:
		t.indexes = append(slices.Clip(t.indexes), f.name)
	default:
		t.indexes = slices.DeleteFunc(slices.Clone(t.indexes), func(name string) bool { return name == f.name })
	}
	return true, nil
}

// Indexes implements [journal.Durable].
func (s *store) Indexes(of backend.Table) (paths [][]int) {
	t := of.(*table)
	for _, f := range t.fields {
		if slices.Contains(t.indexes, f.name) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// Redefine implements [journal.Durable]. An index follows its column's name or, in a renaming, its place.
func (s *store) Redefine(dropped, created backend.Table) {
	old, t := dropped.(*table), created.(*table)
	lacks := func(t *table, name string) bool {
		return !slices.ContainsFunc(t.fields, func(f field) bool { return f.name == name })
	}
	for i, f := range t.fields {
		name := f.name
		if len(old.fields) == len(t.fields) && old.fields[i].kind == f.kind && lacks(old, name) && lacks(t, old.fields[i].name) {
			name = old.fields[i].name
		}
		if slices.Contains(old.indexes, name) && f.kind != jsonKind {
			t.indexes = append(t.indexes, f.name)
		}
	}
}

// writeIndexes makes and drops SQL indexes, and reports whether there were any to.
func (s *store) writeIndexes() (changed bool) {
	for _, t := range s.tables {
		if slices.Equal(t.indexes, t.stored.indexes) {
			continue
		}
		s.once(s.beforeDDL)
		for _, f := range t.fields {
			name := fmt.Sprintf("ecsctl_index_%.8x", sha256.Sum256([]byte(t.sqlName()+quote(f.name))))
			method := ""
			if f.kind == textKind {
				method = s.textIndex
			}
			switch want, has := slices.Contains(t.indexes, f.name), slices.Contains(t.stored.indexes, f.name); {
			case want && !has:
				s.once("CREATE INDEX " + name + " ON " + t.sqlName() + method + " (" + quote(f.name) + ")")
			case has && !want:
				s.once("DROP INDEX IF EXISTS " + name)
			}
		}
		s.once("ANALYZE " + t.sqlName())
		s.exec("UPDATE ecsctl_components SET indexes = ? WHERE sql_table = ?", s.marshal(t.indexes), t.stored.table)
		changed = true
	}
	return changed
}
