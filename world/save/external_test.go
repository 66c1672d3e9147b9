package save_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/internal/testutil/fuzztest"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// openedFile is a shell on the world that was loaded from a file.
type openedFile struct {
	*repl.Shell
	world *world.World
	t     *testing.T
	// notices has a line for each notice that opening the file gave.
	notices string
}

func create(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "save.json")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func open(t *testing.T, path string) openedFile {
	t.Helper()
	return openWith(t, path, gamesave.Options{})
}

func openWith(t *testing.T, path string, options gamesave.Options) openedFile {
	t.Helper()
	w := world.New(world.KeepHistory())
	w.Pause()
	notices, err := savefile.LoadFile((*core.World)(w), path, options)
	must(t, err)
	conn := transcript.Open(t, w, repl.Options{})
	t.Cleanup(func() { _ = conn.Close() })
	o := openedFile{Shell: &repl.Shell{Conn: conn, SavePath: path}, world: w, t: t}
	for _, notice := range notices {
		o.notices += notice.Text + "\n"
	}
	return o
}

// render returns the text that a save would write, without the cost of syncing it to the disk.
func (o openedFile) render() string {
	o.t.Helper()
	content, _, err := (*core.World)(o.world).Origin().Render(o.t.Context(), nil)
	must(o.t, err)
	var text strings.Builder
	must(o.t, content(&text))
	return text.String()
}

// try returns the results of commands as JSON, without the notes.
func (o openedFile) try(commands string) (string, error) {
	var out, notes strings.Builder
	err := o.Run(o.t.Context(), commands, (&render.Printer{Out: &out, Err: &notes, Format: render.JSON}).Print)
	return out.String(), err
}

func (o openedFile) run(commands string) string {
	o.t.Helper()
	out, err := o.try(commands)
	must(o.t, err)
	return out
}

func (o openedFile) wantRefusal(commands, want string) {
	o.t.Helper()
	before := o.file()
	if _, err := o.try(commands); err == nil || !strings.Contains(err.Error(), want) || o.file() != before {
		o.t.Errorf("%s gave %v, want %s and the file as it was", commands, err, want)
	}
}

func (o openedFile) file() string {
	o.t.Helper()
	data, err := os.ReadFile(o.SavePath)
	must(o.t, err)
	return string(data)
}

func archives(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	paths, err := filepath.Glob("testdata/external/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no archives: ", err)
	}
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		path, err = filepath.Abs(path)
		must(t, err)
		all[path], err = txtar.ParseFile(path)
		must(t, err)
	}
	return all
}

// TestWriteBack replays each archive. An archive holds a save, a transcript of commands to run on it,
// and the file that those commands must leave.
func TestWriteBack(t *testing.T) {
	ownFacts := regexp.MustCompile(`(?m)^(backend|file|read-only|systems|tick|next system|paused|rate|seed|history)(  .*)?\n`)
	for path, a := range archives(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			original := string(a.Files[0].Data)
			t.Chdir(filepath.Dir(create(t, original)))
			o := open(t, "save.json")
			o.run("save")
			if o.file() != original {
				t.Errorf("with no edits, it became\n%s", o.file())
			}
			session := ownFacts.ReplaceAllString(transcript.Replay(t, o.Shell, string(a.Files[1].Data)), "")
			a.Files = append(a.Files[:1], txtar.File{Name: "session", Data: []byte(session)}, txtar.File{Name: "saved", Data: []byte(o.file())})
			transcript.Golden(t, path, string(txtar.Format(a)))
			if got, want := open(t, "save.json").run("count"), o.run("count"); got != want {
				t.Errorf("it opens again with %s entities, want %s", got, want)
			}
		})
	}
}

