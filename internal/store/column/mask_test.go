package column_test

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

func maskOf(slots ...int) *column.Mask {
	m := new(column.Mask)
	for _, slot := range slots {
		m.Add(slot)
	}
	return m
}

// everyNth returns the slots 0, n, 2n and so on.
func everyNth(n int) (slots []int) {
	for slot := 0; slot < column.PageSize; slot += n {
		slots = append(slots, slot)
	}
	return slots
}

func checkSlots(t *testing.T, what string, m column.Mask, want ...int) {
	t.Helper()
	if got := slices.Collect(m.Slots()); !slices.Equal(got, want) {
		t.Errorf("%s: got slots %v, want %v", what, got, want)
	}
}

func TestLocate(t *testing.T) {
	for _, test := range []struct {
		entity schema.Entity
		page   uint64
		slot   int
	}{
		{1, 0, 1},
		{1023, 0, 1023},
		{1024, 1, 0},
		{1<<40 + 5, 1 << 30, 5},
	} {
		if page, slot := column.Locate(test.entity); page != test.page || slot != test.slot {
			t.Errorf("Locate(%d) = %d, %d, want %d, %d", test.entity, page, slot, test.page, test.slot)
		}
		if got := column.EntityAt(test.page, test.slot); got != test.entity {
			t.Errorf("EntityAt(%d, %d) = %d, want %d", test.page, test.slot, got, test.entity)
		}
	}
}

func TestMaskMembership(t *testing.T) {
	m := maskOf(0, 63, 64, 1023)
	m.Remove(63)
	m.Remove(500)
	checkSlots(t, "after Remove", *m, 0, 64, 1023)
	if m.Count() != 3 || !m.Has(64) || m.Has(63) {
		t.Errorf("Count = %d, Has(64) = %t, Has(63) = %t", m.Count(), m.Has(64), m.Has(63))
	}
	if m.Empty() || !maskOf().Empty() {
		t.Error("Empty must be true only for a mask with no slots")
	}
}

func TestMaskSetOperations(t *testing.T) {
	for _, test := range []struct {
		name  string
		apply func(m, other *column.Mask)
		want  []int
	}{
		{"And", (*column.Mask).And, []int{70}},
		{"Or", (*column.Mask).Or, []int{1, 70, 900, 1023}},
		{"AndNot", (*column.Mask).AndNot, []int{1, 1023}},
	} {
		m := maskOf(1, 70, 1023)
		test.apply(m, maskOf(70, 900))
		checkSlots(t, test.name, *m, test.want...)
	}
}

func TestMaskNext(t *testing.T) {
	m := maskOf(3, 64, 700)
	for from, want := range map[int]int{0: 3, 3: 3, 4: 64, 65: 700, 701: column.PageSize, 1024: column.PageSize} {
		if got := m.Next(from); got != want {
			t.Errorf("Next(%d) = %d, want %d", from, got, want)
		}
	}
}

func TestMaskKeepBelow(t *testing.T) {
	const page = 2
	for _, test := range []struct {
		name string
		end  schema.Entity
		want []int
	}{
		{"end in an earlier page", column.EntityAt(1, 500), nil},
		{"end at the first slot", column.EntityAt(page, 0), nil},
		{"end at a word boundary", column.EntityAt(page, 64), []int{0, 63}},
		{"end at the last slot", column.EntityAt(page, 1023), []int{0, 63, 64}},
		{"end in a later page", column.EntityAt(3, 0), []int{0, 63, 64, 1023}},
	} {
		m := maskOf(0, 63, 64, 1023)
		m.KeepBelow(page, test.end)
		checkSlots(t, test.name, *m, test.want...)
	}
}

// List has separate code for sparse, dense and full masks.
func TestMaskList(t *testing.T) {
	for _, want := range [][]int{nil, everyNth(100), everyNth(8), everyNth(3), everyNth(1)[1:], everyNth(1)} {
		var got []int
		for _, slot := range maskOf(want...).List(new(column.List)) {
			got = append(got, int(slot))
		}
		if !slices.Equal(got, want) {
			t.Errorf("List = %v, want %v", got, want)
		}
	}
}

func TestFirst(t *testing.T) {
	all := everyNth(1)
	for _, n := range []int{0, 1, 64, 65, column.PageSize} {
		checkSlots(t, "First", column.First(n), all[:n]...)
	}
	checkSlots(t, "First of more than a page", column.First(5000), all...)
}
