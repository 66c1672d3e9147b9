package benchworld_test

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
)

// joined is the standard world in plain slices. Its methods are the hand-written loops that commands
// are compared with, and each group of slices is already joined for one of them.
type joined struct {
	// These slices have the entities with health.
	hp      []int64
	healthX []float64

	// These slices have the entities with a velocity.
	x, y, vx, vy []float64

	// This slice has every entity.
	allX []float64

	// These slices have the entities with an AI.
	kind  []string
	kindX []float64
}

func join(n int) *joined {
	j := &joined{}
	for e := range benchworld.Entities(n) {
		j.allX = append(j.allX, e.Position.X)
		if e.Health != nil {
			j.hp = append(j.hp, e.Health.HP)
			j.healthX = append(j.healthX, e.Position.X)
		}
		if v := e.Velocity; v != nil {
			j.x = append(j.x, e.Position.X)
			j.y = append(j.y, e.Position.Y)
			j.vx = append(j.vx, v.X)
			j.vy = append(j.vy, v.Y)
		}
		if e.AI != nil {
			j.kind = append(j.kind, e.AI.Kind)
			j.kindX = append(j.kindX, e.Position.X)
		}
	}
	return j
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// countQ counts the entities that meet Q, without a branch.
//
//go:noinline
func (j *joined) countQ() (n int64) {
	x := j.healthX[:len(j.hp)]
	for i, hp := range j.hp {
		n += bit(hp < 10) & bit(x[i] > 500)
	}
	return n
}

// update applies U.
//
//go:noinline
func (j *joined) update(dt float64) {
	// Slicing to one length removes the bounds checks from the loop.
	x, y, vx, vy := j.x, j.y[:len(j.x)], j.vx[:len(j.x)], j.vy[:len(j.x)]
	for i := range x {
		x[i] += vx[i] * dt
		y[i] += vy[i] * dt
	}
}

// lowest returns the 20 lowest x, in order.
//
//go:noinline
func (j *joined) lowest() []float64 {
	best := slices.Sorted(slices.Values(j.allX[:20]))
	for _, x := range j.allX[20:] {
		if x < best[19] {
			at, _ := slices.BinarySearch(best, x)
			best = slices.Insert(best[:19], at, x)
		}
	}
	return best
}

type tally struct {
	n   int64
	sum float64
}

// byKind counts the entities of each kind, and sums their x.
//
//go:noinline
func (j *joined) byKind() map[string]*tally {
	groups := map[string]*tally{}
	for i, kind := range j.kind {
		g := groups[kind]
		if g == nil {
			g = &tally{}
			groups[kind] = g
		}
		g.n++
		g.sum += j.kindX[i]
	}
	return groups
}

// appendRows builds the ids and the values of n entities that have one float.
//
//go:noinline
func appendRows(n int) (ids []uint64, x []float64) {
	for i := range n {
		ids = append(ids, uint64(i+1))
		x = append(x, 1)
	}
	return ids, x
}
