package codegen_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// exported builds testdata/every.ecs, and runs commands on it in a new folder, which it returns.
func exported(t *testing.T, commands string) (dir string) {
	t.Helper()
	script, err := filepath.Abs("testdata/every.ecs")
	must(t, err)
	conn := transcript.Open(t, world.New(), repl.Options{})
	defer conn.Close()
	shell := &repl.Shell{Conn: conn}
	must(t, shell.RunFile(t.Context(), script, func(repl.Result) {}))
	dir = t.TempDir()
	must(t, shell.Run(t.Context(), strings.ReplaceAll(commands, "DIR", filepath.ToSlash(dir)), func(result repl.Result) {
		if note, _ := result.(repl.Note); note.Warning {
			t.Errorf("warning: %s", note.Text)
		}
	}))
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

func command(t *testing.T, dir, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

const goMain = `package main

import (
	"os"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func main() {
	w := world.New()
	Register(w)
	if err := save.WriteFile("registered.json", w); err != nil {
		panic(err)
	}
	if err := save.LoadFile(w, "world.json"); err != nil {
		panic(err)
	}
	save.Write(os.Stdout, w)
}
`

// Register alone gives the schema, and the Go types then take the file's data over.
func TestGoRegistersTheSameSchema(t *testing.T) {
	dir := exported(t, `export go to "DIR/components.go"; save "DIR/world.json"`)
	code := read(t, dir, "components.go")
	transcript.Golden(t, "testdata/every.go.txt", code)
	write(t, dir, "components.go", strings.Replace(code, "package components", "package main", 1))
	write(t, dir, "main.go", goMain)
	root, err := filepath.Abs("../../..")
	must(t, err)
	var out string
	for _, args := range [][]string{{"mod", "init", "example.com/game"}, {"work", "init", ".", root}, {"run", "."}} {
		if out, err = command(t, dir, "go", args...); err != nil {
			t.Fatalf("go %s: %v\n%s", args, err, out)
		}
	}
	if want := read(t, dir, "world.json"); out != want {
		t.Errorf("got\n%s\nwant\n%s", out, want)
	}
	var registered, saved struct {
		Components []any
		Resources  []struct{ Name, Type, Default any }
	}
	must(t, json.Unmarshal([]byte(read(t, dir, "registered.json")), &registered))
	must(t, json.Unmarshal([]byte(out), &saved))
	if len(saved.Components) == 0 || !reflect.DeepEqual(registered, saved) {
		t.Errorf("Register gives\n%v\nwant\n%v", registered, saved)
	}
}

func TestTypeScriptFitsTheSavedValues(t *testing.T) {
	dir := exported(t, `despawn @extreme; export ts to "DIR/components.ts"; save "DIR/world.json"`)
	transcript.Golden(t, "testdata/every.ts.txt", read(t, dir, "components.ts"))
	if _, err := exec.LookPath("tsc"); err != nil {
		t.Skip("there is no tsc to check the code with")
	}
	saved := read(t, dir, "world.json")
	entities := strings.TrimSuffix(saved[strings.Index(saved, `"entities":`)+len(`"entities":`):], "}\n")
	check := func(entities string) (string, error) {
		write(t, dir, "use.ts", `import type { Components } from "./components";
export const all: { id: string; name?: string; dead?: boolean; components?: Components }[] = `+entities)
		return command(t, dir, "tsc", "--strict", "--noEmit", "use.ts")
	}
	if out, err := check(entities); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	if out, _ := check(strings.Replace(entities, `"chase"`, `"flee"`, 1)); !strings.Contains(out, "flee") {
		t.Errorf("tsc took a wrong enum value: %s", out)
	}
}

func TestJSONSchemaValidatesTheSavedValues(t *testing.T) {
	dir := exported(t, `export jsonschema to "DIR/schema.json"; save "DIR/world.json"`)
	compiled, err := jsonschema.NewCompiler().Compile(filepath.Join(dir, "schema.json"))
	must(t, err)
	validate := func(text string) error {
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader([]byte(text)))
		must(t, err)
		return compiled.Validate(doc)
	}
	saved := read(t, dir, "world.json")
	must(t, validate(saved))
	for good, bad := range map[string]string{
		`"hp":3,`: `"hp":3.5,`, `"max":8}`: `"max":1000}`, `"kind":"chase"`: `"kind":"flee"`, `"target":"@1"`: `"target":1`,
		`"blocks":{}`: `"blocks":{"a":1}`, `"tiny":127`: `"tiny":128`, `"value":{"wind":0.5}`: `"value":{}`, `"a/b c":7`: `"a/b c":"7"`,
	} {
		if !strings.Contains(saved, good) || validate(strings.Replace(saved, good, bad, 1)) == nil {
			t.Errorf("%s in place of %s was not refused", bad, good)
		}
	}
}
