package repl_test

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

// In each case one client makes an edit, another builds on it, and the first undoes its edit.
func TestUndoRefusesToDestroyLaterWork(t *testing.T) {
	const loot = "define loot { gold: int }"
	for _, c := range []struct{ before, mine, theirs, refusal string }{
		{"", loot, "add loot to @hero; add loot to @orc", "2 entities would lose loot"},
		{"", loot, "system tax { set loot.gold -= 1 }", "system tax would no longer work"},
		{"", "atomic { " + loot + "; add loot to @hero }", "add loot to @orc", "1 entity would lose loot"},
		{"", "define resource purse: int", "set purse = 3", "the value of purse would be lost"},
		{loot + "; add loot to @hero", "define loot { gold: int, gems: int }", "set loot.gems = 2", "1 entity would lose loot.gems"},
		{loot, "define loot { gold: int, gems: int }", "add loot{gems: 2} to @orc", "1 entity would lose loot.gems"},
		{loot, "define loot { gold: int, gems: int }", "system mine { set loot.gems += 1 }", "system mine would no longer work"},
		{loot + "; add loot to @hero", "define loot { gold: float }", "set loot.gold = 1.5", "1 entity would lose loot.gold"},
		{loot, "rename loot to booty", "system tax { set booty.gold -= 1 }", "system tax would no longer work"},
		{"", "system idle { print 1 }", "system idle { print 2 }", "a later definition of system idle"},
		{"system idle { print 1 }", "drop system idle", "system idle { print 2 }", "a later definition of system idle"},
		{"", "fn f(x) = x + 1", "fn f(x) = x + 100", "a later definition of function f"},
		{"fn f() = 1", "drop fn f", "fn f() = 2", "a later definition of function f"},
		{"", "proc g() { print 1 }", "proc g() { print 2 }", "a later definition of procedure g"},
		{loot + "; prefab other loot", "prefab h loot{gold: 1}", "prefab h loot{gold: 2}", "a later definition of prefab h"},
		{"", "fn f() = 1", "proc g() { print f() }", "procedure g would no longer work"},
		{"", loot, "prefab h loot", "prefab h would no longer work"},
	} {
		w, mine := openExample(t, repl.Options{})
		theirs := openOn(t, w, repl.Options{})
		mustType(t, theirs, c.before)
		mustType(t, mine, c.mine)
		mustType(t, theirs, c.theirs)
		before := worldFile(t, w)

		_, err := mine.Exec(t.Context(), repl.Request{Text: "undo"})
		wantFailure(t, err, c.refusal)
		wantFailure(t, err, "undo force")
		if worldFile(t, w) != before {
			t.Errorf("%s: the refused undo changed the world", c.mine)
		}
		mustType(t, mine, "undo force")
		if worldFile(t, w) == before {
			t.Errorf("%s: undo force changed nothing", c.mine)
		}
		mustType(t, mine, "redo")
		if worldFile(t, w) != before {
			t.Errorf("%s: redo did not bring back what undo force deleted", c.mine)
		}
	}
}

func TestUndoWarnsOnlyOfWhatItDestroys(t *testing.T) {
	const loot = "define loot { gold: int }"
	for _, c := range []struct{ before, mine, theirs, warning string }{
		{loot, "spawn @chest", "add loot to @chest", "also despawned what was stored since: @chest loot"},
		{loot, "spawn 3 loot", "set loot.gold = 1", "also despawned what was stored since: loot of 3 entities"},
		{loot, "spawn 3 loot{gold: 2}", "add loot to @hero", ""},
		{"", "atomic { " + loot + "; spawn loot; system tax { set loot.gold -= 1 } }", "", ""},
		{loot + "; add loot to @hero", "define loot { gold: int, gems: int }", "set loot.gold = 5; add loot to @orc", ""},
	} {
		w, mine := openExample(t, repl.Options{})
		theirs := openOn(t, w, repl.Options{})
		mustType(t, theirs, c.before)
		mustType(t, mine, c.mine)
		mustType(t, theirs, c.theirs)
		_, warning, _ := strings.Cut(mustType(t, mine, "undo"), "warning: ")
		if warning != c.warning {
			t.Errorf("%s: got the warning %q, want %q", c.mine, warning, c.warning)
		}
	}
}

func TestUndoSaysWhenAnEditWasHandedOver(t *testing.T) {
	w, earlier := openExample(t, repl.Options{HandOver: true})
	mustType(t, earlier, "set @hero.health.hp = 1")
	if err := earlier.Close(); err != nil {
		t.Fatal(err)
	}
	conn := openOn(t, w, repl.Options{})
	if got := mustType(t, conn, "set @hero.health.hp = 2; undo"); strings.Contains(got, "not yours") {
		t.Errorf("undoing an edit of one's own gave:\n%s", got)
	}
	if got := mustType(t, conn, "undo"); !strings.Contains(got, "not yours") {
		t.Errorf("undoing an inherited edit gave:\n%s", got)
	}
}
