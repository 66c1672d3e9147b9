package platformer

import "slices"

// entityManager owns the entities. Additions and removals are deferred until flush, so that a
// system can make them while it loops over the entities.
type entityManager struct {
	// all holds the entities that were there at the last flush, and then those added since.
	all []*entity
	// flushed is the number of entities that were there at the last flush.
	flushed int
	lastID  int
}

// add returns a new entity with no components. The systems see it after the next flush.
func (m *entityManager) add(tag string) *entity {
	m.lastID++
	e := &entity{ID: m.lastID, Tag: tag, Active: true}
	m.all = append(m.all, e)
	return e
}

// destroy hides e from the systems at once. The next flush removes it.
func (e *entity) destroy() { e.Active = false }

// flush applies the deferred additions and removals.
func (m *entityManager) flush() {
	m.all = slices.DeleteFunc(m.all, func(e *entity) bool { return !e.Active })
	m.flushed = len(m.all)
}

// each yields the entities that are in play.
func (m *entityManager) each(yield func(*entity) bool) {
	for _, e := range m.all[:m.flushed] {
		if e.Active && !yield(e) {
			return
		}
	}
}
