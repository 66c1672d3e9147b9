package repl_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestFunctionManual(t *testing.T) {
	if missing := interp.UndocumentedFunctions(query.FunctionNames()); len(missing) > 0 {
		t.Errorf("the function reference lacks %v", missing)
	}
	_, conn := openExample(t, repl.Options{})
	shell := &repl.Shell{Conn: conn}
	script := filepath.Join("testdata", "sheets", "example.ecs")
	manual := interp.FunctionManual(func(expression string) (value string) {
		err := shell.RunScript(t.Context(), script, "print "+expression, func(r repl.Result) { value = render.Text(r) })
		if err != nil {
			t.Error(render.Error(err))
		}
		return value
	})
	transcript.Golden(t, "../docs/functions.md", manual)
}

func TestCompletionGivesSignatures(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "fn lerpy(a) = a")
	completion, err := conn.Complete(t.Context(), "print ler")
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, completion.Hints["lerpy("], "fn lerpy(a) = a")
	wantText(t, completion.Hints["lerp("], "lerp(a, b, t), as in lerp(@orc.position, @door.position, 0.25)")
}

func TestRunningSystemsPrintAtABoundedRate(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	mustType(t, conn, `system chatty { repeat 1000 { print "line " + string(i) } }; resume`)
	if err := w.Tick(time.Second / 60); err != nil {
		t.Fatal(err)
	}
	status, err := conn.Status(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	lines, seen := status.Output.Since(0)
	if len(lines) != 10 || lines[9] != "chatty in tick 1: line 9" {
		t.Errorf("got %q, want the first ten lines", lines)
	}
	if again, _ := status.Output.Since(seen); len(again) != 0 {
		t.Errorf("got %q again", again)
	}
}

func TestReloadReplacesDefinitions(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	reload := func(script string) {
		writeFiles(t, map[string]string{"live.ecs": script + "\nonce { spawn @rat like rat }"})
		if _, err := (&repl.Shell{Conn: conn}).Reload(t.Context(), "live.ecs", func(repl.Result) {}); err != nil {
			t.Fatal(render.Error(err))
		}
	}
	reload("fn old() = 1\nfn size() = old()\nprefab rat health{hp: size()}")
	reload("fn size() = 4\nprefab rat health{hp: size()}")
	wantText(t, mustType(t, conn, "print @rat.health.hp"), "4")
	if listing := mustType(t, conn, "functions"); strings.Contains(listing, "old") {
		t.Errorf("a function outlived its script:\n%s", listing)
	}
}

func TestVectorsOfGoTypes(t *testing.T) {
	type Vec2 struct{ X, Y float32 }
	type Body struct {
		At, Speed Vec2
		Tint      [3]float64
	}
	w := world.New()
	world.Register[Body](w)
	mustType(t, openOn(t, w, repl.Options{}), `
		spawn 9 body{at: {x: i}, speed: {x: 1, y: 2}, tint: [i, 0, 0]}
		set body.at += body.speed * 0.5, body.tint = body.tint * 2 + [0, 1, 0]
		assert @2.body.at.x == 1.5 && @2.body.at.y == 1 && @2.body.tint == [2, 1, 0]
		assert sum(count(distance(body.at, outer.body.at) <= 1) where body) == 25
		assert sum(count(distance(body.tint, outer.body.tint) <= 2) where body) == 25`)
}
