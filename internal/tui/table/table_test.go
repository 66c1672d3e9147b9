package table

import (
	"slices"
	"testing"
)

func TestFitShrinksFlexibleColumnsFirst(t *testing.T) {
	layout := Layout{{Width: 8}, {Width: 12}, {Width: 10, Flexible: true}}
	visibleWidths := map[int][]int{
		34: {8, 12, 10},
		28: {8, 12, 4},
		27: {8, 12},
		19: {8, 9},
		1:  {6, 6},
	}
	for width, want := range visibleWidths {
		var got []int
		for _, column := range layout.Fit(width) {
			if !column.Hidden {
				got = append(got, column.Width)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("in %d cells the widths are %v, want %v", width, got, want)
		}
	}
}

func TestPadding(t *testing.T) {
	layout := Layout{{Hidden: true}, {Width: 5}, {Width: 5, AlignRight: true}}
	if before, after := layout.Padding(1, 2); before != 0 || after != 3 {
		t.Errorf("the first visible column has padding %d and %d, want 0 and 3", before, after)
	}
	if before, after := layout.Padding(2, 2); before != 5 || after != 0 {
		t.Errorf("the right-aligned column has padding %d and %d, want 5 and 0", before, after)
	}
}
