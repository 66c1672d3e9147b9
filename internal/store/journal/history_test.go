package journal_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

func (f *fixture) net(from, end int) journal.Net {
	return f.history.Net(f.begin(journal.ReadOnly), from, end)
}

func TestRevertRestoresEachEarlierState(t *testing.T) {
	f := newFixture(t)
	var states []string
	var clocks []journal.Clock
	for _, body := range []func(*journal.Tx){
		f.setHP(hero, 9),
		func(tx *journal.Tx) { f.must(tx.SetName(f.spawn(tx, 1, 1), "imp")) },
		func(tx *journal.Tx) { tx.Despawn(orc) },
		func(tx *journal.Tx) { tx.Remove(f.health(), hero) },
	} {
		states = append(states, f.dump())
		clocks = append(clocks, f.store.Meta.Clock)
		f.tick("system", body)
	}

	for _, index := range []int{3, 1, 0} {
		entry := f.history.Entries()[index]
		f.must(f.revert(index))
		f.checkState(states[index])
		if f.store.Meta.Clock != clocks[index] {
			t.Errorf("the clock is %+v, want %+v", f.store.Meta.Clock, clocks[index])
		}
		if !entry.Rewound {
			t.Errorf("entry %d is not marked as rewound", index)
		}
	}
	if bytes, _ := f.history.Size(); bytes != 0 {
		t.Errorf("an empty history takes %d bytes", bytes)
	}
}

func TestRevertAcrossDefinitions(t *testing.T) {
	f := newFixture(t)
	f.tick("hurt", f.setHP(hero, 1))
	f.edit(func(tx *journal.Tx) {
		f.must(tx.Define(intLayout("gold")))
		tx.Set(tx.Table("gold"), hero, column.Whole, int64(3))
	})
	f.must(f.revert(0))
	f.checkState(initialState)
	f.checkLines(f.begin(journal.ReadOnly).TableNames(), "gold", "health")

	f.edit(func(tx *journal.Tx) { f.must(tx.Drop(f.health())) })
	f.checkError(f.revert(0), "cannot go back past a change to the definition of health")
}

func TestLimitEvictsTheOldestEntries(t *testing.T) {
	f := newFixture(t)
	entryBytes := f.tick("hurt", f.setHP(hero, 9)).Bytes()
	f.history.SetLimit(2 * entryBytes)
	f.tick("hurt", f.setHP(hero, 8))
	f.tick("hurt", f.setHP(hero, 7))

	now := f.store.Meta.Clock
	if runs, earliest := f.history.RunCount(), f.history.EarliestTick(now); runs != 2 || earliest != 1 {
		t.Errorf("history holds %d runs from tick %d, want 2 from tick 1", runs, earliest)
	}
	_, err := f.history.Since(0, now)
	f.checkError(err, "history reaches back only to tick 1")
	_, err = f.history.IndexOfRun(3)
	f.checkError(err, "history holds only 2 system runs")
}

func TestLookupByRunAndTick(t *testing.T) {
	f := newFixture(t)
	f.tick("hurt", f.setHP(hero, 9))
	f.edit(f.setHP(hero, 8))
	f.tick("hurt", f.setHP(hero, 7))
	now := f.store.Meta.Clock

	if i, err := f.history.IndexOfRun(2); i != 0 || err != nil {
		t.Errorf("Runs(2) = %d, %v, want 0", i, err)
	}
	if i, err := f.history.IndexOfTick(now, 1); i != 2 || err != nil {
		t.Errorf("Ticks(1) = %d, %v, want 2", i, err)
	}
	if i, err := f.history.Since(1, now); i != 1 || err != nil {
		t.Errorf("Since(1) = %d, %v, want 1", i, err)
	}
}

// A system that changes most of a page borrows a pooled snapshot. Reusing the snapshots of evicted
// entries must not corrupt the entries that remain.
func TestRecycledSnapshotsDoNotCorruptHistory(t *testing.T) {
	const count = 2 * column.DenseCopyThreshold
	f := newFixture(t)
	f.commit(user, journal.Unrecorded, func(tx *journal.Tx) {
		for range count {
			f.spawn(tx, 0, 0)
		}
	})

	var states []string
	for tick := range int64(6) {
		states = append(states, f.dump())
		e := f.tick("heal", func(tx *journal.Tx) {
			for e := range schema.Entity(count) {
				f.setHP(e+1, 100+tick)(tx)
			}
		})
		if !slices.Collect(e.Patches())[0].Old.Dense() {
			t.Fatal("the entry did not borrow its snapshot")
		}
		f.history.SetLimit(2 * e.Bytes())
		f.history.Recycle()
	}

	f.must(f.revert(0))
	f.checkState(states[4])
}

