package kernel

import "github.com/ecsctl/ecsctl/internal/store/column"

// Prune removes the rows whose sort keys in v come after bound, and with orEqual also those that
// tie with it. Nil sorts last. Prune is only an optimization, and may leave some such rows.
func (m *Machine) Prune(rows *column.Mask, v, bound *Vector, descending, orEqual bool) {
	if bound.Kind != Nil || orEqual {
		rows.And(&v.Known)
	}
	r := less
	worse := m.masks.get()
	if orEqual {
		r = lessEq
	}
	if descending {
		v, bound = bound, v
	}
	if v.Kind != Nil && bound.Kind != Nil && m.compare(r, bound, v, rows, worse) {
		rows.AndNot(worse)
	}
}
