package repl_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// hang is a deadline that only a hang reaches.
const hang = time.Minute

func failure(t *testing.T, conn repl.Conn, text string) error {
	ctx, cancel := context.WithTimeout(t.Context(), hang)
	defer cancel()
	_, err := conn.Exec(ctx, repl.Request{Text: text})
	return err
}

// Each of these is cheap until the first tick, and endless after it.
const costly = "tick > 0 && count(1..1e6, let n = #; any(1..1e6, # < -n)) > 0"

func TestCostlyProbesAreSuspended(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	repl.EnableScripts(w, repl.ScriptOptions{Budget: 100 * time.Millisecond})
	mustType(t, conn, "disable heal; watch "+costly+"; watch "+costly+"; watch tick; tick 8")
	got := mustSend(t, conn, repl.Request{Text: "watches", MaxRows: 3})
	// The two use up one whole budget each, and then leave the third watch in peace.
	if strings.Count(got, "it is suspended") != 2 || !strings.HasSuffix(got, "[6, 7, 8]") {
		t.Errorf("got:\n%s", got)
	}
	mustType(t, conn, "drop watch all; rewind 8; break when "+costly)
	if got := mustType(t, conn, "tick 9; tick 9; breaks"); strings.Count(got, "stopped:") != 1 || !strings.Contains(got, "it is suspended") {
		t.Errorf("got:\n%s", got)
	}
}

func TestProbesAreBounded(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "watch 1..50000; tick")
	results, _ := conn.Exec(t.Context(), repl.Request{Text: "watches"})
	if sample := fmt.Sprint(results[0].(repl.Rows).Rows[0][5]); len(sample) > 100 || !strings.Contains(sample, "[1, 2, 3") {
		t.Errorf("the sample is %.200s", sample)
	}
	mustType(t, conn, "repeat 99 { watch 1 }; repeat 100 { break before heal }")
	for _, text := range []string{"watch 2", "break on health"} {
		wantFailure(t, failure(t, conn, text), "a client may have 100")
	}
}

func TestALongStepLetsTheGameIn(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	mustType(t, conn, "disable heal; system s every 1000h { }")
	ctx, cancel := context.WithTimeout(t.Context(), hang)
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := conn.Exec(ctx, repl.Request{Text: "step"})
		done <- err
	}()
	for ticks := int64(0); ticks == 0; {
		_ = w.View(func(tx *world.Tx) error { ticks = tx.Ticks(); return nil })
	}
	cancel()
	wantFailure(t, <-done, "canceled") // and not the deadline
}

func TestBytesAreBounded(t *testing.T) {
	_, conn := openExample(t, repl.Options{Budget: hang})
	mustType(t, conn, `let s = repeat("a", 1000000); spawn 200 position`)
	results, err := conn.Exec(t.Context(), repl.Request{Text: "repeat 1000 { print s }"})
	wantFailure(t, err, "results of one command 64 MiB")
	if len(results) != 67 {
		t.Errorf("got %d results of a million bytes", len(results))
	}
	mustType(t, conn, "define label: string; add label(s) to @orc; system loud { print s }")
	for _, text := range []string{"select position.x, s", "print map(1..60, s); print map(1..60, s)", "repeat 1000 { show @orc; help }; tick 1000"} {
		wantFailure(t, failure(t, conn, text), "results of one command 64 MiB")
	}
	mustType(t, conn, "let a = map(1..40, s); let a = map(1..41, s); let b = 0")
	for _, text := range []string{"let c = a", "set b = a"} {
		wantFailure(t, failure(t, conn, text), "variables 64 MiB in all")
	}
	mustType(t, conn, "drop variable a; set b = map(1..41, s); history 1MiB; history 256MiB")
	wantFailure(t, failure(t, conn, "history 900GiB"), "at most 256 MiB")
}

// countdown is a context that ends once it has been asked often enough, so that no clock is involved.
type countdown struct {
	context.Context
	left int
	end  context.CancelFunc
}

func newCountdown(t *testing.T, n int) *countdown {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return &countdown{ctx, n, cancel}
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		c.end()
	}
	return c.Context.Err()
}

func TestFunctionsStopPartway(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "let a = 1..100000; let m = groupBy(a, #)")
	for text, fails := range map[string]bool{
		"print len(reverse(a))": false,
		"print len(uniq(a))":    true, "print len(sort(a))": true, "print len(merge(m, m))": true, "set a -= a": true,
	} {
		if _, err := conn.Exec(newCountdown(t, 50), repl.Request{Text: text}); (err != nil) != fails {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestSaveHasNoBudgetButCanBeCancelled(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	mustType(t, conn, "spawn 100000 position health")
	_, err := conn.Exec(newCountdown(t, 20), repl.Request{Text: "save"})
	wantFailure(t, err, "canceled")
	if err := failure(t, openOn(t, w, repl.Options{Budget: 30 * time.Millisecond}), "save"); err != nil {
		t.Error(err)
	}
}

func TestOpenGivesUpOnABusyGame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, letGo := world.New(), make(chan error)
		go w.View(func(*world.Tx) error { return <-letGo }) //nolint:errcheck // it is nil
		synctest.Wait()
		_, err := repl.Open(t.Context(), w, repl.Options{})
		wantFailure(t, err, "has not let go of its world for 5s")
		close(letGo)
	})
}

func TestAClientsBudgetIsItsOwn(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	openOn(t, w, repl.Options{Budget: time.Nanosecond}).Close()
	mustType(t, conn, "system slow { repeat 1000 { let a = i } }; step slow")
}

func TestAnObserverLeavesFailuresToTheGame(t *testing.T) {
	g := newSmallGame(t, func(*vitals) error { return errors.New("no luck") })
	openOn(t, g.World, repl.Options{ReadOnly: true})
	g.play(t, 1)
	if !g.Paused() {
		t.Fatal("a client that may write did not get the failure")
	}
	g.conn.Close()
	wantFailure(t, g.Tick(time.Second), "no luck")
	if g.Paused() {
		t.Error("the game is paused for a client that cannot resume it")
	}
}

func TestTheFirstStopIsKept(t *testing.T) {
	g := newSmallGame(t, func(v *vitals) error { v.HP--; return nil })
	g.AddSystem(world.System{Name: "draw", Always: true, Run: func(*world.Tx) error { return errors.New("no screen") }})
	mustType(t, g.conn, "break on vitals.hp")
	g.play(t, 3)
	if got := mustType(t, g.conn, "wait; info"); strings.Count(got, "breakpoint 1 (on vitals.hp) after act") != 2 {
		t.Errorf("got:\n%s", got)
	}
}

func TestUndoPassesOverWhatItCannotUndo(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	mustType(t, conn, "set @orc.position.x = 0; set @orc.health.hp = 1")
	mustType(t, openOn(t, w, repl.Options{}), "define health { hp: int, max: int, armour: int } force")
	wantFailure(t, failure(t, conn, "undo"), "health has been redefined since; undo again to pass over it")
	transcript.Check(t, conn, `> undo; undo; print @orc.position.x
warning: passed over set @orc.health.hp = 1; undo again to go on to the edit before it
undid set @orc.position.x = 0
10
`)
}
