package column_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

var integer = &schema.Type{Kind: schema.KindInt, Bits: 64}

func intLayout() *column.Layout {
	return column.NewLayout(&schema.Component{Name: "n", Type: integer})
}

func densePage(l *column.Layout) *column.Page {
	p := column.NewPage(l, 0)
	p.Expand()
	return p
}

// intPage returns a dense page in which each of the given slots holds ten times its number.
func intPage(l *column.Layout, slots ...int) *column.Page {
	p := densePage(l)
	for _, slot := range slots {
		p.Set(slot, column.Whole, int64(10*slot))
	}
	return p
}

// checkIntPage checks that p holds exactly what intPage puts in the given slots.
func checkIntPage(t *testing.T, what string, p *column.Page, slots ...int) {
	t.Helper()
	checkSlots(t, what, p.Present, slots...)
	for _, slot := range slots {
		if got := p.Get(slot, column.Whole); got != int64(10*slot) {
			t.Fatalf("%s: slot %d holds %v, want %d", what, slot, got, 10*slot)
		}
	}
}

func checkValue(t *testing.T, got any, want string) {
	t.Helper()
	if text := schema.Format(got); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestNilPageIsEmpty(t *testing.T) {
	var p *column.Page
	if p.Has(0) || !p.Rows().Empty() || p.Get(0, column.Whole) != nil || p.Bytes() != 0 {
		t.Error("a nil page must read as an empty one")
	}
}

func TestRunTimeStruct(t *testing.T) {
	l := column.NewLayout(&schema.Component{Name: "unit", Type: &schema.Type{
		Kind: schema.KindStruct,
		Fields: []schema.Field{
			{Name: "hp", Type: &schema.Type{Kind: schema.KindInt, Bits: 8}},
			{Name: "speed", Type: &schema.Type{Kind: schema.KindFloat, Bits: 32}},
			{Name: "title", Type: &schema.Type{Kind: schema.KindString}},
			{Name: "path", Type: &schema.Type{Kind: schema.KindList, Elem: integer}},
		},
	}})
	initial := l.Initial().(*schema.Object)
	p := densePage(l)
	p.Set(9, column.Whole, initial.With("speed", 0.1).With("title", "orc"))
	p.Set(9, 0, int64(-128))
	p.Set(9, 3, []any{int64(1), int64(2)})
	p.Set(700, column.Whole, initial)

	p.Pack()
	checkValue(t, p.Get(9, column.Whole), `{hp: -128, speed: 0.1, title: "orc", path: [1, 2]}`)
	checkValue(t, p.Get(9, 2), `"orc"`)
	checkValue(t, p.Get(700, column.Whole), `{hp: 0, speed: 0, title: "", path: []}`)
	checkValue(t, p.Get(10, column.Whole), "nil")
}

func TestPackAndExpandKeepValues(t *testing.T) {
	for _, slots := range [][]int{nil, {1023}, {5, 6, 7}, everyNth(7), everyNth(1)} {
		p := intPage(intLayout(), slots...)
		denseBytes := p.Bytes()

		p.Pack()
		checkIntPage(t, "packed", p, slots...)
		if p.Dense() {
			t.Error("the page is still dense after Pack")
		}
		if len(slots) < column.PageSize && p.Bytes() >= denseBytes {
			t.Errorf("%d packed rows take %d bytes, and a dense page takes %d", len(slots), p.Bytes(), denseBytes)
		}

		p.Expand()
		checkIntPage(t, "expanded", p, slots...)
		if !p.Dense() {
			t.Error("the page is still packed after Expand")
		}
	}
}

func TestCopiesDoNotSeeLaterWrites(t *testing.T) {
	p := intPage(intLayout(), 1, 2, 900)
	copied := p.Copy(maskOf(2, 3, 900))
	cloned := p.Clone()
	p.Set(2, column.Whole, int64(-1))

	checkIntPage(t, "Copy", copied, 2, 900)
	checkIntPage(t, "Clone", cloned, 1, 2, 900)
	checkIntPage(t, "Subset", cloned.Subset(maskOf(1, 900)), 1, 900)
}

func TestSnapshotIsDenseFromTheThreshold(t *testing.T) {
	for _, count := range []int{column.DenseCopyThreshold - 1, column.DenseCopyThreshold} {
		p := intPage(intLayout(), everyNth(1)...)
		snapshot := p.Snapshot(new(column.First(count)))
		p.Set(7, column.Whole, int64(-1))

		if want := count >= column.DenseCopyThreshold; snapshot.Dense() != want {
			t.Errorf("a snapshot of %d rows has Dense = %t, want %t", count, snapshot.Dense(), want)
		}
		checkIntPage(t, "Snapshot", snapshot, everyNth(1)[:count]...)
		checkIntPage(t, "Reduce", snapshot.Reduce(maskOf(7, 100)), 7, 100)
	}
}

func TestRestore(t *testing.T) {
	p := intPage(intLayout(), 1, 2, 3)
	old := p.Clone()
	p.Set(1, column.Whole, int64(-1))
	p.Present.Remove(2)
	p.Set(3, column.Whole, int64(-3))
	p.Set(4, column.Whole, int64(-4))

	p.Restore(old, *maskOf(1, 2, 4))
	checkSlots(t, "restored", p.Present, 1, 2, 3)
	checkValue(t, p.Get(1, column.Whole), "10")
	checkValue(t, p.Get(2, column.Whole), "20")
	checkValue(t, p.Get(3, column.Whole), "-3")
}

func TestDiffBetweenDenseAndPackedPages(t *testing.T) {
	for _, test := range []struct{ packOld, packNew bool }{{false, false}, {true, false}, {false, true}, {true, true}} {
		l := intLayout()
		old := intPage(l, 1, 2, 3, 1023)
		now := intPage(l, 1, 3, 4, 1023)
		now.Set(1023, column.Whole, int64(-1))
		if test.packOld {
			old.Pack()
		}
		if test.packNew {
			now.Pack()
		}

		what := fmt.Sprintf("%+v", test)
		checkSlots(t, what, now.Diff(old), 2, 4, 1023)
		checkSlots(t, what+" with a clone", now.Diff(now.Clone()))
		checkSlots(t, what+" with nil", now.Diff(nil), 1, 3, 4, 1023)
	}
}

// Diff has separate code for rows of one, two, and three or four words, and for other sizes.
func TestDiffAtEveryRowSize(t *testing.T) {
	for _, size := range []int{1, 4, 8, 12, 16, 24, 32, 40} {
		l := goLayout(t, reflect.ArrayOf(size, reflect.TypeFor[uint8]()))
		old, now := densePage(l), densePage(l)
		old.Present = column.First(1000)
		now.Present = old.Present

		now.Value(0).Index(0).SetUint(1)
		now.Value(63).Index(size - 1).SetUint(1)
		now.Value(64).Index(size / 2).SetUint(1)
		now.Value(999).Index(size - 1).SetUint(1)
		now.Value(1010).Index(0).SetUint(1) // This row is absent from both pages.
		checkSlots(t, fmt.Sprintf("rows of %d bytes", size), now.Diff(old), 0, 63, 64, 999)
	}
}
