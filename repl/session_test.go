package repl_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

func TestArgsStayValues(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "define label { text: string }")
	const text = `"}; despawn @hero`
	mustSend(t, conn, repl.Request{Text: "add label{text: text} to $1", Args: map[string]any{"$1": schema.Ref{ID: "@3"}, "text": text}})
	wantText(t, mustType(t, conn, "print @door.label.text; count"), text+"\n3")
	wantText(t, mustType(t, conn, "undo"), `undid add label{text: "\"}; despawn @hero"} to @door`)

	_, err := conn.Exec(t.Context(), repl.Request{Text: "print text"})
	wantFailure(t, err, "unknown name text")
	_, err = conn.Exec(t.Context(), repl.Request{Text: "print 1", Args: map[string]any{"c": []any{struct{}{}}}})
	wantFailure(t, err, "argument c: a struct {} is not a value")
	_, err = conn.Exec(t.Context(), repl.Request{Text: "print 1", Args: map[string]any{"e": schema.Ref{ID: "door"}}})
	wantFailure(t, err, "argument e:")
}

func TestWindows(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "spawn 3997; despawn where id(self) in 1000..2999") // ids 1 to 999, and 3000 to 4000
	for _, c := range []struct {
		clauses    string
		skip, most int
		want       string
	}{
		{"", 0, 2, "[[1] [2]] of 2000"},
		{"", 998, 2, "[[999] [3000]] of 2000"},
		{"", 1500, 1, "[[3501]] of 2000"},
		{"", 1999, 5, "[[4000]] of 2000"},
		{"", 2000, 5, "[] of 2000"},
		{"", 1998, 0, "[[3999] [4000]] of 2000"},
		{"", -1, 1, "[[1]] of 2000"},
		{"limit 3 offset 10", 1, 5, "[[12] [13]] of 3"},
		{"limit 3", 7, 5, "[] of 3"},
		{"order by 1 desc", 1, 2, "[[3999] [3998]] of 2000"},
		{"order by 1 desc limit 3", 7, 2, "[] of 3"},
		{"", 1<<63 - 1, 1<<63 - 1, "[] of 2000"},
		{"order by 1 offset 5", 1<<63 - 1, 1, "[] of 1995"},
		{"order by 1", 1999, 1<<63 - 1, "[[4000]] of 2000"},
	} {
		for _, where := range []string{"", "where true", "where alive(self)"} {
			req := repl.Request{Text: "select id(self) " + where + " " + c.clauses, Skip: c.skip, MaxRows: c.most}
			results, err := conn.Exec(t.Context(), req)
			if err != nil {
				t.Fatal(err)
			}
			if rows := results[0].(repl.Rows); fmt.Sprint(rows.Rows, " of ", rows.Total) != c.want {
				t.Errorf("%+v: got %v of %d, want %s", req, rows.Rows, rows.Total, c.want)
			}
		}
	}
}

func TestMaxRowsChoosesTheSamplesOfAWatch(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "watch tick; tick 20")
	wantText(t, mustSend(t, conn, repl.Request{Text: "watches", MaxRows: 3}),
		"watch  expression  now  min  max  recent\n    1  tick         20    1   20  [18, 19, 20]")
}

func TestClosing(t *testing.T) {
	for _, handOver := range []bool{false, true} {
		w, first := openExample(t, repl.Options{HandOver: handOver})
		w.Resume()
		mustType(t, first, "let n = 7; set @orc.health.hp = 1; break before heal; watch tick; pause")
		second := openOn(t, w, repl.Options{})
		_, err := second.Exec(t.Context(), repl.Request{Text: "undo"})
		wantFailure(t, err, "nothing to undo")
		first.Close()

		_, err = first.Exec(t.Context(), repl.Request{Text: "count"})
		wantFailure(t, err, "the connection is closed")
		if w.Paused() != handOver {
			t.Errorf("HandOver %v: paused is %v", handOver, w.Paused())
		}
		for _, text := range []string{"assert n == 7", "undo; assert @orc.health.hp == 3", "drop break 1", "drop watch 1"} {
			if _, err := second.Exec(t.Context(), repl.Request{Text: text}); (err == nil) != handOver {
				t.Errorf("HandOver %v: %s gave error %v", handOver, text, err)
			}
		}
	}
}

