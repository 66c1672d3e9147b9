// Package backendtest checks that a backend keeps the contract of package backend.
package backendtest

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Run runs the suite. open returns a new, empty backend.
func Run(t *testing.T, open func(*testing.T) backend.Backend) { run(t, open, ExternalOptions{}) }

// ExternalOptions describes the game behind a [backend.External], and the tests that it cannot pass.
type ExternalOptions struct {
	// Own names the tables that the game has. The rest are defined at run time. The game may have
	// the components "a", "b" and "c" and the resource "score", all int64, and "sample", a
	// [Sample].
	Own []string
	// Skip maps the name of each test that the backend cannot pass to the reason.
	Skip map[string]string
}

// RunExternal is like [Run], for an external backend, which assigns its own ids and has its own
// layouts.
func RunExternal(t *testing.T, open func(*testing.T) backend.External, claim ExternalOptions) {
	run(t, func(t *testing.T) backend.Backend { return open(t) }, claim)
}

func run(t *testing.T, open func(*testing.T) backend.Backend, claim ExternalOptions) {
	for _, test := range []struct {
		name string
		run  func(*fixture)
	}{
		{"IDs", testIDs},
		{"Values", testValues},
		{"Resource", testResource},
		{"PagesShowLaterEdits", testPagesShowLaterEdits},
		{"PointersStayGood", testPointersStayGood},
		{"Rollback", testRollback},
		{"Drop", testDrop},
		{"Names", testNames},
		{"ScanStops", testScanStops},
		{"RandomEdits", testRandomEdits},
		{"Concurrency", testConcurrency},
	} {
		t.Run(test.name, func(t *testing.T) {
			if reason, skip := claim.Skip[test.name]; skip {
				t.Skip(reason)
			}
			f := &fixture{
				T:          t,
				backend:    open(t),
				gameTables: claim.Own,
				handles:    map[int]schema.Entity{},
			}
			f.external, _ = f.backend.(backend.External)
			test.run(f)
		})
	}
}

func testIDs(f *fixture) {
	ids := f.backend.IDs()
	if ids.Style() == "" || f.backend.Traits().Name == "" {
		f.Error("the backend or its id style has no name")
	}
	var some []schema.Entity
	f.commit(func() { some = append(some, f.entity(1), f.entity(column.PageSize), f.entity(1<<40)) })
	for _, e := range some {
		text := ids.Format(e)
		wellFormed := text[0] == '@' && text[1] >= '0' && text[1] <= '9'
		if got, ok := ids.Parse(text); !ok || got != e || !wellFormed {
			f.Errorf("entity %d is spelled %q, which parses as %d, %t", e, text, got, ok)
		}
	}
	for _, text := range []string{"", "@", "1", "@hero", "@-1", "@1 ", "@99999999999999999999"} {
		if e, ok := ids.Parse(text); ok {
			f.Errorf("%q parses as entity %d", text, e)
		}
	}
}

// Sample is a component with every kind of value.
type Sample struct {
	Flag   bool
	Small  int8
	Big    uint64
	Real   float64
	Short  float32
	Text   string
	Target schema.Entity
	Mood   string `ecs:",enum=calm|angry"`
	List   []int
	Pair   [2]bool
	Table  map[string]float64
	Maybe  *struct{ N int }
}

func testValues(f *fixture) {
	c, err := schema.FromGo(reflect.TypeFor[Sample]())
	f.must(err)
	var target schema.Entity
	f.commit(func() { target = f.entity(9) })
	zero := c.Initial().(*schema.Object)
	extremes := &schema.Object{Keys: zero.Keys, Values: []any{
		true, int64(-128), uint64(math.MaxUint64), math.NaN(), 0.1, "'\"\x00\xff", target, "angry",
		[]any{int64(math.MinInt64)}, []any{true, false},
		(&schema.Object{}).With("", 1.5), (&schema.Object{}).With("n", int64(1)),
	}}
	values := []any{zero, zero.With("real", math.Copysign(0, -1)), zero.With("real", math.Inf(1)), extremes}

	odd := *c
	odd.Name = `odd "name"; --`
	for _, l := range []*column.Layout{column.NewGoLayout(c, reflect.TypeFor[Sample]()), column.NewLayout(&odd)} {
		t := f.create(l)
		f.commit(func() {
			for i, v := range values {
				f.set(t, i+1, v)
			}
		})
		f.verify()
	}
}

func testResource(f *fixture) {
	t := f.create(column.NewLayout(&schema.Component{Name: "score", Type: integer, Resource: true}))
	for n := range int64(2) {
		f.commit(func() { t.put(0, n) })
		f.verify()
	}
}

func testPagesShowLaterEdits(f *fixture) {
	t := f.intTable("a")
	f.commit(func() {
		f.set(t, 5, int64(1))
		f.set(t, 3*column.PageSize, int64(1))
	})
	f.commit(func() {
		page := t.Page(0)
		f.set(t, 5, int64(2))
		f.set(t, 4, int64(3))
		a := page.Get(int(f.entity(5)), column.Whole)
		b := page.Get(int(f.entity(4)), column.Whole)
		if a != int64(2) || b != int64(3) {
			f.Errorf("a page taken before the edits shows %v and %v", a, b)
		}
		f.check()
	})
}

