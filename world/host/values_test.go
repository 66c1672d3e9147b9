package host_test

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/world/host"
)

// These types cover the Go values that are hard to show, edit or save.
type (
	ring struct {
		N    int
		Next *ring
	}
	cycles struct {
		Ring  *ring
		Map   map[string]any
		Slice []any
		Tree  tree
	}
	tree    struct{ Kids []tree }
	private struct {
		Shown  int
		hidden int
		inner  struct{ n int }
		Gone   int `ecs:"-"`
	}
	Base     struct{ Level int }
	lower    struct{ Depth int }
	embedded struct {
		Base
		lower
		*ring
		sync.Mutex
	}
	faces struct {
		Any, None any
		Err       error
		Ptr       *int
		List      []int
		Map       map[int]string
	}
	odd struct {
		Grid    [2][2]int8
		Func    func()
		Chan    chan int
		Complex complex128
		Raw     unsafe.Pointer
	}
	timer struct {
		Left time.Duration
		At   time.Time
	}
	mood    int
	grumpy  int
	noisy   int
	stuck   int
	labeled struct {
		Mood   mood
		Grumpy grumpy
		Noisy  noisy
		Stuck  stuck
	}
	pool[T any] struct{ Items []T }
	extremes    struct {
		NaN, Inf float64
		Max      uint64
		Bytes    string
		Keys     map[float64]int
	}
	clashing struct {
		HP     int
		hp     int
		Tagged int `ecs:"theirs,index"`
		Vast   [][1 << 25]byte
	}
	long struct {
		Items []int
		Text  string
		Table map[int]int
	}
	exhibit struct {
		ID       int
		Cycles   *cycles
		Private  *private
		Embedded *embedded
		Faces    *faces
		Odd      *odd
		Timer    *timer
		Labeled  *labeled
		Pool     *pool[mood]
		Extremes *extremes
		Clashing *clashing
		Long     *long
		Self     *exhibit
		Born     *time.Time
	}
)

func (m mood) String() string { return [...]string{"calm", "angry"}[m] }
func (grumpy) String() string { panic("no") }
func (noisy) String() string  { return "\x1b[2J\n" }
func (stuck) String() string  { select {} }

// attachExhibit returns a client of a game whose only entity is e.
func attachExhibit(t *testing.T, e *exhibit, options ...host.Option) *client {
	return attachTo(t, host.Structs[exhibit, int]{
		Entities: func() []*exhibit { return []*exhibit{e} },
		ID:       func(e *exhibit) int { return e.ID },
	}.World(), options...)
}

func TestAnyValueCanBeShown(t *testing.T) {
	c := &cycles{Ring: &ring{N: 1}, Map: map[string]any{}, Slice: make([]any, 1), Tree: tree{make([]tree, 1)}}
	c.Ring.Next = c.Ring
	c.Map["me"] = c.Map
	c.Slice[0] = c.Slice
	c.Tree.Kids[0] = c.Tree
	noon := time.Date(2020, 1, 2, 12, 0, 0, 0, time.UTC)
	e := &exhibit{
		ID: 1, Cycles: c, Born: &noon,
		Private:  &private{Shown: 1, hidden: 2, inner: struct{ n int }{3}, Gone: 4},
		Embedded: &embedded{Base: Base{1}, lower: lower{2}},
		Faces:    &faces{Any: Base{7}, Err: errors.New("lost")},
		Odd:      &odd{Grid: [2][2]int8{{1, 2}, {3, -128}}, Func: func() {}, Chan: make(chan int), Complex: 1 + 2i, Raw: unsafe.Pointer(c)},
		Timer:    &timer{1500 * time.Millisecond, noon},
		Labeled:  &labeled{Mood: 1},
		Pool:     &pool[mood]{[]mood{0, 1}},
		Extremes: &extremes{math.NaN(), math.Inf(-1), math.MaxUint64, "a\xff\x1b", map[float64]int{math.NaN(): 1, 2: 3}},
		Clashing: &clashing{HP: 1, hp: 2, Tagged: 3},
	}
	e.Self = e
	p := attachExhibit(t, e)
	p.replay("values")
	if e.Timer.Left != 2*time.Minute || !e.Timer.At.Equal(noon) {
		t.Errorf("the game has %+v", e.Timer)
	}
	transcript.Golden(t, "testdata/data/values.json", p.savedFile())
	p.reopen().replay("values_saved")
}