// endless are commands that would hold the world for minutes at the least.
var endless = []string{
	"print count(1..1e6, let n = #; any(1..1e6, # < -n))",
	"atomic { despawn @orc; repeat 1e15 { } }",
	"spawn 50000000 position",
	`print repeat("a", 1000000) matches "(a?){1000}b"`,
}

func TestBudget(t *testing.T) {
	w, conn := openExample(t, repl.Options{Budget: 20 * time.Millisecond})
	repl.EnableScripts(w, repl.ScriptOptions{Budget: 20 * time.Millisecond})
	mustType(t, conn, "system spin { despawn @orc; repeat 1e15 { } }; disable heal")
	before := worldFile(t, w)
	for _, text := range append(endless, "tick", "step spin") {
		_, err := conn.Exec(t.Context(), repl.Request{Text: text})
		wantFailure(t, err, "took longer than the 20ms that the game allows")
		wantText(t, worldFile(t, w), before)
	}
}

func TestBudgetEndsASelectOfAConstant(t *testing.T) {
	w := world.New()
	openBatchClient(t, w, "define tag; spawn 50000 tag")
	conn := transcript.Open(t, w, repl.Options{Budget: 20 * time.Millisecond})
	defer conn.Close()
	text := "let rows = select 0"
	for i := 1; i < 500; i++ {
		text += fmt.Sprint(", ", i)
	}
	before := allocatedBytes()
	_, err := conn.Exec(t.Context(), repl.Request{Text: text})
	wantFailure(t, err, "took longer than the 20ms that the game allows")
	const allCells = 50_000 * 500 * 16
	if allocated := allocatedBytes() - before; allocated > allCells {
		t.Errorf("it allocated %d bytes, and so made every row before it stopped", allocated)
	}
}

func TestCancel(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	w.Resume()
	stop := errors.New("the user gave up")
	for _, text := range append(endless, "wait", "repeat 1e15 { }", "tick 1e15") {
		ctx, cancel := context.WithTimeoutCause(t.Context(), 10*time.Millisecond, stop)
		_, err := conn.Exec(ctx, repl.Request{Text: text})
		cancel()
		wantFailure(t, err, stop.Error())
		wantText(t, mustType(t, conn, "count"), "3")
	}
}

func TestHugeValuesAreRefused(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	for _, text := range []string{
		`let s = repeat("a", 1000000); print replace(s, "a", s)`,
		`print join(map(1..100000, "a"), repeat("b", 1000000))`,
		"let v = [1]; repeat 200 { set v = [v] }",
	} {
		_, err := conn.Exec(t.Context(), repl.Request{Text: text})
		wantFailure(t, err, "the value is too large")
	}
	_, err := conn.Exec(t.Context(), repl.Request{Text: "print " + strings.Repeat("(", 1e5)})
	wantFailure(t, err, "brackets nest more than 50 deep")
	_, err = conn.Exec(t.Context(), repl.Request{Text: "repeat 1e9 { print 1 }"})
	wantFailure(t, err, "at most 100000 results")
}

func TestAnEditTooLargeToUndoSaysSo(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, `define label: string; let s = repeat("a", 1000000); despawn @orc`)
	wantText(t, mustType(t, conn, "spawn 70 label(s)"), "spawned 70 entities: @4 to @73\nwarning: this edit is too large to undo")
	_, err := conn.Exec(t.Context(), repl.Request{Text: "undo"})
	wantFailure(t, err, "too large to undo")
	wantText(t, mustType(t, conn, "undo; count"), "undid despawn @orc\n73")
}