// shapes holds the same world in every layout of plain JSON.
var shapes = func() (all []string) {
	const a, b = `"name":"hero","pos":{"x":1.5},"hp":3`, `"pos":{"x":2},"foe":true`
	stores := `{"name":{"0":"hero"},"pos":{"0":{"x":1.5},"4":{"x":2}},"hp":{"0":3},"foe":{"4":{}}}`
	paired := `{"name":[[0,"hero"]],"pos":[[0,{"x":1.5}],[4,{"x":2}]],"hp":[[0,3]],"foe":[[4,true]]}`
	for _, body := range []string{
		`[{"id":0,` + a + `},{` + b + `,"id":4}]`,
		`[{"id":0,"components":{` + a + `}},{"id":4,"foe":{},"components":{"pos":{"x":2}}}]`,
		`[{"ID":"0","Components":{` + a + `}},null,{"ID":"4","Components":{` + b + `}}]`,
		`{"0":{` + a + `},"4":{` + b + `}}`,
		`[[0,{` + a + `}],[4,{` + b + `}]]`,
		`[[0.0,{` + a + `}],[4.0,{"id":4.00,` + b + `}]]`,
		`[{"id":0.0,` + a + `},{"id":4.0,` + b + `}]`,
		`{"all":[{"id":0,` + a + `}],"foe":[{"id":4,"pos":{"x":2}}]}`,
		stores, paired,
		`[["name",[[0,"hero"]]],["pos",[[0,{"x":1.5}],[4,{"x":2}]]],["hp",[[0,3]]],["foe",[[4,true]]]]`,
	} {
		all = append(all, body, `{"entities":`+body+`}`, `{"nextId":5,"world":`+body+`}`, `{"v":1,"save":{"Entities":`+body+`,"ui":{}}}`)
	}
	for _, body := range []string{stores, paired} {
		all = append(all, `{"nextId":5,"stores":`+body+`}`, `{"components":`+body+`}`, `{"entities":[0,4],"components":`+body+`}`,
			`{"entities":[{"id":0},{"id":4}],"components":`+body+`}`, `{"entities":[0,4],`+body[1:])
	}
	return append(all, `{"id":0,`+a+"}\n\n"+`{"id":4,`+b+"}")
}()

func TestEveryShapeGivesTheSameWorld(t *testing.T) {
	const look = "select id(self) as id, name(self) as name, pos.x as x, hp, foe where true"
	row := func(id int, name, x, hp any, foe bool) string {
		return fmt.Sprintf(`{"id":%d,"name":%v,"x":%v,"hp":%v,"foe":%v}`+"\n", id, name, x, hp, foe)
	}
	for _, text := range shapes {
		path := create(t, text)
		if err := save.LoadFile(world.New(), path); err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		o := open(t, path)
		if got := o.run(look); got != row(0, `"hero"`, 1.5, 3, false)+row(4, "null", 2, "null", true) {
			t.Errorf("%s gave\n%s", text, got)
		}
		o.run("set @0.hp = 0.5; despawn @4; spawn @imp pos{x: 7} hp(1) foe; save")
		if got := open(t, path).run(look); got != row(0, `"hero"`, 1.5, 0.5, false)+row(5, `"imp"`, 7, 1, true) {
			t.Errorf("%s became\n%s\nwhich gave\n%s", text, o.file(), got)
		}
		if strings.Contains(text, "nextId") && !strings.Contains(o.file(), `"nextId":6`) {
			t.Errorf("the counter stayed: %s", o.file())
		}
	}
}

const arkHead = `{"World":{"Entities":[[0,4294967295],[1,4294967295],[2,0]],"Next":0,"Available":0,`

