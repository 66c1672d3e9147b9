package save_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// A saveCase opens a file, runs commands on it, and writes it back.
type saveCase struct {
	name     string
	text     string
	options  gamesave.Options
	commands string
	// want is the file afterwards. If it is empty, the file must not change.
	want string
	// message is part of a notice or warning, and refusal is part of the error of the write.
	message, refusal string
}

func (c saveCase) check(t *testing.T) {
	t.Run(c.name, func(t *testing.T) {
		o := openWith(t, create(t, c.text), c.options)
		messages := o.notices
		err := o.Run(t.Context(), c.commands+"\nsave", func(r repl.Result) {
			if note, ok := r.(repl.Note); ok {
				messages += note.Text + "\n"
			}
		})
		if (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("got the error %v, want %q", err, c.refusal)
		}
		if !strings.Contains(messages, c.message) {
			t.Errorf("got the messages %q, want %q", messages, c.message)
		}
		if c.want == "" {
			c.want = c.text
		}
		if o.file() != c.want {
			t.Errorf("got  %s\nwant %s", o.file(), c.want)
		}
	})
}

func refs(paths ...string) gamesave.Options { return gamesave.Options{Refs: paths} }

func entitiesAt(pointers ...string) gamesave.Options { return gamesave.Options{Entities: pointers} }

const (
	scenes = `{"title":[{"id":0,"name":"camera"}],"cave":[{"id":0,"name":"camera"},{"id":1,"name":"knight","x":2}]}`
	level  = `{"defs":{"entities":[{"identifier":"Crab","uid":1}]},"levels":[{"identifier":"Beach","layers":[{"entityInstances":[]},` +
		`{"entityInstances":[{"iid":"c1","px":[16,0]},{"iid":"c2","px":[48,0]}]}]},{"identifier":"Cave","layers":[{"entityInstances":[{"iid":"k1","px":[1,2]}]}]}]}`
	levelEntities = "/levels/*/layers/*/entityInstances"
	tiledMap      = `{"layers":[{"id":1,"data":[0,0]},{"id":2,"objects":[{"id":4,"x":1}]}],"nextobjectid":9}`
)

