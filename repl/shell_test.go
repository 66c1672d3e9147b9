package repl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// runFile returns the output of a script file, with any error at the end.
func runFile(t *testing.T, shell *repl.Shell, path string) string {
	var lines []string
	if err := shell.RunFile(t.Context(), path, func(r repl.Result) { lines = append(lines, render.Text(r)) }); err != nil {
		lines = append(lines, filepath.ToSlash(err.Error()))
	}
	return strings.Join(lines, "\n")
}

func TestScriptFiles(t *testing.T) {
	for name, c := range map[string]struct{ main, want string }{
		"a clause continues a line":  {"select name(self)\n  // why\n  where blocks\n\n  order by health.hp\n  limit 1", "name(self)\norc"},
		"from may be a field":        {"define trip {\n  to: int\n  from: int\n    from 1\n}\nprint defined(trip.from)", "defined trip\ntrue"},
		"so does else":               {"if false { print 1 }\nelse { print 2 }", "2"},
		"Windows line ends":          {"\ufeffprint 1 +\r\n 2\r\nprint nope\r\n", "3\nmain.ecs:3:7: unknown name nope"},
		"a hash comment":             {"#!/usr/bin/env ecsctl\n  # two\nprint 1", "1"},
		"a warning comes once":       {"print 7 // 2\n", "warning: main.ecs:1:9: // starts a comment; for whole division, write floor(a / b)\n7"},
		"no bare expression":         {"1 + 1", "main.ecs:1:1: want a command; in a script or a system, put find or print before an expression, and set before an assignment"},
		"parsed whole":               {"print 1\nprint (", "main.ecs:2:7: this ( is never closed"},
		"with what it sources":       {"print 1\nsource sub/broken.ecs", "sub/broken.ecs:1:9: unexpected 2\nusage: print E\nto show several values, print a list: [a, b]"},
		"source is relative":         {"source sub/outer.ecs; print n", "inner\n5"},
		"source in a block":          {"repeat 2 { source \"sub/outer.ecs\" }", "inner\ninner"},
		"source in atomic":           {"atomic { source sub/fails.ecs }", "sub/fails.ecs:2:7: unknown name nope"},
		"source of an expression":    {`source ("sub/" + "inner.ecs")`, "inner"},
		"an error names its file":    {"source sub/fails.ecs", "despawned 1 entity\nsub/fails.ecs:2:7: unknown name nope"},
		"a cycle":                    {"source main.ecs", "main.ecs:1:8: main.ecs sources itself"},
		"a computed cycle":           {`source ("./main.ecs")`, "main.ecs:1:1: main.ecs sources itself"},
		"a system reads as it began": {"system s { name(@orc) grunt }; disable heal; tick; print name(@2)", "defined system s\ndisabled heal\npaused at tick 1\ngrunt"},
		"a system keeps its place":   {"\nif true {\n  system s { print 1 % 0 }\n}\nstep s", "defined system s\nmain.ecs:3:20: system s: the remainder of a division by zero"},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, map[string]string{
				"main.ecs":       c.main,
				"sub/outer.ecs":  "source inner.ecs\nlet n = 5",
				"sub/inner.ecs":  `print "inner"`,
				"sub/broken.ecs": "print 1 2",
				"sub/fails.ecs":  "despawn @orc\nprint nope",
			})
			_, conn := openExample(t, repl.Options{})
			wantText(t, runFile(t, &repl.Shell{Conn: conn}, "main.ecs"), c.want)
		})
	}
}

func TestAWorldOpensNoFile(t *testing.T) {
	writeFiles(t, map[string]string{"a.ecs": "despawn @orc"})
	_, conn := openExample(t, repl.Options{})
	_, err := conn.Exec(t.Context(), repl.Request{Text: "if true { source a.ecs }"})
	wantFailure(t, err, "a world opens no file for a client")
	mustType(t, conn, "source a.ecs; save b.json; assert alive(@orc)")
	if _, err := os.Stat("b.json"); err == nil {
		t.Error("the connection wrote a file")
	}
}

func TestSave(t *testing.T) {
	const damaged = `{"format": `
	writeFiles(t, map[string]string{"damaged.json": damaged})
	w, conn := openExample(t, repl.Options{})
	run := func(shell repl.Shell, text string) error {
		shell.Conn = conn
		return shell.Run(t.Context(), text, func(repl.Result) {})
	}
	wantFailure(t, run(repl.Shell{}, "save"), "1:1: this world has no file of its own; say where to save it")
	wantFailure(t, run(repl.Shell{}, "save damaged.json"), "will not overwrite")
	wantFailure(t, run(repl.Shell{}, "save nowhere/a.json"), "1:1: ")
	wantFailure(t, run(repl.Shell{}, "save (1)"), "want the name of a file, got 1")
	if err := run(repl.Shell{DryRun: true}, "save damaged.json force"); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile("damaged.json")
	wantText(t, string(text), damaged)

	if err := run(repl.Shell{SavePath: "home.json"}, `save; save; save "a b.json"; save ("sub/t" + string(tick) + ".json.gz"); save damaged.json force`); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"home.json", "a b.json", "sub/t0.json.gz", "damaged.json"} {
		loaded := world.New()
		if err := save.LoadFile(loaded, path); err != nil {
			t.Fatal(err)
		}
		wantText(t, worldFile(t, loaded), worldFile(t, w))
		mustType(t, openOn(t, loaded, repl.Options{}), "tick; assert @door.health.hp == 14")
	}
}

func TestWatchesAreExportedOverAnEarlierExport(t *testing.T) {
	writeFiles(t, map[string]string{"mine.csv": "tick,score\n1,2\n"})
	_, conn := openExample(t, repl.Options{})
	shell := repl.Shell{Conn: conn}
	run := func(text string) error { return shell.Run(t.Context(), text, func(repl.Result) {}) }
	if err := run(`watch "=1"; tick; export watches to w.csv; tick; export watches to w.csv`); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile("w.csv")
	wantText(t, string(text), "tick,\"\"\"=1\"\"\"\n1,'=1\n2,'=1\n")
	wantFailure(t, run("export watches to mine.csv"), "which has other columns")
}

func TestIncomplete(t *testing.T) {
	for text, want := range map[string]bool{
		"print [1,": true, "print 1 +": true, "select a,": true, "system s {": true, "if a { print 1 } else {": true,
		"define a {\n x: int": true, "define a { x: int?": true, "spawn a{x:": true, "print `raw": true, "set a.b =": true, "let a =": true,
		"": false, "print": false, "print 1": false, "print (1]": false, `print "open`: false, "define a: int?": false, "if a { }": false,
	} {
		if repl.Incomplete(text) != want {
			t.Errorf("Incomplete(%q) is %v", text, !want)
		}
	}
}
