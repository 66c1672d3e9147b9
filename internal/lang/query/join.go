package query

import (
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// join answers a search with an index, where a scan would test every entity. It uses a grid if it
// has a radius, a hash table if its key has a part, and otherwise looks up the entity that its probe
// gives. In any case that it cannot decide exactly, it leaves the search to a scan.
type join struct {
	env   *Env
	level int
	cond  *Program
	key   *indexKey
	// probes give the value to look up or the center of the circle. If squared is set, each of them
	// gives one coordinate.
	probes []*Program
	// repeated is set if one command is sure to run the search many times.
	repeated bool
	// usesVariables is set if the command reads a variable, as it would in the body of a loop.
	usesVariables bool

	radius    *Program
	exclusive bool // a point exactly on the circle does not match
	squared   bool // radius gives the square of the radius
	// approximate is set if the condition may round differently from the grid.
	approximate bool
	// center, if set, reads the center from the current entity of centerLevel, in place of the probe.
	center      *columnVector
	centerLevel int

	excluded *Program // gives an entity that does not match; may be nil
	needsVM  bool     // the VM must test each entity that the index finds

	// byOuter, if set, holds the matches for recent outer entities.
	byOuter *entityCache[[]schema.Entity]

	// These buffers are reused by each search.
	point   []float64
	indexes []int32
	found   []schema.Entity
}

// entityCache holds a value for each entity of one page, until [Env.InvalidateCache]. Kernels work
// through a page one expression at a time, so that is how long a shared result must last.
type entityCache[T any] struct {
	slots []cachedValue[T]
}

type cachedValue[T any] struct {
	entity     schema.Entity
	generation uint64
	value      T
}

// lookup returns the slot for e, and reports whether it holds the value of e.
func (c *entityCache[T]) lookup(env *Env, e schema.Entity) (slot *cachedValue[T], hit bool) {
	if c.slots == nil {
		c.slots = make([]cachedValue[T], column.PageSize)
	}
	slot = &c.slots[e%column.PageSize]
	return slot, e != 0 && slot.entity == e && slot.generation == env.generation
}

func (v *cachedValue[T]) set(env *Env, e schema.Entity, value T) {
	*v = cachedValue[T]{e, env.generation, value}
}

// maxCandidates returns how many of total entities the VM can test in the time that kernels scan them all.
func maxCandidates(total int) int { return max(64, total/16) }

// matches returns the entities that meet the condition, in id order. It returns false if the search
// must scan, as it must if j is nil. The result is valid until the next call.
func (j *join) matches() (found []schema.Entity, ok bool, err error) {
	// A database has indexes of its own, which serve a search that a loop repeats.
	if j == nil || j.env.vmOnly() || (!j.repeated && j.env.Tx.Durable()) {
		return nil, false, nil
	}
	if j.byOuter == nil {
		return j.search()
	}

	outer := j.env.current[j.level-1]
	slot, hit := j.byOuter.lookup(j.env, outer)
	if hit {
		return slot.value, true, nil
	}
	found, ok, err = j.search()
	const maxCached = 256
	if ok && err == nil && len(found) <= maxCached {
		slot.set(j.env, outer, append(slot.value[:0], found...))
	}
	return found, ok, err
}

func (j *join) search() (found []schema.Entity, ok bool, err error) {
	var total int
	switch {
	case j.radius != nil:
		total, ok, err = j.searchGrid()
	case j.key.part != nil:
		total, ok, err = j.searchHashTable()
	default:
		ok = j.searchByID()
	}
	needsVM := j.needsVM || j.approximate
	if !ok || err != nil || (needsVM && len(j.found) > maxCandidates(total)) {
		return nil, false, err
	}

	var excluded any
	if j.excluded != nil {
		excluded, err = j.excluded.Eval()
		if _, isEntity := excluded.(schema.Entity); !isEntity || err != nil {
			return nil, false, nil //nolint:nilerr // The scan reports the error if it reaches it.
		}
	}
	found = j.found[:0]
	for _, e := range j.found {
		j.env.checkCanceled()
		keep := excluded == nil || excluded.(schema.Entity) != e
		if keep && needsVM {
			j.env.current[j.level] = e
			keep, err = j.cond.Holds()
			if err != nil {
				return nil, false, nil //nolint:nilerr // The scan reports the error, with its entity.
			}
		}
		if keep {
			found = append(found, e)
		}
	}
	return found, true, nil
}

// searchByID puts in j.found the entity that the probe gives, if a scan would see it.
func (j *join) searchByID() (ok bool) {
	v, err := j.probes[0].Eval()
	j.found = j.found[:0]
	if e, isEntity := v.(schema.Entity); isEntity && j.env.Tx.Alive(e) && j.env.Tx.Visible(e) {
		j.found = append(j.found, e)
	}
	return err == nil
}

// searchHashTable puts in j.found the entities whose key equals the probe.
func (j *join) searchHashTable() (total int, ok bool, err error) {
	table, err := j.env.hashTableFor(j.key)
	if table == nil {
		return 0, false, err
	}
	v, err := j.probes[0].Eval()
	if err != nil || !hashesExactly(v) {
		return 0, false, nil //nolint:nilerr // The scan reports the error if it reaches it.
	}
	j.found = append(j.found[:0], table[j.env.mapKey(v)]...)
	return j.env.Tx.Len(j.key.table), true, nil
}

// hashesExactly reports whether the values that equal v are just those with the same map key. That
// is not so for NaN, nor for a number so large that its forms as integer and float print differently.
func hashesExactly(v any) bool {
	if fields, ok := asVector(v); ok {
		return !slices.ContainsFunc(fields.items, func(item any) bool { return !hashesExactly(item) })
	}
	if classOfValue(v) != aNumber {
		return true
	}
	f, _ := Float(v)
	return math.Abs(f) < 1<<53
}

// searchGrid puts in j.found the entities within the circle, in id order.
func (j *join) searchGrid() (total int, ok bool, err error) {
	j.found = j.found[:0]
	radius, ok := j.evalRadius()
	if !ok {
		return 0, false, nil
	}
	hasCenter, ok := j.evalCenter()
	if !hasCenter {
		return 0, ok, nil
	}
	g, err := j.env.gridFor(j.key, radius)
	if g == nil {
		return 0, false, err
	}

	j.indexes = g.within(j.point, radius, j.indexes[:0])
	for _, i := range j.indexes {
		if !j.exclusive || g.distance(i, j.point) < radius {
			j.found = append(j.found, g.entities[i])
		}
	}
	slices.Sort(j.found)
	return len(g.entities), true, nil
}

// maxExactRadius keeps a radius, and the coordinates of an approximate search, where a float holds
// every integer with room to spare.
const maxExactRadius = 1 << 50

// evalRadius returns the radius, or false if a grid cannot use it.
func (j *join) evalRadius() (float64, bool) {
	v, err := j.radius.Eval()
	if err != nil || classOfValue(v) != aNumber {
		return 0, false
	}
	radius, _ := Float(v)
	if j.squared {
		radius = math.Sqrt(radius)
	}
	if j.approximate {
		radius *= 1 + 1e-9
	}
	return radius, radius > minRadius && radius < maxExactRadius
}

// evalCenter puts the center in j.point. If there is none that a grid can use, ok says whether that
// is because the center is nil, so that nothing matches.
func (j *join) evalCenter() (hasCenter, ok bool) {
	j.point = j.point[:0]
	if j.center != nil {
		j.point, hasCenter = j.center.read(j.env.Tx, j.env.current[j.centerLevel], j.point)
		return hasCenter && allFinite(j.point), !hasCenter
	}
	for _, probe := range j.probes {
		v, err := probe.Eval()
		if v == nil {
			return false, err == nil
		}
		if !j.squared {
			j.point, hasCenter = j.key.vector.coordinates(v, j.point)
			return hasCenter, false
		}
		f, err := Float(v)
		if err != nil || !(math.Abs(f) < maxExactRadius) {
			return false, false
		}
		j.point = append(j.point, f)
	}
	return true, false
}

// explain describes the index, for a search that is sure to use it or for one that a loop may repeat.
func (j *join) explain() []Step {
	by := byHashTable
	switch {
	case j.radius != nil:
		by = byGrid
	case j.key.part == nil:
		by = byID
	}
	what := oneLine(j.cond.plan().Text())
	if !j.repeated {
		return []Step{{"in a loop", by, what}}
	}
	steps := []Step{{"search", by, what}}
	if j.needsVM || j.approximate {
		steps = append(steps, Step{"  recheck", byVM, "each entity that it finds"})
	}
	return steps
}

// yieldPages passes entities, which are in id order, to yield a page at a time.
func yieldPages(entities []schema.Entity, yield func(*pageMatch) error) error {
	for len(entities) > 0 {
		page, _ := column.Locate(entities[0])
		found := pageMatch{page: page, exact: true}
		for ; len(entities) > 0; entities = entities[1:] {
			n, slot := column.Locate(entities[0])
			if n != page {
				break
			}
			found.rows.Add(slot)
		}
		if err := yield(&found); err != nil {
			return err
		}
	}
	return nil
}

// matches makes e the current entity of the search, and reports whether it meets the condition.
func (s *search) matches(e schema.Entity) (bool, error) {
	s.env.current[s.level] = e
	if s.cond == nil {
		return true, nil
	}
	return s.cond.Holds()
}