func TestPlainLayouts(t *testing.T) {
	for _, c := range []saveCase{
		{
			name: "a guess is announced", text: `{"world":{"entities":[{"eid":1},{"eid":2}]}}`,
			message: `guessed 2 entities at /world/entities, with the id under "eid"`,
		},
		{
			name: "stores that are not read", text: `{"entities":[1,2],"components":{"Spot":{"x":{"1":4,"2":9}}}}`,
			message: `of the file was not read, and is kept as it is: "components"`,
		},
		{
			name: "another list", text: `{"entities":[{"id":1}],"stash":{"items":[{"id":7}]}}`,
			message: "another list could be the entities; to open it, give --entities /stash/items (1 entity)",
		},
		{name: "another id", text: `[{"uuid":"a"},{"uuid":"b"}]`, message: "give --id uuid"},
		{name: "an id that no entity has", text: `[{"id":1}]`, options: gamesave.Options{ID: "uid"}, message: "--id uid has no effect"},
		{
			name: "an id on some rows", text: `[{"entity_id":1,"kind":"camera"},{"kind":"hud"},{"entity_id":2,"kind":"knight"}]`,
			commands: `assert @2.kind == "knight"; despawn @2`, want: `[{"entity_id":1,"kind":"camera"},{"kind":"hud"}]`, message: "(1 without one)",
		},
		{
			name: "null as a tag", text: `{"4294967296":{"Hp":1},"4294967297":{"Hostile":null}}`,
			commands: "assert count(Hostile) == 1; add Hostile to @4294967296",
			want:     `{"4294967296":{"Hp":1,"Hostile":null},"4294967297":{"Hostile":null}}`,
		},
		{name: "null as a tag, with small ids", text: `[{"id":1},{"id":2,"Hostile":null}]`, commands: "assert @2.Hostile"},
		{name: "null as no value", text: `[{"id":1},{"id":2,"target":null}]`, commands: "assert !@2.target", message: `"target" is always null`},
		{
			name: "a generation above 32 bits", text: `{"4294967296":{"Hp":1},"8589934593":{"Hp":2},"4294967298":{"Hp":3}}`,
			commands: "spawn Hp(9)", want: `{"4294967296":{"Hp":1},"8589934593":{"Hp":2},"4294967298":{"Hp":3},"8589934595":{"Hp":9}}`,
		},
		{name: "a generation above 20 bits", text: `[{"id":1048577},{"id":2}]`, commands: "spawn", want: `[{"id":1048577},{"id":2},{"id":1048579}]`},
		{
			name: "a tag that widens", text: `[{"id":1,"enabled":true},{"id":2,"enabled":true}]`,
			commands: "set @1.enabled = false; spawn enabled", want: `[{"id":1,"enabled":false},{"id":2,"enabled":true},{"id":3,"enabled":true}]`,
		},
		{name: "a tag that widens as it is added", text: `[{"on":true}]`, commands: "spawn on(false)", want: `[{"on":true},{"on":false}]`},
		{name: "a tag that cannot widen", text: `[{"id":1,"solid":{}}]`, commands: "set @1.solid = false", refusal: "is a tag"},
		{
			name: "a typed list", text: `[{"id":1,"components":[{"type":"life","hp":9}]},{"id":2,"components":[{"x":4,"type":"spot"}]}]`,
			commands: "assert count(life) == 1 && @2.spot.x == 4; set spot.x = 5; add life{hp: 1} to @2; remove life from @1",
			want:     `[{"id":1,"components":[]},{"id":2,"components":[{"x":5,"type":"spot"},{"type":"life","hp":1}]}]`,
		},
		{name: "an item with no type", text: `[{"components":[{"type":"a"},{}]}]`, message: `has no "type"`},
		{name: "a type twice", text: `[{"components":[{"type":"a"},{"type":"a"}]}]`, commands: "assert len(@1.components) == 2", message: `a second "a"`},
		{name: "one entity", text: "{\n\"components\":[{\"type\":\"life\",\"hp\":9}]\n}", commands: "set life.hp = 1", want: "{\n\"components\":[{\"type\":\"life\",\"hp\":1}]\n}"},
		{name: "one entity stays one", text: `{"id":1,"hp":2}`, commands: "spawn like @1", refusal: "it is one entity"},
		{
			name: "a component named like a counter", text: "{\"eid\":7,\"idCounter\":7}\n",
			commands: "spawn like @7; despawn @7", want: "{\"eid\":8,\"idCounter\":7}\n",
		},
		{name: "entities by name", text: `{"hero":{"hp":1,"pos":{"x":1}},"orc":{"id":5,"hp":2}}`, commands: "assert @orc.hp == 2 && @orc.id == 5"},
		{
			name: "the order of keys", text: `[{"name":"a","id":1.0,"hp":1,"z":1},{"name":"b","id":2.0,"z":2}]`,
			commands: "add hp(5) to @b; spawn @c z(3) hp(4)",
			want:     `[{"name":"a","id":1.0,"hp":1,"z":1},{"name":"b","id":2.0,"hp":5,"z":2},{"name":"c","id":3.0,"hp":4,"z":3}]`,
		},
		{name: "a field that all others have", text: `[{"w":1},{"w":1},{"w":1}]`, commands: "spawn", want: `[{"w":1},{"w":1},{"w":1},{}]`, message: `lacks "w"`},
		{name: "no group, beside a player", text: `{"player":{"id":1,"hp":1},"enemies":[{"id":2,"hp":2}]}`, commands: "spawn hp(1)", refusal: "is in no group"},
		{name: "no group, beside an object", text: `{"player":{"hp":1},"enemies":[{"hp":2}]}`, commands: "spawn hp(1)", refusal: "add a tag such as enemies"},
		{name: "the only group", text: `{"orcs":[{"hp":2}]}`, commands: "spawn hp(1)", want: `{"orcs":[{"hp":2},{"hp":1}]}`},
		{name: "a layout that is lost", text: `{"orcs":[{"id":1}]}`, commands: "despawn @1", want: `{"orcs":[]}`, message: "open it with --entities /orcs"},
		{
			name: "an edit that would be misread", text: `[{"id":1,"Hp":null},{"id":2,"Hp":3},{"id":3}]`,
			commands: "remove Hp from @2", refusal: "@1 Hp is absent, but would be read back as true",
		},

		{name: "one scene of two", text: scenes, options: entitiesAt("/cave"), commands: "assert count(true) == 2 && @knight.x == 2"},
		{
			name: "a level's entities", text: level, options: gamesave.Options{Entities: []string{levelEntities}, ID: "iid"},
			commands: "assert count(true) == 3 && @k1.Cave_layers0; spawn @k2 like @k1",
			want:     strings.Replace(level, `[1,2]}`, `[1,2]},{"iid":"k2","px":[1,2]}`, 1),
		},
		{
			name: "a map's objects", text: tiledMap, options: entitiesAt("/layers/*/objects"), commands: "spawn x(2)",
			want: `{"layers":[{"id":1,"data":[0,0]},{"id":2,"objects":[{"id":4,"x":1},{"id":9,"x":2}]}],"nextobjectid":10}`,
		},
		{name: "an escaped pointer", text: `{"a/b":{"v":1,"orc":{"hp":1}}}`, options: entitiesAt("/a~1b"), commands: "assert @orc.hp == 1"},

		{name: "a reference with no flag", text: `[{"id":1,"hp":9},{"id":2,"parent":1}]`, commands: "print @2.parent.hp", refusal: "--ref parent"},
		{
			name: "references", text: `[{"id":1,"children":[2],"parent":-1,"hp":9},{"id":2,"parent":1}]`, options: refs("parent", "children"),
			commands: "assert @2.parent.hp == 9 && @1.parent == nil && @1.children[0] == @2; spawn parent(@2); set @2.parent = nil",
			want:     `[{"id":1,"children":[2],"parent":-1,"hp":9},{"id":2,"parent":-1},{"id":3,"parent":2}]`,
		},
		{
			name: "references to text ids", text: `[{"id":"a","slot":{"owner":"gone"}},{"id":"b","slot":{"owner":"a"}}]`, options: refs("slot.owner"),
			commands: "assert @b.slot.owner == @a; spawn @c; set @b.slot.owner = @c",
			want:     `[{"id":"a","slot":{"owner":"gone"}},{"id":"b","slot":{"owner":"c"}},{"id":"c"}]`,
		},
		{name: "a dead id is not reused", text: `[{"id":1,"to":2}]`, options: refs("to"), commands: "spawn", want: `[{"id":1,"to":2},{"id":3}]`},
		{
			name: "a reference left dangling", text: `[{"id":1},{"id":2,"to":1}]`, options: refs("to"),
			commands: "despawn @1", want: `[{"id":2,"to":1}]`, message: "@2 to still refers to @1",
		},
		{name: "a path that is no reference", text: `[{"id":1,"to":0.5}]`, options: refs("to"), message: "--ref to has no effect"},
		{name: "names in another normal form", text: "[{\"name\":\"e\u0301\",\"e\u0301\":{\"a\u0300\":2}}]", commands: "assert @\u00e9.\u00e9.\u00e0 == 2"},
	} {
		c.check(t)
	}
}

