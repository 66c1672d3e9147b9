package host

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// pageReader is a [World] that can read many rows of a component faster than by calling Get for each.
// It does not ask whether their entities are still alive, so it must be safe for dead ones.
type pageReader interface {
	readPage(c int, rows pageRows, into *column.Page)
}

// pageRows lists some slots of a page, and the game's id for each slot.
type pageRows struct {
	slots []uint16
	ids   *[column.PageSize]uint64
}

// lookupsPerRun is how many entities are looked up before any of their values is copied. Nearly every
// lookup in a large map misses the processor's cache, and the misses of a tight loop overlap.
const lookupsPerRun = 64

// readMapPage copies the values that m has for the rows into a page. If V is a pointer, it copies what
// the pointers point to.
func readMapPage[M ~map[E]V, E ID, V any](m M, rows pageRows, into *column.Page) {
	holdsPointers := reflect.TypeFor[V]().Kind() == reflect.Pointer
	values := make([]V, lookupsPerRun)
	var found [lookupsPerRun]bool

	for slots := range slices.Chunk(rows.slots, lookupsPerRun) {
		for i, slot := range slots {
			values[i], found[i] = m[E(rows.ids[slot])]
		}
		for i, slot := range slots {
			value := unsafe.Pointer(&values[i])
			if holdsPointers {
				value = *(*unsafe.Pointer)(value)
			}
			if !found[i] || value == nil {
				continue
			}
			into.Put(int(slot), value)
			if holdsPointers {
				into.SetOrigin(int(slot), value)
			}
		}
	}
}
