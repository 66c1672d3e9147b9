package save_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// version1 uses every part of format version 1. It must always open, so never edit it.
//
//go:embed testdata/version1.json
var version1 string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t testing.TB, w *world.World) string {
	t.Helper()
	var file bytes.Buffer
	must(t, save.Write(&file, w))
	return file.String()
}

func loaded(t testing.TB, w *world.World, file string) *world.World {
	t.Helper()
	must(t, save.Load(w, strings.NewReader(file)))
	return w
}

func TestVersion1(t *testing.T) {
	w := loaded(t, world.New(), version1)
	if got := saved(t, w); got != version1 {
		t.Errorf("saving it again gave\n%s", got)
	}
	c := (*core.World)(w)
	must(t, c.Lock(t.Context()))
	defer c.Unlock()
	must(t, c.View(t.Context(), func(tx *journal.Tx) error {
		for _, test := range []struct {
			entity          schema.Entity
			component, want string
		}{
			{0, "leader", "nil"},
			{0, "score", "{points: 7}"},
			{1, "scalars", `{flag: true, real: NaN, short: 0.1, text: "tab\t\x1b\u009b<é>", target: @7, mood: "very angry", shape: {circle: 1.5}, $handle: <func()>}`},
			{2, "scalars", `{flag: false, real: -0, short: Inf, text: "\xff\xfe", target: @9223372036854775817, mood: "unlisted", shape: "point", $handle: <func()>}`},
			{1024, "integers", "{i8: -128, i16: -32768, i32: -2147483648, i64: -9223372036854775808, u8: 255, u16: 65535, u32: 4294967295, u64: 18446744073709551615}"},
			{1024, "collections", `{list: [9007199254740992, 9007199254740993], array: [true, false], map: {"": -Inf, $a: 1e+21}, byEntity: {(@1): "first", (@2): "second"}, nested: {x: 3}}`},
			{4096, "free", `[true, 1, 1, "NaN", NaN, 18446744073709551615, @1, <chan int>, {z: nil, a: []}, {$int: "1", (2): 3}]`},
		} {
			if got := schema.Format(tx.Get(tx.Table(test.component), test.entity, column.Whole)); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		}
		want := journal.Clock{Tick: 120, LastSystem: "physics", DT: 0.25, Time: 30, Rate: 4, Seed: math.MinInt64, NextID: 5000}
		if tx.Meta.Clock != want || tx.Named("ghost") != 7 || tx.Alive(7) {
			t.Errorf("the clock is %+v, and @ghost is %s", tx.Meta.Clock, tx.Ref(tx.Named("ghost")))
		}
		return nil
	}))
}

func TestOtherLayoutsGiveTheSameWorld(t *testing.T) {
	var sections map[string]json.RawMessage
	must(t, json.Unmarshal([]byte(version1), &sections))
	reordered, err := json.MarshalIndent(sections, "", "  ")
	must(t, err)
	for _, file := range []string{string(reordered), "\ufeff" + strings.ReplaceAll(version1, "\n", "\r\n")} {
		if got := saved(t, loaded(t, world.New(), file)); got != version1 {
			t.Errorf("got\n%s", got)
		}
	}
	path := filepath.Join(t.TempDir(), "world.json.gz")
	must(t, save.WriteFile(path, loaded(t, world.New(), version1)))
	w := world.New()
	must(t, save.LoadFile(w, path))
	if saved(t, w) != version1 {
		t.Error("the gzipped file differs")
	}
}

type Everything struct {
	Real    float64
	Short   float32
	Big     uint64
	Text    string
	Targets []world.Entity
	Stance  uint8  `ecs:",enum=low|high"`
	Mood    string `ecs:",enum=calm|angry"`
	Level   int    `ecs:",min=1"`
	Cells   map[[2]int]string
	Maybe   *struct{ N int }
	Born    time.Time
	secret  int
}

