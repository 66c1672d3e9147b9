package kernel

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// maxCachedCalls is the number of results from which a cache is emptied before the next page.
const maxCachedCalls = 4096

// callMemoized is the operation that calls the VM's function. Rows with the same arguments, which are
// common with enums and glyphs, share one call.
func (n *node) callMemoized(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	cache := m.cacheOf(n)
	cache.prepare(n, args, m.List(rows))
	cache.args = append(cache.args[:0], make([]any, len(args))...)

	return m.collect(rows, func(slot int) (any, error) {
		result := &cache.results[cache.numbers[slot]]
		if !result.known {
			for i, arg := range args {
				cache.args[i] = arg.Value(uint16(slot))
			}
			v, err := n.Apply(cache.args...)
			if err != nil {
				return nil, err
			}
			*result = callResult{value: v, known: true}
			cache.resultBytes += column.SizeOf(v)
		}
		return result.value, nil
	})
}

// formatAny is the operation for the function string. It leaves to the VM's function the values
// that toString declines.
func (n *node) formatAny(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if out := toString(m, args, rows); out != nil {
		return out
	}
	return n.callMemoized(m, args, rows)
}

// nodeCache is what one node keeps from page to page during a scan.
type nodeCache struct {
	callCache
	directory directory // the pages of the component that the node reads
	living    directory // the pages that mark the living entities
}

// cacheOf returns the cache of a node whose needsCache is set.
func (m *Machine) cacheOf(n *node) *nodeCache {
	for len(m.caches) <= n.cacheIndex {
		m.caches = append(m.caches, new(nodeCache))
	}
	return m.caches[n.cacheIndex]
}

func (c *nodeCache) reset() {
	c.forget()
	c.args = nil
	c.directory.reset()
	c.living.reset()
}

// callCache holds the results of one function.
type callCache struct {
	numbering   Numbering
	numbers     [column.PageSize]int32 // for each slot of the current page, its index in results
	results     []callResult
	resultBytes int
	bySlot      bool  // the results are indexed by slot, and so hold only for one page
	args        []any // reused for each call
}

type callResult struct {
	value any
	known bool
}

// forget empties the cache.
func (c *callCache) forget() {
	c.numbering.reset()
	clear(c.results)
	c.results = c.results[:0]
	c.resultBytes = 0
	c.bySlot = false
}

// prepare gives each slot the index of its result, which is the same wherever the arguments are.
func (c *callCache) prepare(n *node, args []*Vector, slots []uint16) {
	if c.bySlot || len(c.results) > maxCachedCalls || c.resultBytes+c.numbering.textBytes > maxText {
		c.forget()
	}
	clear(c.numbers[:])
	for i, arg := range args {
		if n.args[i].Op == plan.Const {
			continue
		}
		// Entities seldom repeat, and the bits of a Mixed value do not tell 1 from 1.0.
		// With either kind, each slot gets a call of its own.
		if arg.Kind == Entity || arg.Kind == Mixed {
			c.forget()
			c.bySlot = true
			for _, slot := range slots {
				c.numbers[slot] = int32(slot)
			}
			c.results = append(c.results, make([]callResult, column.PageSize)...)
			return
		}
		c.numbering.Extend(&c.numbers, arg, slots)
	}
	c.results = append(c.results, make([]callResult, c.numbering.Len()-len(c.results))...)
}