func testPointersStayGood(f *fixture) {
	t := f.create(column.NewGoLayout(&schema.Component{Name: "a", Type: integer}, reflect.TypeFor[int64]()))
	f.commit(func() {
		f.set(t, 700, int64(1))
		held := f.entity(700)
		pointer := column.Pointer[int64](t.Edit(0), int(held))
		for e := 1; e < 3*column.PageSize; e += 2 {
			f.set(t, e, int64(e))
		}
		*pointer = 2
		t.want[held] = int64(2)
	})
	f.verify()
}

func testRollback(f *fixture) {
	t := f.intTable("a")
	f.commit(func() { f.set(t, 1, int64(1)) })
	f.must(f.backend.Begin(f.Context()))
	f.set(t, 1, int64(2))
	f.set(t, 5000, int64(2))
	// The journal reverts its edits before it calls Rollback.
	f.set(t, 1, int64(1))
	f.despawn(5000)
	f.backend.Rollback()
	f.verify()
}

func testDrop(f *fixture) {
	dropped, kept := f.intTable("dropped"), f.intTable("b")
	f.commit(func() {
		f.set(dropped, 1, int64(1))
		f.set(kept, 1, int64(2))
	})
	f.commit(func() {
		f.set(dropped, 2, int64(3))
		f.backend.Drop(dropped.Table)
		f.tables = slices.DeleteFunc(f.tables, func(t *table) bool { return t == dropped })
	})
	f.intTable("dropped") // the name is free, and the new table empty
	f.verify()
}

func testNames(f *fixture) {
	t := f.intTable("a")
	f.commit(func() {
		for i, name := range []string{"old", "Orc", "gone", `'; "`} {
			f.set(t, i+1, int64(0))
			f.backend.SetName(f.entity(i+1), name)
		}
	})
	first, second, third, fourth := f.entity(1), f.entity(2), f.entity(3), f.entity(4)
	f.commit(func() {
		f.backend.SetName(first, "orc")
		f.backend.SetName(third, "")
		f.despawn(2) // its name outlives it
	})
	f.commit(func() {
		want := map[string]schema.Entity{"orc": first, "Orc": second, `'; "`: fourth}
		if got := f.backend.AllNames(); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			f.Errorf("AllNames = %q", got)
		}
		for name, e := range want {
			if f.backend.Named(name) != e || f.backend.Name(e) != name {
				f.Errorf("%q is entity %d, and entity %d is %q", name, f.backend.Named(name), e, f.backend.Name(e))
			}
		}
		stillNamed := f.backend.Named("old") != 0 || f.backend.Named("gone") != 0 || f.backend.Named("") != 0
		if stillNamed || f.backend.Name(third) != "" {
			f.Error("a name that was replaced or removed is still known")
		}
	})
}

func testScanStops(f *fixture) {
	t := f.intTable("a")
	f.commit(func() {
		for e := range 2 * column.PageSize {
			f.set(t, e+1, int64(0))
		}
		enough := errors.New("enough")
		batches := 0
		err := f.backend.Scan(backend.Scan{}, func(*backend.Batch) error {
			batches++
			return enough
		})
		if !errors.Is(err, enough) || batches != 1 {
			f.Errorf("the scan returned %v after %d batches", err, batches)
		}
	})
}

// testRandomEdits edits ranges of ids, so that pages fill up, thin out and become empty.
func testRandomEdits(f *fixture) {
	random := rand.New(rand.NewPCG(1, 2))
	tables := []*table{f.intTable("a"), f.intTable("b"), f.intTable("c")}
	some := func() []*table {
		return slices.DeleteFunc(slices.Clone(tables), func(*table) bool { return random.IntN(2) == 0 })
	}
	for range 60 {
		f.commit(func() {
			for range 1 + random.IntN(3) {
				t := tables[random.IntN(len(tables))]
				op := random.IntN(4)
				first := []int{1, 900, 2048, 1 << 40}[random.IntN(4)]
				stride := []int{1, 1, 3, 200}[random.IntN(4)]
				for i, length := 0, random.IntN(1300); i <= length; i += stride {
					e := first + i
					switch op {
					case 0:
						f.despawn(e)
					case 1:
						t.remove(f.handles[e])
					default:
						f.set(t, e, random.Int64())
					}
				}
			}
			f.check()
			f.checkScan(some(), some(), tables)
		})
		f.commit(func() {
			f.check()
			f.checkScan(some(), some(), tables)
		})
	}
}

// testConcurrency imitates parallel systems. It is most useful under the race detector.
func testConcurrency(f *fixture) {
	if f.backend.Traits().Sequential {
		f.Skip("the backend is sequential")
	}
	const count = 3 * column.PageSize
	shared := f.intTable("shared")
	perSystem := []*table{f.intTable("a"), f.intTable("b")}
	f.commit(func() {
		for e := 1; e < count; e += 7 {
			f.set(shared, e, int64(e))
		}
	})
	f.commit(func() {
		var group sync.WaitGroup
		for _, t := range perSystem {
			group.Go(func() {
				scan := backend.Scan{All: []backend.Table{shared.Table}, Read: []backend.Table{shared.Table}}
				err := f.backend.Scan(scan, func(b *backend.Batch) error {
					for slot := range b.Rows.Slots() {
						t.put(column.EntityAt(b.N, slot), b.Pages[0].Get(slot, column.Whole))
					}
					return nil
				})
				if err != nil {
					f.Error(err)
				}
			})
		}
		group.Wait()
	})
	for _, t := range perSystem {
		t.want = shared.want
	}
	f.verify()
}