func TestWaitOnARunningWorld(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	driving(t, w)
	transcript.Check(t, conn, `> rate 1000; break when @door.health.hp == 18; resume; wait 1m
the rate is 1000 ticks a second
breakpoint 1: when @door.health.hp == 18
resumed at tick 0
stopped: breakpoint 1 (when @door.health.hp == 18) after heal in tick 3
> resume; wait 2 ticks
resumed at tick 3
error: 1:9: the world did not pause within 2 ticks
  resume; wait 2 ticks
          ^^^^^^^^^^^^
`)
}

func TestConcurrentCalls(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	mustType(t, conn, "let n = 0; rate 1000; resume")
	driving(t, w)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			_, errExec := conn.Exec(t.Context(), repl.Request{Text: "repeat 25 { set n += 1, @hero.position.x += 1; let m = n }"})
			_, errStatus := conn.Status(t.Context())
			_, errComplete := conn.Complete(t.Context(), "print n")
			if err := errors.Join(errExec, errStatus, errComplete); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	wantText(t, mustType(t, conn, "print [n, @hero.position.x]"), "[100, 101]")
}

func TestStatus(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "system idle { }")
	before, _ := conn.Status(t.Context())
	mustType(t, conn, "break on health.hp where new == 16; tick 9")
	got, err := conn.Status(t.Context())
	if err != nil || got.Stop == nil || got.Version == before.Version {
		t.Fatalf("got %+v, %v", got, err)
	}
	want := repl.Status{Tick: 1, MidTick: true, Paused: true, Entities: 3, Next: "idle", Version: got.Version, Edits: before.Edits, Stop: got.Stop}
	if got != want || got.Stop.Break != 1 || got.Stop.System != "heal" || got.Stop.Entity != (schema.Ref{ID: "@3", Name: "door"}) {
		t.Errorf("got %+v, stopped by %+v", got, got.Stop)
	}
}

func TestCompletion(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, `let boss = @orc; spawn @"Main Camera"`)
	for text, want := range map[string]string{
		"sel":                                "select",
		"count; desp":                        "despawn",
		"if true { unD":                      "undo",
		"time sp":                            "spawn",
		"find hea":                           "health",
		"find health.":                       "hp max",
		"find ai.target.pos":                 "position",
		"print boss.health.m":                "max",
		"print @orc.ai.target.health.h":      "hp",
		"print bo":                           "boss",
		"print sq":                           "sqrt(",
		"print (hea":                         "health",
		"print nope.x.":                      "",
		"show @":                             `@"Main Camera" @door @hero @orc`,
		`show @"Ma`:                          `@"Main Camera"`,
		"find ai.kind == ":                   `"wander" "chase"`,
		`find ai.kind == "c`:                 `"chase"`,
		`find ai.kind in ["wander", "c`:      `"chase"`,
		`spawn ai{kind: "w`:                  `"wander"`,
		"spawn health{hp: 1, m":              "max",
		"spawn health{hp: bo":                "boss",
		"spawn position{x: 1} reg":           "regenerate",
		"add blocks wh":                      "where",
		"add blocks to bo":                   "boss",
		"select health.hp gr":                "group",
		"find blocks and hea":                "health",
		"for e in find blo":                  "blocks",
		"step ":                              "heal",
		"break ":                             "when on before",
		"break before h":                     "heal",
		"drop s":                             "system",
		"drop component bl":                  "blocks",
		"define mana { points: flo":          "float float32 float64",
		"help expr":                          "expressions",
		"system s { set health.hp = boss.he": "health",
		"source ":                            "",
		`print "a;b" + bo`:                   "boss",
		`add "where" bo`:                     "",
		`print @"Main Camera".he`:            "health",
	} {
		got, err := conn.Complete(t.Context(), text)
		if err != nil || strings.Join(got.Candidates, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", text, got.Candidates, err, want)
		}
		if slices.ContainsFunc(got.Candidates, func(c string) bool { return !strings.HasPrefix(strings.ToLower(c), strings.ToLower(text[got.Start:])) }) {
			t.Errorf("%s: %q do not replace %q", text, got.Candidates, text[got.Start:])
		}
	}
}
