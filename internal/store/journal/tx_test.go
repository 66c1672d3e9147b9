package journal_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

func TestCommitRecordsOnlyChangedRows(t *testing.T) {
	for _, mode := range []journal.Mode{journal.RecordOld, journal.RecordBoth} {
		f := newFixture(t)
		e := f.commit(user, mode, func(tx *journal.Tx) {
			f.setHP(hero, 10)(tx) // the value that it has already
			f.setHP(orc, 4)(tx)
			f.setHP(orc, 3)(tx)
		})
		f.checkState("@hero health={hp: 10, max: 10}; @2 health={hp: 3, max: 8}")

		patches := slices.Collect(e.Patches())
		if len(patches) != 1 || e.Touched() != 1 {
			t.Fatalf("got %d patches to %d entities, want 1 and 1", len(patches), e.Touched())
		}
		if got := patches[0].Old.Get(int(orc), hpField); got != int64(5) {
			t.Errorf("the old value is %v, want 5", got)
		}
		var wantNew any
		if mode == journal.RecordBoth {
			wantNew = int64(3)
		}
		if got := patches[0].New.Get(int(orc), hpField); got != wantNew {
			t.Errorf("in mode %d the new value is %v, want %v", mode, got, wantNew)
		}
	}
}

func TestRollbackRestoresEverything(t *testing.T) {
	f := newFixture(t)
	metaBefore := f.store.Meta

	tx := f.begin(journal.RecordOld)
	f.setHP(hero, 1)(tx)
	tx.Despawn(orc)
	f.must(tx.SetName(hero, "king"))
	f.must(tx.Define(intLayout("gold")))
	tx.Set(tx.Table("gold"), f.spawn(tx, 1, 1), column.Whole, int64(3))
	f.must(tx.Drop(f.health()))
	f.must(tx.Meta.Put(&journal.System{Name: "heal"}, "", ""))
	tx.Rollback()

	f.checkState(initialState)
	f.checkLines(tx.TableNames(), "health")
	if e := tx.Commit(); len(e.Records) != 0 || !reflect.DeepEqual(e.After, metaBefore) {
		t.Errorf("a rolled-back transaction committed %d records and the Meta %+v", len(e.Records), e.After)
	}
}

// A full edit after Overwrite must merge its snapshot with the partial one.
func TestRollbackAfterOverwrite(t *testing.T) {
	f := newFixture(t)
	tx := f.begin(journal.RecordOld)
	page := tx.Overwrite(f.health(), 0, func(*column.Page) (rows column.Mask) {
		rows.Add(int(hero))
		return rows
	})
	page.Set(int(hero), hpField, int64(1))
	f.setHP(orc, 2)(tx)
	f.checkState("@hero health={hp: 1, max: 10}; @2 health={hp: 2, max: 8}")

	tx.Rollback()
	f.checkState(initialState)
}

func TestMisuseIsCaught(t *testing.T) {
	runAs := func(f *fixture, sys journal.System) *journal.Tx {
		tx := f.begin(journal.RecordOld)
		tx.RunAs(&sys)
		return tx
	}
	for want, misuse := range map[string]func(*fixture){
		"this transaction only reads": func(f *fixture) {
			f.setHP(hero, 1)(f.begin(journal.ReadOnly))
		},
		"cannot set health on @9, which is dead": func(f *fixture) {
			f.setHP(9, 1)(f.begin(journal.RecordOld))
		},
		"health belongs to another world": func(f *fixture) {
			f.begin(journal.ReadOnly).Get(newFixture(t).health(), hero, hpField)
		},
		"a transaction was used after it ended": func(f *fixture) {
			tx := f.begin(journal.RecordOld)
			tx.Commit()
			tx.Alive(hero)
		},
		"not among its declared reads or writes": func(f *fixture) {
			runAs(f, journal.System{Declared: true}).Get(f.health(), hero, hpField)
		},
		"it writes health, which it declared only as read": func(f *fixture) {
			f.setHP(hero, 1)(runAs(f, journal.System{Declared: true, Reads: []string{"health"}}))
		},
		"it spawns an entity, which a parallel system may not": func(f *fixture) {
			runAs(f, journal.System{Parallel: true}).Spawn()
		},
	} {
		f := newFixture(t)
		err := journal.Catch(func() error {
			misuse(f)
			return nil
		})
		f.checkError(err, want)
		f.checkState(initialState)
	}
}