func TestNetOfARangeOfEntries(t *testing.T) {
	f := newFixture(t)
	f.tick("hurt", f.setHP(hero, 9))
	f.tick("hurt", f.setHP(hero, 8))
	f.tick("heal", f.setHP(hero, 10))

	f.checkChanges(f.net(0, 1), "set @1 health.hp 10 -> 9")
	f.checkChanges(f.net(0, 2), "set @1 health.hp 10 -> 8")
	f.checkChanges(f.net(1, 3), "set @1 health.hp 9 -> 10")
	f.checkChanges(f.net(0, 3))
	f.checkState(initialState)
}

func TestNetReportsEveryKindOfChange(t *testing.T) {
	f := newFixture(t)
	f.edit(func(tx *journal.Tx) { f.must(tx.Define(intLayout("gold"))) })
	e := f.tick("chaos", func(tx *journal.Tx) {
		tx.Set(tx.Table("gold"), hero, column.Whole, int64(3))
		tx.Remove(f.health(), hero)
		f.must(tx.SetName(hero, "king"))
		tx.Despawn(orc)
		f.must(tx.SetName(f.spawn(tx, 1, 2), "imp"))
		tx.Despawn(f.spawn(tx, 0, 0)) // This entity has no net effect.
	})

	net := f.begin(journal.ReadOnly).Net(e)
	f.checkChanges(net,
		"add @1 gold nil -> 3",
		"remove @1 health {hp: 10, max: 10} -> nil",
		"despawn @2 {health: {hp: 5, max: 8}} -> nil",
		"spawn @3 nil -> {health: {hp: 1, max: 2}}",
		`name @1 "hero" -> "king"`,
	)
	want := []journal.Tally{
		{Added: 1, Removed: 1},
		{Component: "gold", Added: 1},
		{Component: "health", Added: 1, Removed: 2},
	}
	if got := net.Tallies(); !slices.Equal(got, want) {
		t.Errorf("Tallies = %+v, want %+v", got, want)
	}
	if net.Touched() != 3 || !e.Spawned(3) || e.Spawned(orc) {
		t.Errorf("Touched = %d, Spawned(3) = %t, Spawned(orc) = %t", net.Touched(), e.Spawned(3), e.Spawned(orc))
	}
}

func TestIdleEntriesMerge(t *testing.T) {
	f := newFixture(t)
	idle := func(system string, body func(*journal.Tx)) {
		e := f.commit(journal.Author{Cause: journal.ByAlways, Name: system}, journal.RecordOld, body)
		f.history.AppendIdle(f.begin(journal.ReadOnly), e)
	}
	authors := func() (names []string) {
		for _, e := range f.history.Entries() {
			names = append(names, e.Name)
		}
		return names
	}

	idle("pulse", f.setHP(hero, 9))
	idle("label", func(tx *journal.Tx) { f.must(tx.SetName(hero, "king")) })
	idle("drain", f.setHP(hero, 8))
	f.checkLines(authors(), "label", "drain, pulse")
	f.checkChanges(f.net(0, 2), "set @1 health.hp 10 -> 8", `name @1 "hero" -> "king"`)

	// Changes that cancel out leave no entry.
	idle("pulse", f.setHP(hero, 10))
	f.checkLines(authors(), "label")

	f.must(f.revert(0))
	f.checkState(initialState)
}

func TestTraceAndWriters(t *testing.T) {
	f := newFixture(t)
	f.tick("hurt", f.setHP(hero, 9))
	f.tick("ambush", f.setHP(orc, 1))
	f.tick("train", func(tx *journal.Tx) { tx.Set(f.health(), hero, maxField, int64(12)) })
	tx := f.begin(journal.ReadOnly)

	var steps []string
	f.history.Trace(tx, f.health(), hero, func(i int, before, after any) bool {
		steps = append(steps, fmt.Sprintf("%d: %s -> %s", i, schema.Format(before), schema.Format(after)))
		return true
	})
	f.checkLines(steps,
		"2: {hp: 9, max: 10} -> {hp: 9, max: 12}",
		"0: {hp: 10, max: 10} -> {hp: 9, max: 10}",
	)

	var writers []string
	hp := func(whole any) any { return whole.(*schema.Object).Get("hp") }
	f.must(f.history.Writers(tx, f.health(), hp, func(e *journal.Entry) { writers = append(writers, e.Name) }))
	f.checkLines(writers, "ambush", "hurt")
}
