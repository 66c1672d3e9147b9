package kernel

import "github.com/ecsctl/ecsctl/internal/store/column"

// memoizedCall returns an operation that calls fn, a function that has no kernel. Rows with the
// same arguments, which are common with enums and glyphs, share one call.
func memoizedCall(fn func(args ...any) (any, error)) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		cache := &m.calls
		cache.prepare(args, m.List(rows))
		cache.args = append(cache.args[:0], make([]any, len(args))...)

		return m.collect(rows, func(slot int) (any, error) {
			result := &cache.results[cache.numbers[slot]]
			if !result.known {
				for i, arg := range args {
					cache.args[i] = arg.Value(uint16(slot))
				}
				v, err := fn(cache.args...)
				if err != nil {
					return nil, err
				}
				result.value = v
				result.known = true
			}
			return result.value, nil
		})
	}
}

// callCache holds the results of one function for one page.
type callCache struct {
	numbering Numbering
	numbers   [column.PageSize]int32 // for each slot, its index in results
	results   []callResult
	args      []any // reused for each call
}

type callResult struct {
	value any
	known bool
}

// prepare empties the cache, and gives the same number to slots whose arguments are identical.
func (c *callCache) prepare(args []*Vector, slots []uint16) {
	c.numbering.reset()
	clear(c.numbers[:])
	for _, arg := range args {
		// Entities seldom repeat, and the bits of a Mixed value do not tell 1 from 1.0.
		// With either kind, each slot gets a call of its own.
		if arg.Kind == Entity || arg.Kind == Mixed {
			for _, slot := range slots {
				c.numbers[slot] = int32(slot)
			}
			c.results = append(c.results[:0], make([]callResult, column.PageSize)...)
			return
		}
		c.numbering.Extend(&c.numbers, arg, slots)
	}
	c.results = append(c.results[:0], make([]callResult, c.numbering.Len())...)
}