func TestSealFindsAWriteThroughASlice(t *testing.T) {
	type bag struct{ Items []int }
	f := newFixture(t)
	f.edit(func(tx *journal.Tx) {
		f.must(tx.Define(column.NewGoLayout(f.component(reflect.TypeFor[bag]()), reflect.TypeFor[bag]())))
		tx.Set(tx.Table("bag"), hero, 0, []any{int64(1)})
	})
	before := f.dump()

	tx := f.begin(journal.RecordOld)
	tx.RunAs(&journal.System{Declared: true, Reads: []string{"bag"}})
	tx.Stepped = true
	column.Pointer[bag](tx.PageForGo(tx.Table("bag"), 0), int(hero)).Items[0] = 2
	f.checkError(tx.Seal(), "it writes inside bag, which it declared only as read")

	tx.Rollback()
	f.checkState(before)
}

func TestSystemDoesNotScanItsOwnSpawns(t *testing.T) {
	f := newFixture(t)
	tx := f.begin(journal.RecordOld)
	tx.RunAs(&journal.System{Name: "breed"})
	f.spawn(tx, 1, 1)

	var slots []int
	f.must(tx.Scan([]*journal.Table{f.health()}, nil, nil, func(b *backend.Batch) error {
		slots = slices.AppendSeq(slots, b.Rows.Slots())
		return nil
	}))
	if want := []int{1, 2}; !slices.Equal(slots, want) {
		t.Errorf("the scan found %v, want %v", slots, want)
	}
}

func TestNameIsFreeOnceItsHolderIsDead(t *testing.T) {
	f := newFixture(t)
	f.edit(func(tx *journal.Tx) {
		f.checkError(tx.SetName(orc, "hero"), "the name @hero is in use by @1")
		tx.Despawn(hero)
		f.must(tx.SetName(orc, "hero"))
	})
	f.checkState("@hero health={hp: 5, max: 8}")
}

func TestFailedConversionLeavesTheComponentUnchanged(t *testing.T) {
	type narrow struct{ HP int64 }
	f := newFixture(t)
	f.edit(func(tx *journal.Tx) {
		to := column.NewGoLayout(f.component(reflect.TypeFor[narrow]()), reflect.TypeFor[narrow]())
		convert, err := tx.ConversionTo(f.health().Component, to)
		f.must(err)
		f.checkError(tx.Replace(f.health(), to, nil, convert), "@hero narrow.max: the field would be dropped")
	})
	f.checkState(initialState)
}

func TestRandomStreams(t *testing.T) {
	f := newFixture(t)
	draw := func(system string) (n uint64) {
		f.tick(system, func(tx *journal.Tx) { n = tx.Rand().Uint64() })
		return n
	}
	first := draw("a")
	second := draw("a")
	other := draw("b")
	if first == second || first == other {
		t.Errorf("separate runs drew %d, %d and %d", first, second, other)
	}

	f.must(f.revert(0))
	if got := []uint64{draw("b"), draw("a"), draw("a")}; !slices.Equal(got, []uint64{other, first, second}) {
		t.Errorf("after a revert, the streams gave %v, want %v", got, []uint64{other, first, second})
	}
}

func TestRefreshMarksRewoundEntities(t *testing.T) {
	f := newFixture(t)
	tx := f.begin(journal.ReadOnly)
	epoch := tx.Epoch()
	f.store.NoteRewind(orc)

	held := []any{hero, orc}
	if got, want := tx.Refresh(held, epoch), []any{hero, orc | backend.Rewound}; !schema.Equal(got, want) {
		t.Errorf("a value from before the rewind became %v, want %v", got, want)
	}
	if got := tx.Refresh(held, tx.Epoch()); !schema.Equal(got, held) {
		t.Errorf("a value from after the rewind became %v", got)
	}
}
