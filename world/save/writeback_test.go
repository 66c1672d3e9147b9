package save_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

// arkOne returns an Ark save of one entity, with the component g.B.
func arkOne(component string) string {
	return arkHead + `"Alive":[2]},"Components":[{"g.B":` + component + `}]}`
}

// TestEditsChangeOnlyWhatTheyName checks the file after an edit and a save, and the warning if there is one.
func TestEditsChangeOnlyWhatTheyName(t *testing.T) {
	const long = "123456789012345678901234567890"
	for _, test := range []struct{ text, edit, want, warning string }{
		// A store that is empty.
		{`{"stores":{"hp":{"1":3},"dead":[]}}`, "add dead to @1", `{"stores":{"hp":{"1":3},"dead":[1]}}`, ""},
		{`{"stores":{"hp":[[1,3]],"dead":[]}}`, "add dead to @1", `{"stores":{"hp":[[1,3]],"dead":[[1,true]]}}`, ""},
		{`{"stores":{"hp":[[1,3]],"boss":[1],"mp":[]}}`, "add mp(2) to @1", `{"stores":{"hp":[[1,3]],"boss":[1],"mp":[[1,2]]}}`, ""},
		{`{"stores":{"hp":[[1,3]],"boss":[1],"dead":[]}}`, "add dead to @1", `{"stores":{"hp":[[1,3]],"boss":[1],"dead":[1]}}`, "is now a list of ids"},
		{`{"stores":{"hp":[[1,3]],"dead":{"type":"Set","value":[]}}}`, "add dead to @1", `{"stores":{"hp":[[1,3]],"dead":{"type":"Set","value":[1]}}}`, ""},
		// Positions.
		{`{"entities":[null,{"hp":1},{"hp":2}]}`, "despawn @1", `{"entities":[null,null,{"hp":2}]}`, ""},
		{`{"entities":[5,7],"hp":[3,4]}`, "despawn @5", `{"entities":[7],"hp":[3,4]}`, `"entities" and "hp" were equally long`},
		{`{"pos":[{"x":1},{"x":2}],"vel":[{"x":3},{"x":4}]}`, "despawn @1", `{"pos":[{"x":2}],"vel":[{"x":3},{"x":4}]}`, "by position"},
		// Ids.
		{
			`{"player":{"id":3,"hp":1},"enemies":[{"id":1,"hp":2}]}`, "set hp = 9; spawn enemies hp(2); assert @3.player",
			`{"player":{"id":3,"hp":9},"enemies":[{"id":1,"hp":9},{"id":4,"hp":2}]}`, "",
		},
		{`{"hero":{"id":2,"hp":1},"entities":[{"id":1,"hp":2}]}`, "spawn hp(2)", `{"hero":{"id":2,"hp":1},"entities":[{"id":1,"hp":2},{"id":3,"hp":2}]}`, ""},
		{`{"boss":{"id":2},"entities":[{"id":1}]}`, "spawn", `{"boss":{"id":2},"entities":[{"id":1},{"id":3}]}`, ""},
		{`{"entities":[{"entity":5,"hp":1}]}`, "spawn like @5", `{"entities":[{"entity":5,"hp":1},{"entity":6,"hp":1}]}`, ""},
		{`{"orcs":[{"entityID":5,"hp":1}]}`, "spawn like @5", `{"orcs":[{"entityID":5,"hp":1},{"entityID":6,"hp":1}]}`, ""},
		{`[{"entity":5},{"entity":5}]`, "set @2.entity = 6", `[{"entity":5},{"entity":6}]`, ""},
		{`{"lastId":10,"entities":[{"id":1}],"freeIds":[2,11]}`, "spawn", `{"lastId":11,"entities":[{"id":1},{"id":11}],"freeIds":[2]}`, ""},
		{"{\"id\":1}\n{\"id\":2}\n", "despawn @2", "{\"id\":1}\n", "one line is left"},
		// Values that move.
		{`[{"a":[{"k":"x","n":1},{"k":"y"},{"n":null,"k":"z"}]}]`, "set a = a[1:]", `[{"a":[{"k":"y"},{"n":null,"k":"z"}]}]`, ""},
		{`[{"a":[{"n":1},{},{"n":null,"f":1.50}]}]`, "set a = concat([{n: 2}], a)", `[{"a":[{"n":2},{"n":1},{},{"n":null,"f":1.50}]}]`, ""},
		{`[{"a":[{"n":null},{"m":1}]}]`, "set a = concat(a, a)", `[{"a":[{"n":null},{"m":1},{"n":null},{"m":1}]}]`, ""},
		{`[{"t":{"heal":1}},{"t":{"x":1.0}},{"t":null,"b":1}]`, "rename t to u", `[{"u":{"heal":1}},{"u":{"x":1.0}},{"b":1}]`, ""},
		{`{"a":[{"t":{"x":1}},{"t":{"y":null}}],"b":[{"t":{"y":2}}]}`, "remove a from @1; add b to @1", `{"a":[{"t":{"y":null}}],"b":[{"t":{"y":2}},{"t":{"x":1}}]}`, ""},
		// Integers beyond 64 bits.
		{`[{"r":[5,` + long + `]}]`, `set r = r[1:]; assert @1.r[0] == "` + long + `"`, `[{"r":[` + long + `]}]`, ""},
		{`[{"r":-` + long + `}]`, "rename r to s; spawn like @1", `[{"s":-` + long + `},{"s":-` + long + `}]`, ""},
		{`[{"r":` + long + `,"s":"x"}]`, "set s = r", `[{"r":` + long + `,"s":"` + long + `"}]`, ""},
		{`[{"r":100000000000000000000},{"r":1.5}]`, "set @2.r = @1.r / 1e19", `[{"r":100000000000000000000},{"r":10}]`, ""},
		// Types that widen.
		{`[{"hp":1}]`, "set hp = 1.5", `[{"hp":1.5}]`, ""},
		{`[{"hp":1}]`, `set hp = "x"`, `[{"hp":"x"}]`, "widened hp from int to any"},
		// Ark.
		{arkOne(`{"N":1}`), "set b.n = -1", arkOne(`{"N":-1}`), "only if the Go field is signed"},
		{arkOne(`{"N":-2}`), "set b.n = -1", arkOne(`{"N":-1}`), ""},
	} {
		o := open(t, create(t, test.text))
		var warnings string
		err := o.Run(t.Context(), test.edit+"; save", func(r repl.Result) {
			if note, ok := r.(repl.Note); ok && note.Warning {
				warnings += note.Text
			}
		})
		if err != nil || o.file() != test.want || !strings.Contains(warnings, test.warning) || (test.warning == "" && warnings != "") {
			t.Errorf("%s on %s\ngave %s %q %v\nwant %s %q", test.edit, test.text, o.file(), warnings, err, test.want, test.warning)
		}
	}
}

func TestWhatTheGameCouldNotLoadIsRefused(t *testing.T) {
	const single = `{"player":{"id":3,"hp":1},"entities":[{"id":1,"hp":2}]}`
	for _, test := range []struct{ text, edit, want string }{
		{single, "despawn @3", `the key "player" must keep its entity`},
		{single, "add player to @1", `the key "player" holds one entity`},
		{arkOne(`{"Seed":18446744073709551615}`), "set b.seed = -1", "the game has uint64 there, and could not load -1"},
		{arkOne(`{"Seed":18446744073709551615}`), "set b.seed = 0.5", "could not load 0.5"},
	} {
		open(t, create(t, test.text)).wantRefusal(test.edit+"; save", test.want)
	}
}

func TestOneLineOfJSONLinesIsAnEntity(t *testing.T) {
	path := filepath.Join(t.TempDir(), "save.jsonl")
	must(t, os.WriteFile(path, []byte(`{"id":1,"hp":1,"items":[{"id":5}]}`+"\n"+`{"id":2,"items":[]}`+"\n"), 0o600))
	open(t, path).run("despawn @2; save")
	open(t, path).run("assert @1.hp == 1 && @1.items[0].id == 5")
}