func TestArkArcheAndSpecs(t *testing.T) {
	const (
		arche = `{"World":{"Entities":[[0,4294967295],[1,0],[2,0]],"Alive":[1,2],"Next":0,"Available":0},"Types":["g.ChildOf","g.Unused"],` +
			`"Components":[{"g.Born":{"At":"2020-01-02T03:04:05Z"}},{"arche.relation.Target":[1,0],"g.ChildOf":{}}]}`
		specs = `[{"marker":[0],"components":[{"x":1}]},{"marker":[1],"components":[{"x":6}]}][{"marker":[0],"components":[{"hp":9}]},{"marker":[1],"components":[null]}]`
	)
	for _, c := range []saveCase{
		{name: "Arche", text: arche, commands: "assert count(true) == 2 && @2.childOf.target == @1"},
		{name: "a relation is removed", text: arche, commands: "remove childOf from @2", want: strings.Replace(arche, `"arche.relation.Target":[1,0],"g.ChildOf":{}`, "", 1)},
		{name: "a type that no entity has", text: arche, commands: "add unused to @1", refusal: "its Go type is unknown"},
		{name: "an invented time", text: arche, commands: "add born to @2", refusal: "the save has only times there"},
		{name: "a flag with no meaning", text: arche, options: refs("a"), message: "--ref a has no effect on an Ark save"},
		{
			name: "specs", text: specs, commands: "assert @1.c1.x == 6 && !@1.c2; despawn @0; add c2{hp: 1} to @1; spawn c1{x: 3}",
			want: `[{"marker":[1],"components":[{"x":6}]},{"marker":[2],"components":[{"x":3}]}][{"marker":[1],"components":[{"hp":1}]},{"marker":[2],"components":[null]}]`,
		},
	} {
		c.check(t)
	}
}

