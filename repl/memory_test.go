package repl_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

const testMemory = 8 << 20

// openWithMemory returns a running world of labelled entities, whose memory budget is testMemory.
func openWithMemory(t *testing.T, entities int) (*world.World, repl.Conn) {
	w := world.New()
	setup := openOn(t, w, repl.Options{})
	mustType(t, setup, "define label { text: string }; define position { x: float, y: float }")
	mustType(t, setup, fmt.Sprintf(`spawn %d label{text: "e" + string(i)} position`, entities))
	if err := setup.Close(); err != nil {
		t.Fatal(err)
	}
	repl.EnableScripts(w, repl.ScriptOptions{Budget: hang, Memory: testMemory})
	return w, openOn(t, w, repl.Options{Budget: hang})
}

func allocatedBytes() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestCommandsAreRefusedBeforeTheyAllocate(t *testing.T) {
	nestedLoops := strings.Repeat("for a in 1..200000 { ", 20) + strings.Repeat("}", 20)
	for _, text := range []string{
		`set label.text = repeat("x", 50000)`,
		`let s = repeat("x", 1000000); set label.text = s + label.text`,
		`let s = repeat("x", 1000000); find label order by s + label.text`,
		`define grid { cells: [int] = 1..20000 }; add grid where true`,
		`define label { text: string, cells: [int] = 1..20000 }`,
		"atomic {\n" + strings.Repeat("spawn position{x: 1, y: 2}\n", 300_000) + "}",
		`spawn 50000000 position`,
		`print len(map(1..10000, repeat("x", 1000000) + string(#)))`,
		`print len(split(repeat("x", 1000000), ""))`,
		`print len(reduce(1..100, [#acc, #acc], [1]))`,
		`print "a" matches repeat("a{1000}", 3000)`,
		nestedLoops,
	} {
		_, conn := openWithMemory(t, 2000)
		before := allocatedBytes()
		err := failure(t, conn, text)
		allocated := allocatedBytes() - before

		if err == nil || !strings.Contains(err.Error(), "8 MiB") {
			t.Errorf("%.80q gave %.200v", text, err)
		}
		// The total counts garbage too. Without the budget, each command takes hundreds of MiB.
		if allocated > 10*testMemory {
			t.Errorf("%.80q allocated %d MiB", text, allocated>>20)
		}
		mustType(t, conn, `assert count() == 2000 && @1.label.text == "e0"`)
	}
}

func TestTemporaryValuesDoNotAddUp(t *testing.T) {
	_, conn := openWithMemory(t, 2000)
	mustType(t, conn, `let s = repeat("x", 20000)
		assert count(s + label.text contains "e") == 2000
		assert all(1..2000, len(s + string(#)) > 0)
		assert len(reduce(1..10000, #acc + "xx", "")) == 20000
		atomic { repeat 2000 { let copy = s + "y" } }`)
}

func TestTrimTakesLinearTime(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, `assert trim(repeat("é", 500000) + "aé", repeat("è", 500000) + "é") == "a"`)
}

func TestASystemThatNobodyOwnsCannotGrowTheWorldForGood(t *testing.T) {
	w, conn := openWithMemory(t, 10)
	mustType(t, conn, "system flood { spawn 5000 position label }")
	if err := conn.Close(); err != nil {
		t.Fatal(err)
	}
	for range 100 {
		if err := w.Tick(time.Millisecond); err != nil {
			t.Fatal(err)
		}
	}

	// An entity counts for 40 bytes, so 41 runs fit in the budget.
	conn = openOn(t, w, repl.Options{Budget: hang})
	got := mustType(t, conn, "count; systems")
	if !strings.HasPrefix(got, "205010\n") || !strings.Contains(got, "to add 8 MiB to its world") {
		t.Errorf("got:\n%s", got)
	}
	wantFailure(t, failure(t, conn, "spawn 5000 position label"), "despawn, remove or drop something first")
	mustType(t, conn, "despawn where id(self) < 20000; spawn 5000 position label")
}

func TestWhatTheGameRemovesDoesNotCountAsGrowth(t *testing.T) {
	w, conn := openWithMemory(t, 10)
	game := openOn(t, w, repl.Options{})
	for range 30 {
		mustType(t, conn, `spawn 10 label{text: repeat("x", 100000)}`)
		mustType(t, game, "despawn where !position")
	}
	mustType(t, conn, "assert count() == 10")
}