var refusals = []struct{ text, want string }{
	{`[{"id":1},` + "\n" + `{"id":1}]`, "2:2: the id 1 is used twice; the first is at 1:2"},
	{`[{"id":1},{"id":1.0}]`, "1:12: the id 1 is used twice"},
	{`[{"id":1},{"id":"1"}]`, "1:12: the id 1 is used twice"},
	{`{"a":[{"id":1}],"b":[{"id":1}]}`, "1:23: the id 1 is used twice"},
	{`{"stores":{"p":[[1,{}],[1,{}]]}}`, "1:24: the id 1 is used twice"},
	{`{"entities":[1,1]}`, "1:16: the id 1 is used twice"},
	{`{"entities":{"1":{},"1":{}}}`, `1:21: the key "1" is given twice`},
	{`[{"id":1,"p":{"x":1,"x":2}}]`, `1:21: the key "x" is given twice`},
	{`[{"hp":1,"components":{"hp":2}}]`, `1:24: the component "hp" is given twice`},
	{`{"entities":{"1":{"id":2}}}`, "1:19: this entity has two ids, 1 and 2"},
	{`[{"id":1},5]`, "1:11: an entity must be an object"},
	{`[{"self":1}]`, `1:3: "self" cannot be the name of a component`},
	{`{"hero":{"pos":{"x":1}},"orc":{"pos":{"x":2}}}`, `1:1: this is ambiguous, and could be read two ways: "hero" could be an entity`},
	{`{"1":{"1":{"x":1}},"2":{"1":{"y":1}}}`, "1:1: this is ambiguous"},
	{`{"actors":{"1":{"pos":{"x":1}}}}`, `1:2: this is ambiguous, and could be read two ways: "actors" could hold entities`},
	{`{"pos":[{"x":1},{"x":2}],"health":[{"hp":1},null]}`, "1:1: this is ambiguous"},
	{`{"stores":{"pos":[{"x":1},{"x":2}],"vel":[{"x":3},{"x":4}]}}`, `1:12: this is ambiguous, and could be read two ways: "pos" could be a list of entities, or a component by position`},
	{`{"stores":{"pos":[null,{"x":1},{"x":2}],"hp":[null,3,1]}}`, "1:12: this is ambiguous"},
	{`{"stores":{"x":[1,2,3],"hp":[10,3,1]}}`, `1:12: this is ambiguous, and could be read two ways: "x" could be a list of ids`},
	{`{"stores":{"p":{"0":1},"hp":[0.5]}}`, "1:24: this is ambiguous"},
	{`{"stores":{"p":{"0":1},"kind":["orc"]}}`, "1:24: this is ambiguous"},
	{`{"entities":[0,1],"components":{"hp":[1,7]}}`, "1:33: this is ambiguous"},
	{`{"entities":[0,1],"components":{"pos":[{"x":1},{"x":2}]}}`, "1:33: this is ambiguous"},
	{`{"pos":[null,{"x":1},{"x":2}],"hp":[null,3,1]}`, "1:2: this is ambiguous"},
	{`{"pos":[{"eid":1,"x":1}],"vel":[{"eid":1,"x":2}]}`, "1:34: the id 1 is used twice"},
	{`{"id":1,"hp":1,"items":[{"id":5,"n":1}]}`, "1:1: this is ambiguous, and could be read two ways: the line could be one entity"},
	{`{"units":[{"id":1}],"pos":{"1":{"x":1}}}`, "1:1: this is ambiguous"},
	{`{"a":{"entities":[]},"b":{"entities":[]}}`, `1:22: this is ambiguous, and could be read two ways: the world could be under "a" or under "b"`},
	{`{"name":"app","scripts":{"a":"b"},"authors":[{"name":"me"}]}`, "1:1: this is not a world"},
	{`[1,2,3]`, "1:1: this is not a world"},
	{`{}`, "1:1: this is not a world"},
	{"```json\n[]\n```", "1:1: this is not a world: it starts with '`'"},
	{"// nothing", "1:1: the file is empty"},
	{"{\"id\":1}\n{\"id\":", "2:7: the file is cut short"},
	{"{\"entities\":[]}\n{\"entities\":[]}", "2:1: there is more than one value"},
	{`[{"id":1}]]`, "1:11: bad JSON"},
	{`[{"id":1},,]`, "1:11: bad JSON"},
	{`[{"p":` + strings.Repeat("[", 1<<20), "1:105: values nest at most 100 deep"},
	{arkHead + `"Alive":[2,2]},"Components":[{},{}]}`, "1:94: the id 2 is used twice"},
	{arkHead + `"Alive":[3]},"Components":[{}]}`, `1:92: 3 is not the id of a slot`},
	{arkHead + `"Alive":[2]},"Components":[]}`, `1:83: "Components" must be an array with a row for each`},
	{arkHead + `"Alive":[2]},"Components":[{"a.B.ark.relation.Target":[9,0],"a.B":{}}]}`, "1:111: the target of a relation must be"},
}

func TestNothingIsMisread(t *testing.T) {
	empty := saved(t, world.New())
	for _, test := range refusals {
		w := world.New()
		if err := save.Load(w, strings.NewReader(test.text)); err == nil || !strings.HasPrefix(err.Error(), test.want) || saved(t, w) != empty {
			t.Errorf("%.80s gave %v, want %s", test.text, err, test.want)
		}
	}
}

func TestEveryTruncatedSaveIsCutShort(t *testing.T) {
	for path, a := range archives(t) {
		text := strings.TrimSpace(string(a.Files[0].Data))
		for n := strings.IndexAny(text, "{[") + 1; n < len(text) && !strings.HasSuffix(path, "lines.txtar"); n++ {
			if err := save.Load(world.New(), strings.NewReader(text[:n])); err == nil || !strings.HasSuffix(err.Error(), "the file is cut short") {
				t.Fatalf("%s gave %v", text[:n], err)
			}
		}
	}
}

func TestEncodingsAreReadAndKept(t *testing.T) {
	wide := func(order binary.AppendByteOrder, mark string) func(string) string {
		return func(text string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune(mark + text)) {
				data = order.AppendUint16(data, unit)
			}
			return string(data)
		}
	}
	encodings := map[string]func(string) string{
		"mark":     func(text string) string { return "\ufeff" + text },
		"CRLF":     strings.NewReplacer("\n", "\r\n").Replace,
		"UTF-16LE": wide(binary.LittleEndian, "\ufeff"),
		"UTF-16BE": wide(binary.BigEndian, ""),
		"gzip": func(text string) string {
			var data bytes.Buffer
			z := gzip.NewWriter(&data)
			_, _ = z.Write([]byte(text))
			must(t, z.Close())
			return data.String()
		},
	}
	const edit = `spawn @"é😀" health{hp: 2}; save`
	for _, text := range []string{smallFile, "[\n  {\n    \"id\": 1,\n    \"health\": {\"hp\": 1}\n  }\n]", "{\"id\":1,\"health\":{\"hp\":1}}\n"} {
		clean := open(t, create(t, text))
		clean.run(edit)
		for name, encode := range encodings {
			o := open(t, create(t, encode(text)))
			o.run(edit)
			if o.file() != encode(clean.file()) {
				t.Errorf("%s gave %q", name, o.file())
			}
		}
	}
}