func TestGoValuesSurvive(t *testing.T) {
	values := []Everything{
		{
			Real: math.Copysign(0, -1), Short: math.MaxFloat32, Big: math.MaxUint64, Text: "\x00\xff",
			Targets: []world.Entity{0, 1, math.MaxUint64, 1 << 63, 1 << 62}, Stance: 1, Mood: "angry", Level: 3,
			Cells: map[[2]int]string{{1, 2}: "a", {-1, 0}: "b"}, Maybe: &struct{ N int }{4},
			Born: time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC), secret: 8,
		},
		{Real: math.NaN(), Short: math.SmallestNonzeroFloat32, Stance: 200, Mood: "\xff", Level: -1},
	}
	first := world.New()
	everything := world.Register[Everything](first)
	must(t, first.Update(func(tx *world.Tx) error {
		for _, v := range values {
			tx.Spawn(everything.Of(v))
		}
		return nil
	}))
	file := saved(t, first)

	registerFirst, loadFirst := world.New(), loaded(t, world.New(), file)
	if got := saved(t, loadFirst); got != file {
		t.Errorf("without the game:\n%s\nwant\n%s", got, file)
	}
	world.Register[Everything](registerFirst)
	for _, w := range []*world.World{loaded(t, registerFirst, file), loadFirst} {
		everything := world.Register[Everything](w)
		must(t, w.View(func(tx *world.Tx) error {
			if got, _ := everything.Get(tx, 1); !reflect.DeepEqual(got, values[0]) {
				t.Errorf("got  %+v\nwant %+v", got, values[0])
			}
			return nil
		}))
		if got := saved(t, w); got != file {
			t.Errorf("in the game:\n%s\nwant\n%s", got, file)
		}
	}
}

func TestAdoption(t *testing.T) {
	type Health struct {
		HP     int8
		Max    int `ecs:",default=20"`
		Stance int `ecs:",enum=low|high"`
	}
	file := func(field, typ, value string) string {
		return fmt.Sprintf(`{"format":"ecsctl-world","version":1,
"components":[{"name":"health","type":{"kind":"struct","fields":[{"name":%[1]q,"type":%[2]q}]}}],
"entities":[{"id":"@1","components":{"health":{%[1]q:%[3]s}}}]}`, field, typ, value)
	}
	w := world.New()
	world.Register[Health](w)
	empty := saved(t, w)
	for want, file := range map[string]string{
		"@1 health.hp: 300 overflows int8":                 file("hp", "int", "300"),
		"@1 health.hp: 0.5 is not a whole number":          file("hp", "float", "0.5"),
		"@1 health.mana: the field would be dropped":       file("mana", "int", "1"),
		"@1 health.stance: unknown enum value upside_down": file("stance", "string", `"upside_down"`),
	} {
		if err := save.Load(w, strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) || saved(t, w) != empty {
			t.Errorf("got error %v, want %s and no change", err, want)
		}
	}
	if got := saved(t, loaded(t, w, file("hp", "float", "3"))); !strings.Contains(got, `{"hp":3,"max":20,"stance":"low"}`) {
		t.Errorf("an older file that fits gave\n%s", got)
	}
}

// dice is a game whose future depends on ids, clocks, toggles and random state.
func dice(w *world.World) *world.World {
	roll := world.RegisterAs[float64](w, "roll")
	for _, s := range []world.System{{Name: "each"}, {Name: "off"}, {Name: "slow", Every: 700 * time.Millisecond}, {Name: "third", EveryTicks: 3}} {
		s.Writes, s.Run = world.Uses(roll), func(tx *world.Tx) error {
			tx.Spawn(roll.Of(tx.Rand().Float64() + tx.DT()))
			tx.Despawn(tx.Spawn())
			return nil
		}
		w.AddSystem(s)
	}
	return w
}

func tick(t *testing.T, w *world.World, n int) {
	for range n {
		must(t, w.Tick(time.Second/4))
	}
}

func TestLoadedGameGoesOnAlike(t *testing.T) {
	original := dice(world.New(world.Seed(7), world.Rate(4)))
	must(t, original.SetEnabled("off", false))
	tick(t, original, 10)
	file := saved(t, original)
	tick(t, original, 10)
	for _, w := range []*world.World{loaded(t, dice(world.New()), file), dice(loaded(t, world.New(), file))} {
		tick(t, w, 10)
		if saved(t, w) != saved(t, original) {
			t.Errorf("got\n%s\nwant\n%s", saved(t, w), saved(t, original))
		}
	}
}

func TestSystemNewerThanTheFileStartsItsIntervalThere(t *testing.T) {
	old, w := world.New(), world.New()
	tick(t, old, 100)
	var runs []string
	w.AddSystem(world.System{Name: "new", Every: time.Second, Run: func(tx *world.Tx) error {
		runs = append(runs, fmt.Sprint(tx.Ticks()+1, ":", tx.DT()))
		return nil
	}})
	tick(t, loaded(t, w, saved(t, old)), 4)
	if fmt.Sprint(runs) != "[104:1]" {
		t.Errorf("it ran at %v", runs)
	}
}
