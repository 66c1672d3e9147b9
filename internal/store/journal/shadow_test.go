package journal_test

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// shadowFixture adds the component "mana", which is marked as belonging to an external game.
// Unrecorded transactions stand in for the game's own writes.
type shadowFixture struct {
	*fixture
	shadow journal.Shadow
	mana   *column.Layout
}

func newShadowFixture(t *testing.T) *shadowFixture {
	f := &shadowFixture{fixture: newFixture(t), shadow: journal.Shadow{}, mana: intLayout("mana")}
	f.mana.External = true
	f.gameWrites(func(tx *journal.Tx) {
		f.must(tx.Define(f.mana))
		setMana(tx, 1)
	})
	return f
}

func setMana(tx *journal.Tx, n int64) { tx.Set(tx.Table("mana"), hero, column.Whole, n) }

func (f *shadowFixture) gameWrites(body func(*journal.Tx)) { f.commit(user, journal.Unrecorded, body) }

// capture compares mana with its shadow, and returns the changes that it finds.
func (f *shadowFixture) capture() journal.Net {
	e := f.tick("game", func(tx *journal.Tx) { f.shadow.Capture(tx, []*column.Layout{f.mana}) })
	return f.begin(journal.ReadOnly).Net(e)
}

func TestCaptureFindsTheGamesWrites(t *testing.T) {
	f := newShadowFixture(t)
	f.checkChanges(f.capture()) // The first capture only creates the shadow.

	f.gameWrites(func(tx *journal.Tx) { setMana(tx, 2) })
	f.checkChanges(f.capture(), "set @1 mana 1 -> 2")
	f.checkChanges(f.capture())

	// Removing the only row frees the page, and adding one creates it again.
	f.gameWrites(func(tx *journal.Tx) { tx.Remove(tx.Table("mana"), hero) })
	f.checkChanges(f.capture(), "remove @1 mana 2 -> nil")
	f.gameWrites(func(tx *journal.Tx) { setMana(tx, 3) })
	f.checkChanges(f.capture(), "add @1 mana nil -> 3")
}

func TestCaptureIgnoresAppliedEdits(t *testing.T) {
	f := newShadowFixture(t)
	apply := func(mana int64, addShadows bool) {
		e := f.edit(func(tx *journal.Tx) { setMana(tx, mana) })
		f.shadow.ApplyEdit(f.begin(journal.ReadOnly), e, addShadows)
	}

	apply(2, false)
	if n := len(f.shadow.Layouts()); n != 0 {
		t.Errorf("got %d shadows without asking for any", n)
	}
	apply(3, true)
	apply(4, false)
	f.gameWrites(func(tx *journal.Tx) { setMana(tx, 5) })
	f.checkChanges(f.capture(), "set @1 mana 4 -> 5")
}

func TestRetainKeepsAnEditBehindManyRuns(t *testing.T) {
	f := newShadowFixture(t)
	f.capture()
	f.edit(func(tx *journal.Tx) { setMana(tx, 7000) })
	const runs = 20_000
	for i := range int64(runs) {
		f.gameWrites(func(tx *journal.Tx) { setMana(tx, i) })
		f.capture()
	}
	f.shadow.Retain(nil, &f.history, f.shadow.Page)

	var values []any
	f.history.TraceLeftovers(f.begin(journal.ReadOnly).Table("mana"), hero, func(_ int, _, after any) bool {
		values = append(values, after)
		return true
	})
	if len(values) > runs {
		t.Fatal("every change was kept, so the limit was not reached")
	}
	if newest, oldest := values[0], values[len(values)-1]; newest != int64(runs-1) || oldest != int64(7000) {
		t.Errorf("the leftovers go from %v back to %v, want from the last run back to the edit", newest, oldest)
	}
}

func TestRetainRemovesUnshadowedPatchesFromHistory(t *testing.T) {
	f := newShadowFixture(t)
	f.capture()
	original := f.edit(func(tx *journal.Tx) {
		setMana(tx, 2)
		f.setHP(hero, 9)(tx)
	})
	if f.shadow.Restrict(original) != original {
		t.Error("Restrict changed an entry whose tables all have shadows")
	}

	f.shadow.Retain(nil, &f.history, f.shadow.Page)
	f.checkChanges(f.net(0, 2), "set @1 health.hp 10 -> 9")
	if got := f.history.Entries()[1].Coverage; got != journal.CoversSome {
		t.Errorf("the coverage is %d, want CoversSome", got)
	}
	if n := len(slices.Collect(original.Patches())); n != 2 {
		t.Errorf("the original entry has %d patches left, want 2", n)
	}

	f.must(f.revert(0))
	if !original.Rewound {
		t.Error("reverting the restricted entry did not mark the original as rewound")
	}
}