func TestLongValuesAreCutAndPaged(t *testing.T) {
	l := &long{Items: make([]int, 1_000_000), Text: strings.Repeat("é", 50_000), Table: map[int]int{}}
	for i := range 20_000 {
		l.Table[i] = i
	}
	l.Items[999_999] = 7
	p := attachExhibit(t, &exhibit{ID: 1, Long: l})
	p.replay("long")
	p.reopen().exec("assert @1.long.items[999999] == 7 && len(@1.long.table) == 20000 && len(@1.long.text) == 50000")
}

func TestUnexportedFieldsOnRequest(t *testing.T) {
	e := &exhibit{ID: 1, Private: &private{Gone: 4}}
	attachExhibit(t, e, host.EditUnexported()).exec("set @1.private.hidden = 5, @1.private.inner.n = 6")
	if want := (private{hidden: 5, inner: struct{ n int }{6}, Gone: 4}); *e.Private != want {
		t.Errorf("the game has %+v", e.Private)
	}
}

func TestEditsKeepWhatTheyDoNotTouch(t *testing.T) {
	type item struct {
		Name  string
		Owner *Base
		Slot  int `ecs:"-"`
	}
	type kit struct {
		N      int
		Team   *Base
		Ring   *ring
		Any    any
		Marks  []int
		Counts map[string]int
		Items  []item
		Cache  []int `ecs:"-"`
		secret *Base
	}
	team := &Base{}
	loop := &ring{}
	marks := make([]int, 1, 8)
	counts := map[string]int{}
	held := &kit{0, team, loop, team, marks, counts, []item{{"a", &Base{}, 1}, {"b", team, 2}}, marks, team}
	kits := map[handle]*kit{1: held}
	p := attachTo(t, host.Maps[handle]{
		Entities:   constantSeq(func(yield func(handle) bool) { yield(1) }),
		Alive:      func(handle) bool { return true },
		Components: []host.Store[handle]{host.Map("", &kits)},
	}.World(), host.Defaults(func(int) any { return &kit{} }))
	for _, command := range []string{
		"set kit.n = 1", "undo", "redo", "add kit{n: 2} to @1", "set @1.kit = @1.kit", `set kit.items[0].name = "c"`, "undo",
		"set kit.items -= [kit.items[0]]", `set kit.items = concat([{name: "z"}], kit.items)`, "undo",
	} {
		p.exec(command)
		counts[command]++
		k := kits[1]
		samePointers := k == held && k.Team == team && k.Ring == loop && k.Any == team && k.secret == team
		sameMap := len(k.Counts) == len(counts)
		sameSlices := &k.Marks[0] == &marks[0] && cap(k.Marks) == 8 && &k.Cache[0] == &marks[0]
		sameItem := k.Items[len(k.Items)-1] == item{"b", team, 2}
		if !samePointers || !sameMap || !sameSlices || !sameItem {
			t.Fatalf("after %s, the game has %+v", command, k)
		}
	}
	p.exec("remove kit from @1; undo")
	if k := kits[1]; k.Ring != loop || k.Any != team || len(k.Cache) != 1 {
		t.Errorf("a component came back as %+v", k)
	}
}

func TestAHugeComponentCostsOnlyItsRows(t *testing.T) {
	type level struct {
		Name  string
		Depth int
		Tiles [64][256]uint64
		Notes []string
	}
	d := newDungeon(1, 2)
	levels := map[handle]*level{1: {Name: "cave", Notes: []string{"wet"}}}
	levels[1].Tiles[63][255] = 9
	p := attachTo(t, host.Maps[handle]{
		Entities:   constantSeq(func(yield func(handle) bool) { _ = yield(1) && yield(2) }),
		Alive:      func(e handle) bool { return d.living[e] },
		Components: []host.Store[handle]{host.Map("", &levels)},
	}.World())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	p.exec("assert count(level.name == 'cave') == 1; set level.depth = 3")
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 128*uint64(unsafe.Sizeof(level{})) {
		t.Errorf("one row took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	p.exec("show @1; add level{depth: 8} to @2; set @1.level.tiles[0][1] = 5; remove level from @1; undo; undo")
	if l := levels[1]; l.Depth != 3 || l.Tiles[0][1] != 0 || l.Tiles[63][255] != 9 || l.Notes[0] != "wet" || levels[2].Depth != 8 {
		t.Error("the edits went wrong")
	}
	p.reopen().exec("assert @1.level.tiles[63][255] == 9")
}
