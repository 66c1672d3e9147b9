package column_test

import (
	"math"
	"reflect"
	"testing"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

type point struct{ X, Y float32 }

type monster struct {
	HP    int64
	Pos   point
	Mood  uint8 `ecs:",enum=calm|angry"`
	Path  []int
	Loot  map[string]int
	Home  *point
	Cache int `ecs:"-"`
}

// The indexes of monster's fields in its schema.
const (
	hpField = iota
	posField
	moodField
	pathField
)

func goComponent(t *testing.T, goType reflect.Type) *schema.Component {
	t.Helper()
	c, err := schema.FromGo(goType)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func goLayout(t *testing.T, goType reflect.Type) *column.Layout {
	t.Helper()
	return column.NewGoLayout(goComponent(t, goType), goType)
}

func newMonster() monster {
	return monster{
		HP:    7,
		Pos:   point{1, 2},
		Mood:  1,
		Path:  []int{3, 4},
		Loot:  map[string]int{"gold": 5},
		Home:  &point{6, 7},
		Cache: 99,
	}
}

// goPage returns a dense page that holds v in slot 1, and the address of the stored value.
func goPage[T any](t *testing.T, v T) (*column.Page, *T) {
	t.Helper()
	p := densePage(goLayout(t, reflect.TypeFor[T]()))
	p.Put(1, unsafe.Pointer(&v))
	return p, column.Pointer[T](p, 1)
}

func TestGoValueReadsAsSchemaValue(t *testing.T) {
	p, _ := goPage(t, newMonster())
	checkValue(t, p.Get(1, column.Whole),
		`{hp: 7, pos: {x: 1, y: 2}, mood: "angry", path: [3, 4], loot: {gold: 5}, home: {x: 6, y: 7}}`)
	checkValue(t, p.Get(1, pathField), "[3, 4]")
}

func TestSetTouchesOnlyWhatChanges(t *testing.T) {
	p, m := goPage(t, newMonster())
	before := *m
	whole := p.Get(1, column.Whole).(*schema.Object)
	p.Set(1, column.Whole, whole.With("mood", "calm").With("path", []any{int64(8), int64(4)}))

	want := newMonster()
	want.Mood = 0
	want.Path = []int{8, 4}
	if !reflect.DeepEqual(*m, want) {
		t.Errorf("got %+v, want %+v", *m, want)
	}
	if m.Home != before.Home {
		t.Error("Set replaced a pointer whose target did not change")
	}
	if before.Path[0] != 3 {
		t.Error("Set wrote through the old slice")
	}
}

func TestSetZeroesARowThatWasRemoved(t *testing.T) {
	p, m := goPage(t, newMonster())
	p.Present.Remove(1)
	p.Set(1, hpField, int64(2))
	if want := (monster{HP: 2}); !reflect.DeepEqual(*m, want) {
		t.Errorf("got %+v, want %+v", *m, want)
	}
}

func TestWritesThroughReferencesAreFoundAndRestored(t *testing.T) {
	for name, write := range map[string]func(*monster){
		"slice":   func(m *monster) { m.Path[0] = -1 },
		"map":     func(m *monster) { m.Loot["gold"] = -1 },
		"pointer": func(m *monster) { m.Home.X = -1 },
	} {
		p, m := goPage(t, newMonster())
		old := p.Copy(&p.Present)
		write(m)
		checkSlots(t, name, p.Diff(old), 1)

		p.Restore(old, p.Present)
		if want := newMonster(); !reflect.DeepEqual(*m, want) {
			t.Errorf("%s: restored %+v, want %+v", name, *m, want)
		}

		// The restored value must not share memory with the copy.
		write(m)
		checkSlots(t, name+" after Restore", p.Diff(old), 1)
	}
}

func TestRestoreKeepsUnchangedReferences(t *testing.T) {
	p, m := goPage(t, newMonster())
	home := m.Home
	old := p.Copy(&p.Present)
	m.HP = 0

	p.Restore(old, p.Present)
	if m.HP != 7 || m.Home != home {
		t.Errorf("got HP %d and Home %p, want 7 and %p", m.HP, m.Home, home)
	}
}

func TestNaNEqualsItsCopy(t *testing.T) {
	type odd struct {
		F    float64
		Keys map[float64]int
	}
	p, _ := goPage(t, odd{F: math.NaN(), Keys: map[float64]int{math.NaN(): 1}})
	checkSlots(t, "Diff", p.Diff(p.Copy(&p.Present)))
}

func TestHoldsRefusesAnUnlistedEnumName(t *testing.T) {
	l := goLayout(t, reflect.TypeFor[monster]())
	initial := l.Initial().(*schema.Object)
	for mood, want := range map[string]bool{"angry": true, "7": true, "sleepy": false} {
		if got := l.CanStore(initial.With("mood", mood)); got != want {
			t.Errorf("Holds(%q) = %t, want %t", mood, got, want)
		}
	}
}

func TestPart(t *testing.T) {
	p, _ := goPage(t, newMonster())

	y := p.Layout.Part([]int{posField, 1})
	if y.Kind != reflect.Float32 {
		t.Fatalf("pos.y has kind %v, want float32", y.Kind)
	}
	if got := *column.At[float32](p.Strided(y), 1); got != 2 {
		t.Errorf("pos.y = %v, want 2", got)
	}

	path := p.Layout.Part([]int{pathField})
	if path.Kind != reflect.Invalid {
		t.Errorf("a slice is not an inline scalar, but has kind %v", path.Kind)
	}
	checkValue(t, p.GetPart(1, path), "[3, 4]")

	mood := p.Layout.Part([]int{moodField})
	p.PutParts(1, unsafe.Pointer(&monster{HP: -1, Mood: 0}), []*column.Part{mood})
	checkValue(t, p.Get(1, moodField), `"calm"`)
	checkValue(t, p.Get(1, hpField), "7")
}

func TestWindowReadsASliceInPlace(t *testing.T) {
	points := make([]point, column.PageSize+100)
	points[column.PageSize+70].X = 3
	window := column.NewWindow(goLayout(t, reflect.TypeFor[point]()), reflect.ValueOf(points))

	full := window.At(0, new(column.First(column.PageSize)))
	if column.Pointer[point](full, 5) != &points[5] {
		t.Error("the window does not point into the slice")
	}
	tail := window.At(column.PageSize, new(column.First(100)))
	checkValue(t, tail.Get(70, column.Whole), "{x: 3, y: 0}")
	checkValue(t, tail.Get(100, column.Whole), "nil")
}

func TestHostLayoutStoresLargeValuesByReference(t *testing.T) {
	type large struct {
		N     int64
		Tiles [column.MaxRowBytes]byte
	}
	goType := reflect.TypeFor[large]()
	p := densePage(column.NewHostLayout(goComponent(t, goType), goType, nil))
	p.Put(3, unsafe.Pointer(&large{N: 5}))
	old := p.Copy(&p.Present)
	p.Set(3, 0, int64(6))

	checkValue(t, old.Get(3, 0), "5")
	checkValue(t, p.Get(3, 0), "6")
	checkSlots(t, "Diff", p.Diff(old), 3)
	if p.Bytes() > 2*column.MaxRowBytes {
		t.Errorf("a page with one large value takes %d bytes", p.Bytes())
	}
}

func TestHostLayoutTracksWhereRowsCameFrom(t *testing.T) {
	goType := reflect.TypeFor[point]()
	l := column.NewHostLayout(goComponent(t, goType), goType, nil)
	l.KeepOrigins()

	source := unsafe.Pointer(&point{1, 2})
	p := densePage(l)
	p.Put(1, source)
	p.SetOrigin(1, source)
	p.Set(2, column.Whole, l.Initial())
	p.Fill(3, l.Initial())

	if p.CreatedBySet(1) || !p.CreatedBySet(2) || p.CreatedBySet(3) {
		t.Errorf("Built is %t after Put, %t after Set and %t after Fill", p.CreatedBySet(1), p.CreatedBySet(2), p.CreatedBySet(3))
	}
	if copied := p.Copy(&p.Present); copied.Origin(1) != source || copied.Origin(2) != nil {
		t.Error("a copy does not have the origins of its rows")
	}
}

func TestDescribe(t *testing.T) {
	type node struct{ Next *node }
	cycle := &node{}
	cycle.Next = cycle

	for want, v := range map[string]any{
		`&point{X: 1, Y: 2}`:          &point{1, 2},
		"{2 map items}":               map[string]int{"b": 2, "a": 1},
		`&node{Next: &node{Next: …}}`: cycle,
	} {
		if got := column.Describe(schema.Opaque{Value: v}).Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
