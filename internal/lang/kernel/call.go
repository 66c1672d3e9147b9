package kernel

import "github.com/ecsctl/ecsctl/internal/store/column"

// applying returns the operation that calls a function which has no kernel. Rows
// with the same arguments, as those of an enum or a glyph are, share one call.
func applying(fn func(args ...any) (any, error)) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		c := &m.calls
		c.number(args, m.List(rows))
		c.args = append(c.args[:0], make([]any, len(args))...)
		return m.box(rows, func(slot int) (any, error) {
			outcome := &c.outcomes[c.numbers[slot]]
			if !outcome.known {
				for i, arg := range args {
					c.args[i] = arg.Value(uint16(slot))
				}
				v, err := fn(c.args...)
				if err != nil {
					return nil, err
				}
				outcome.value, outcome.known = v, true
			}
			return outcome.value, nil
		})
	}
}

// calls is the outcomes of one function in one page.
type calls struct {
	numbering Numbering
	numbers   [column.PageSize]int32
	outcomes  []outcome // by number
	args      []any
}

type outcome struct {
	value any
	known bool
}

// number gives one number to the slots whose arguments are the very same.
func (c *calls) number(args []*Vector, slots []uint16) {
	c.numbering.reset()
	clear(c.numbers[:])
	for _, arg := range args {
		if arg.Kind == Entity || arg.Kind == Mixed { // the first are seldom alike, and the second hide their kinds
			for _, slot := range slots {
				c.numbers[slot] = int32(slot)
			}
			c.outcomes = append(c.outcomes[:0], make([]outcome, column.PageSize)...)
			return
		}
		c.numbering.Extend(&c.numbers, arg, slots)
	}
	c.outcomes = append(c.outcomes[:0], make([]outcome, c.numbering.Len())...)
}
