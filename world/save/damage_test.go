package save_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/fuzztest"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

const smallFile = `{
"format":"ecsctl-world",
"version":1,
"clock":{"tick":1},
"components":[
{"name":"health","type":{"kind":"struct","fields":[{"name":"hp","type":"int8"}]}}
],
"resources":[
{"name":"score","type":"int","value":1}
],
"systems":[
{"name":"heal"}
],
"entities":[
{"id":"@1","name":"é","components":{"health":{"hp":1}}},
{"id":"@2"}
]
}`

// damage lists edits to the small file, and the errors that they cause.
var damage = []struct{ old, new, want string }{
	{smallFile, "", "1:1: the file is empty"},
	{smallFile, "\x89PNG\r\n", "1:1: this is not a world"},
	{smallFile, `{"name":"package"}`, "1:1: this is not a world"},
	{`"version":1,`, `"version":9,"galaxy":[],`, "3:11: the file has format version 9, and this ecsctl reads up to 2"},
	{"\"@2\"}\n]\n}", `"@2`, "16:10: the file is cut short"},
	{"]\n}", "]\n}\n{}", "19:1: there is text after the end"},
	{`"version":1,`, ``, `1:1: "version" is missing`},
	{`"clock"`, `"cloak"`, "4:1: unknown section cloak"},
	{`"tick":1`, `"tick":"1"`, `4:17: "tick" has the wrong kind of value`},
	{`"tick":1`, `"tick":-1`, "4:9: tick, time and dt cannot be negative"},
	{`"tick":1`, `"after":"x"`, "4:9: after: there is no system x"},
	{`"tick":1`, `"rate":-1`, "4:9: the rate must be"},
	{`"int8"`, `"int7"`, `6:72: unknown type "int7"; did you mean "int"?`},
	{`"int8"`, `8`, `6:72: a type is a name such as "int"`},
	{`"kind":"struct",`, ``, `6:25: this type has no "kind"`},
	{smallFile, "/* my save\n" + smallFile, "1:1: this comment has no end"},
	{`"struct"`, `"any"`, `6:25: the type any has no "fields"`},
	{`"fields"`, `"feilds"`, `6:42: unknown key "feilds"`},
	{`"score"`, `"health"`, "9:1: health is defined twice"},
	{`"value":1`, `"value":true`, "9:38: score: want int, got true"},
	{`{"name":"heal"}`, "{\"name\":\"heal\"},\n{\"name\":\"heal\"}", "13:1: system heal is listed twice"},
	{`{"name":"heal"}`, `{"name":"heal","every":"soon"}`, "12:1: system heal has a bad interval"},
	{`{"name":"heal"}`, `{"name":"move","source":"system move {}"}`, "12:1: the script system move has the name of one of the game's"},
	{`"hp":1`, `"hp":300`, "15:52: health.hp: 300 overflows int8"},
	{`"hp":1`, `"hp":"one"`, `15:52: health.hp: want int8, got "one"`},
	{`"hp":1`, `"hp":1,"hp":2`, `15:54: the key "hp" is given twice`},
	{`"hp":1`, `"hpp":1`, "15:47: health: unknown field hpp"},
	{`"hp":1`, `"hp":1 2`, "15:54: bad JSON"},
	{`{"health":`, `{"helth":`, "15:37: unknown component helth"},
	{`"@2"`, `"@1"`, "16:1: the id @1 is used twice"},
	{`"@2"`, `"2"`, "16:1: an entity needs an id"},
	{`"@2"`, `"@9223372036854775807"`, "16:1: an entity needs an id"},
	{`"@2"`, `"@2","name":"é"`, "16:1: the name é is used twice"},
}

func TestDamagedFilesAreRefusedWithTheirPlace(t *testing.T) {
	w := world.New()
	w.AddSystem(world.System{Name: "move", Run: func(*world.Tx) error { return nil }})
	before, path := saved(t, w), filepath.Join(t.TempDir(), "world.json")
	for _, test := range damage {
		must(t, os.WriteFile(path, []byte(strings.Replace(smallFile, test.old, test.new, 1)), 0o600))
		if err := save.LoadFile(w, path); err == nil || !strings.HasPrefix(err.Error(), path+":"+test.want) {
			t.Errorf("got error %v, want %s", err, test.want)
		}
		if saved(t, w) != before {
			t.Fatalf("%s: the world changed", test.want)
		}
	}
	loaded(t, w, smallFile)
	if err := save.Load(w, strings.NewReader(smallFile)); err == nil || !strings.Contains(err.Error(), "has had no entities") {
		t.Errorf("loading twice gave %v", err)
	}
}

func TestEveryTruncationIsCutShort(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.json.gz")
	must(t, save.WriteFile(path, loaded(t, world.New(), smallFile)))
	zipped, err := os.ReadFile(path)
	must(t, err)
	for _, file := range []string{strings.TrimSpace(version1), string(zipped)} {
		for n := 2; n < len(file); n++ {
			if err := save.Load(world.New(), strings.NewReader(file[:n])); err == nil || !strings.HasSuffix(err.Error(), "the file is cut short") {
				t.Fatalf("%d of %d bytes gave %v", n, len(file), err)
			}
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	deep := strings.Replace(smallFile, `"type":"int","value":1`, `"type":"any","value":`+strings.Repeat("[", 500)+strings.Repeat("]", 500), 1)
	if err := save.Load(world.New(), strings.NewReader(deep)); err == nil || !strings.Contains(err.Error(), "too large") || len(err.Error()) > 300 {
		t.Errorf("got error %v", err)
	}
}

// FuzzLoad checks that a file is either refused with a place, changing nothing,
// or gives a world that saves and loads to the same bytes.
func FuzzLoad(f *testing.F) {
	fuzztest.LimitMinimization(f)
	f.Add(version1)
	f.Add(smallFile)
	for _, test := range damage {
		f.Add(strings.Replace(smallFile, test.old, test.new, 1))
	}
	empty, placed := saved(f, world.New()), regexp.MustCompile(`^\d+:\d+: |gzip|UTF-16|cut short`)
	f.Fuzz(func(t *testing.T, file string) {
		w := world.New()
		if err := save.Load(w, strings.NewReader(file)); err != nil {
			if !placed.MatchString(err.Error()) || saved(t, w) != empty {
				t.Fatalf("the error has no place, or the world changed: %v", err)
			}
			return
		}
		if first := saved(t, w); saved(t, loaded(t, world.New(), first)) != first {
			t.Fatalf("this does not load to the same bytes:\n%s", first)
		}
	})
}