func TestAnEmptyFileOfJSONLinesIsAnEmptyWorld(t *testing.T) {
	path := filepath.Join(t.TempDir(), "save.jsonl")
	must(t, os.WriteFile(path, []byte("{\"id\":1}\n{\"id\":2}\n"), 0o600))
	open(t, path).run("despawn where true; save")
	o := open(t, path)
	o.run("assert count(true) == 0; spawn 2; save")
	if want := "{\"id\":1}\n{\"id\":2}\n"; o.file() != want {
		t.Errorf("got %q, want %q", o.file(), want)
	}
}

// TestRefusalsSayTheWayOn checks each message, and that the first flags which it offers open the file.
func TestRefusalsSayTheWayOn(t *testing.T) {
	offer := regexp.MustCompile(`(?:--entities '?([^' ]*)'?(?: --id (\w+))?|--id (\w+))`)
	for _, test := range []struct{ text, want, count string }{
		{scenes, "--entities /title (1 entity) or --entities /cave (2 entities)", "1"},
		{level, "--entities '" + levelEntities + "' --id iid (3 entities)", "3"},
		{tiledMap, "--entities '/layers/*/objects' (1 entity)", "1"},
		{`{"components":{"Spot":{"x":[null,4,9]},"Life":{"hp":[null,7,3]}}}`, "a component by position", "1"},
		{`{"v":"1","mob":{"about":{"a":{"b":1}},"components":{"health":{"value":4}}}}`, `"mob" could be one entity`, "1"},
		{`{"hero":{"pos":{"x":1}},"orc":{"pos":{"x":2}}}`, "--entities '' (2 entities)", "2"},
		{`[{"id":"orc"},{"id":"orc"}]`, "give --id none", "2"},
		{`{"value0":2,"value1":0,"value2":{"value0":1.0}}`, "this is a cereal archive", "1"},
		{`{"results":[{"ids":[["Position"]],"entities":["e1"],"values":[[{"x":1}]]}]}`, "Flecs 3", "1"},
		{"# a scene\nentities:\n  - id: 1\n", "this is YAML", ""},
		{"id,glyph\ntoad,t\n", "this is CSV", ""},
		{"<?xml version=\"1.0\"?>\n<map/>", "this is XML", ""},
		{"version https://git-lfs.github.com/spec/v1\nsize 12\n", "git lfs pull", ""},
	} {
		path := create(t, test.text)
		_, err := savefile.LoadFile((*core.World)(world.New()), path, gamesave.Options{})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s gave %v, want %s", test.text, err, test.want)
			continue
		}
		if test.count == "" {
			continue
		}
		flags := offer.FindStringSubmatch(err.Error())
		options := gamesave.Options{ID: flags[2] + flags[3]}
		if flags[3] == "" {
			options.Entities = flags[1:2]
		}
		openWith(t, path, options).run("assert count(true) == " + test.count)
	}
}

func TestBadPointersAreRefused(t *testing.T) {
	for want, options := range map[string]gamesave.Options{
		"a JSON Pointer starts with /, as in /cave":            entitiesAt("cave"),
		"no array or object there; say where the entities are": entitiesAt("/caves"),
		"overlaps": entitiesAt("/cave", "/cave/0"),
	} {
		_, err := savefile.LoadFile((*core.World)(world.New()), create(t, scenes), options)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", options.Flags(), err, want)
		}
	}
}

// A large file gives up its index during each write, and builds it again for the next.
func TestALargeFileIsWrittenTwice(t *testing.T) {
	text := `{"notes":"` + strings.Repeat("x", 5<<20) + `","entities":[{"id":5,"to":5,"any":[1,"a"]}]}`
	o := openWith(t, create(t, text), refs("to"))
	o.run("spawn to(@5); save; set @5.to = @6; set @5.any = [@2]; spawn to(@6); save")
	if want := `[{"id":5,"to":6,"any":[2]},{"id":6,"to":5},{"id":7,"to":6}]}`; !strings.HasSuffix(o.file(), want) {
		t.Errorf("the file ends in %s, want %s", o.file()[5<<20:], want)
	}
}
