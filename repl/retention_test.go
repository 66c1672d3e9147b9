package repl_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

// These tests cover the memory that a client can make a game keep outside its components.

const letLargeText = `let s = repeat("x", 1000000) + "%[1]d"; `

func liveBytes() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestCapturedValuesAndNamesAreBounded(t *testing.T) {
	for command, want := range map[string]string{
		"fn f%[1]d() = s":                     "to add 8 MiB",
		"proc p%[1]d() { print len(s) }":      "to add 8 MiB",
		"system s%[1]d { assert len(s) > 0 }": "to add 8 MiB",
		"prefab p%[1]d label{text: s}":        "to add 8 MiB",
		"spawn @(s) position":                 "to add 8 MiB",
		"watch len(s) + %[1]d":                "allows them 2 MiB",
		"break when len(s) < %[1]d":           "allows them 2 MiB",
	} {
		t.Run(command, func(t *testing.T) {
			_, conn := openWithMemory(t, 1)
			var err error
			for i := 0; i < 20 && err == nil; i++ {
				err = failure(t, conn, fmt.Sprintf(letLargeText+command, i))
			}
			wantFailure(t, err, want)
		})
	}
}

func TestOldDefinitionsAreForgotten(t *testing.T) {
	_, conn := openWithMemory(t, 1)
	mustType(t, conn, "history 4MiB")
	before := liveBytes()
	for i := range 200 {
		mustType(t, conn, fmt.Sprintf(letLargeText+"fn f() = s", i))
	}
	// The undo list and the list of edits may each keep 64 MiB of the old values.
	if kept := liveBytes() - before; kept > 140<<20 {
		t.Errorf("the game keeps %d MiB", kept>>20)
	}
	mustType(t, conn, `assert f() endsWith "199"`)
}

func TestAWatchKeepsOnlyTheVariablesThatItUses(t *testing.T) {
	_, conn := openWithMemory(t, 1)
	for i := range 20 {
		mustType(t, conn, fmt.Sprintf(letLargeText+"watch tick + %[1]d", i))
	}
}

func TestCallsOfALargeProcedureAreCharged(t *testing.T) {
	_, conn := openWithMemory(t, 1)
	mustType(t, conn, "proc large() { if false { "+strings.Repeat("print 1; ", 2000)+"} }")
	calls := strings.Repeat("call large(); ", 20)
	wantFailure(t, failure(t, conn, "atomic { "+calls+"}"), "8 MiB")
	mustType(t, conn, "repeat 2 { "+calls+"}")
}

func TestReadIsCharged(t *testing.T) {
	var wideHeader strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&wideHeader, "c%d,", i)
	}
	for _, text := range []string{
		"n\n" + strings.Repeat("1\n", 1_000_000),
		wideHeader.String() + "last\n" + strings.Repeat("1,2\n", 10_000),
	} {
		_, conn := openWithMemory(t, 1)
		_, err := conn.Exec(t.Context(), repl.Request{
			Text:    `print len(read("a.csv"))`,
			Sources: []repl.Source{{Path: "a.csv", File: "a.csv", Text: text}},
		})
		wantFailure(t, err, "8 MiB")
	}
}

func TestChangesAtAMomentOutsideHistory(t *testing.T) {
	_, conn := openWithMemory(t, 1)
	for _, text := range []string{"changes at 1000", "changes at 1000 step 2", "changes at 0 step 5"} {
		wantFailure(t, failure(t, conn, text), "history")
	}
}
