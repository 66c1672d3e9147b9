package journal_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// undo undoes e and checks which conflicts it reports. It returns the entry of the undo itself.
func (f *fixture) undo(e *journal.Entry, earlier journal.RespawnMap, wantConflicts ...string) *journal.Entry {
	f.Helper()
	return f.edit(func(tx *journal.Tx) {
		conflicts, _, err := tx.Undo(e, earlier)
		f.must(err)
		f.checkLines(conflicts, wantConflicts...)
	})
}

func TestUndoAndRedo(t *testing.T) {
	for name, edit := range map[string]func(*fixture, *journal.Tx){
		"set":     func(f *fixture, tx *journal.Tx) { f.setHP(hero, 1)(tx) },
		"remove":  func(f *fixture, tx *journal.Tx) { tx.Remove(f.health(), orc) },
		"spawn":   func(f *fixture, tx *journal.Tx) { f.spawn(tx, 1, 2) },
		"despawn": func(_ *fixture, tx *journal.Tx) { tx.Despawn(hero) },
		"rename":  func(f *fixture, tx *journal.Tx) { f.must(tx.SetName(hero, "king")) },
		"drop":    func(f *fixture, tx *journal.Tx) { f.must(tx.Drop(f.health())) },
		"define": func(f *fixture, tx *journal.Tx) {
			f.must(tx.Define(intLayout("gold")))
			tx.Set(tx.Table("gold"), orc, column.Whole, int64(3))
		},
		"replace": func(f *fixture, tx *journal.Tx) {
			keepHP := func(_ schema.Entity, old any) (any, error) { return old.(*schema.Object).Get("hp"), nil }
			f.must(tx.Replace(f.health(), intLayout("health"), nil, keepHP))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			e := f.edit(func(tx *journal.Tx) { edit(f, tx) })
			edited := f.dump()
			if edited == initialState {
				t.Fatal("the edit changed nothing")
			}

			undone := f.undo(e, nil)
			f.checkState(initialState)
			f.undo(undone, nil)
			f.checkState(edited)
		})
	}
}

func TestUndoAfterLaterChanges(t *testing.T) {
	for _, test := range []struct {
		name      string
		later     func(*fixture, *journal.Tx)
		conflicts []string
		want      string
	}{
		{
			name:  "another field",
			later: func(f *fixture, tx *journal.Tx) { tx.Set(f.health(), orc, maxField, int64(20)) },
			want:  "@hero health={hp: 10, max: 10}; @2 health={hp: 5, max: 20}",
		},
		{
			name:      "the same field",
			later:     func(f *fixture, tx *journal.Tx) { f.setHP(orc, 2)(tx) },
			conflicts: []string{"@2 health.hp"},
			want:      initialState,
		},
		{
			name:      "component removed",
			later:     func(f *fixture, tx *journal.Tx) { tx.Remove(f.health(), orc) },
			conflicts: []string{"@2 has lost health"},
			want:      "@hero health={hp: 10, max: 10}; @2",
		},
		{
			name:      "entity despawned",
			later:     func(_ *fixture, tx *journal.Tx) { tx.Despawn(orc) },
			conflicts: []string{"@2 is dead"},
			want:      "@hero health={hp: 10, max: 10}",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			e := f.edit(f.setHP(orc, 1))
			f.tick("later", func(tx *journal.Tx) { test.later(f, tx) })
			f.undo(e, nil, test.conflicts...)
			f.checkState(test.want)
		})
	}
}

func TestUndoRefusesARedefinedComponent(t *testing.T) {
	f := newFixture(t)
	e := f.edit(f.setHP(orc, 1))
	f.edit(func(tx *journal.Tx) {
		f.must(tx.Drop(f.health()))
		f.must(tx.Define(intLayout("health")))
	})
	_, _, err := f.begin(journal.RecordBoth).Undo(e, nil)
	f.checkError(err, "health has been redefined since")
}

func TestUndoAppliesToARespawnedEntity(t *testing.T) {
	f := newFixture(t)
	e := f.edit(f.setHP(orc, 1))
	respawned := journal.RespawnMap{}
	f.edit(func(tx *journal.Tx) {
		tx.Despawn(orc)
		respawned[orc] = f.spawn(tx, 1, 8)
	})
	f.undo(e, respawned)
	f.checkState("@hero health={hp: 10, max: 10}; @3 health={hp: 5, max: 8}")
}

func TestUndoRestoresADroppedSystemInPlace(t *testing.T) {
	f := newFixture(t)
	f.edit(func(tx *journal.Tx) {
		for _, name := range []string{"input", "move", "draw"} {
			f.must(tx.Meta.Put(&journal.System{Name: name}, "", ""))
		}
		tx.Meta.Enable("move", false)
	})
	f.undo(f.edit(func(tx *journal.Tx) { tx.Meta.Drop("move") }), nil)

	if meta := f.store.Meta; meta.Index("move") != 1 || !meta.Disabled["move"] {
		t.Errorf("move has index %d and disabled = %t, want 1 and true", meta.Index("move"), meta.Disabled["move"])
	}
}
