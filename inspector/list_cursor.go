package inspector

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// keepCursor leaves the cursor on the same item when a list is read again. key identifies an item.
func keepCursor[T any](l *ui.List, previous, current []T, key func(T) string) {
	l.Len = len(current)
	if l.Cursor < len(previous) {
		wanted := key(previous[l.Cursor])
		if i := slices.IndexFunc(current, func(item T) bool { return key(item) == wanted }); i >= 0 {
			l.Cursor = i
		}
	}
	l.MoveTo(l.Cursor)
}

// itemAt returns the item under the cursor of a list, or the zero T if there is none.
func itemAt[T any](items []T, l ui.List) (item T) {
	if l.Cursor < len(items) {
		return items[l.Cursor]
	}
	return item
}