func TestOurFormatWithComments(t *testing.T) {
	commas := strings.Replace(smallFile, `{"id":"@2"}`, `{"id":"@2",},`, 1)
	commented := "// a bug\n" + strings.Replace(commas, `"version":1,`, `"version":1, /* "x" */`, 1) + " # the end"
	if got, want := saved(t, loaded(t, world.New(), commented)), saved(t, loaded(t, world.New(), smallFile)); got != want {
		t.Errorf("got\n%s", got)
	}
	if err := save.Load(world.New(), strings.NewReader(strings.Replace(commented, `"hp":1`, `"hp":300`, 1))); err == nil || !strings.HasPrefix(err.Error(), "16:52: ") {
		t.Errorf("a fault after comments gave %v", err)
	}
	open(t, create(t, commented)).wantRefusal("save force", "its comments would be lost; -o FILE")
	open(t, create(t, commas)).run("save")
}

func TestAChangeOnDiskIsNotOverwritten(t *testing.T) {
	for _, text := range []string{smallFile, `[{"id":1,"health":{"hp":1}}]`} {
		t.Chdir(filepath.Dir(create(t, text)))
		o := open(t, "save.json")
		o.run("spawn; save; spawn; save")
		must(t, os.WriteFile("save.json", []byte(text), 0o600))
		o.wantRefusal("save", "it has changed on disk since it was opened; save FILE or -o FILE keeps both, and save force")
		o.wantRefusal("save ./save.json", "changed on disk")
		o.run("save forced.json; save force; save")
		if o.file() == text {
			t.Error("force did not write")
		}
		if got, want := open(t, "forced.json").run("count"), open(t, "save.json").run("count"); got != want {
			t.Errorf("the copy has %s entities, and the file %s", got, want)
		}
	}
}

func TestOurFormatDoesNotReplaceAnother(t *testing.T) {
	theirs := open(t, create(t, `[{"id":1}]`))
	ours := open(t, create(t, smallFile))
	ours.SavePath = theirs.SavePath
	ours.wantRefusal(fmt.Sprintf("save %q", theirs.SavePath), "which is in another format")
}

// FuzzExternal checks that a save is either refused with a line and column, or is written
// back unchanged and still opens after edits that its format can hold.
func FuzzExternal(f *testing.F) {
	fuzztest.LimitMinimization(f)
	for _, a := range archives(f) {
		f.Add(string(a.Files[0].Data), uint8(0))
	}
	for i, text := range shapes {
		f.Add(text, uint8(i))
	}
	for i := range uint8(5) {
		f.Add(cave, i)
		f.Add(oldCave, i)
	}
	for _, test := range refusals {
		f.Add(test.text[:min(len(test.text), 1000)], uint8(0))
	}
	edits := []string{
		"spawn like entities(true)[0]", "despawn entities(true)[0]; spawn like entities(true)[0]",
		"define zz { a: [int] }; add zz{a: [1]} where true", "name entities(true)[0] zz",
		"for e in entities(true) { spawn like e; despawn e }",
	}
	placed := regexp.MustCompile(`^\d+:\d+: |gzip|UTF-16|cut short`)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		if err := save.Load(world.New(), strings.NewReader(text)); err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if strings.ContainsAny(text, "\x00\x1f") || strings.Contains(text, "ecsctl-world") {
			return
		}
		o := open(t, create(t, text))
		o.run("save")
		if o.file() != text {
			t.Fatalf("with no edits, it became %s", o.file())
		}
		if _, err := o.try(edits[int(choice)%len(edits)] + "; save"); err != nil {
			if strings.Contains(err.Error(), "a bug in ecsctl") || o.file() != text {
				t.Fatal(err)
			}
			return
		}
		err := save.LoadFile(world.New(), o.SavePath)
		// With fewer entities, the file may need --entities.
		if err != nil && !regexp.MustCompile("ambiguous|not a world").MatchString(err.Error()) {
			t.Fatalf("%s does not open: %v", o.file(), err)
		}
	})
}
