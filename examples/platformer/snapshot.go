package platformer

import (
	"math/rand/v2"
	"slices"
)

// snapshot is all of a game's state. With it, ecsctl can rewind across spawns and despawns, and
// take back the random numbers.
type snapshot struct {
	entities entityManager
	score    Score
	source   rand.PCG
}

func (g *Game) takeSnapshot() snapshot {
	return snapshot{entities: g.entities.clone(), score: g.score, source: g.source}
}

// restoreSnapshot copies the entities again, because ecsctl may restore one snapshot many times.
func (g *Game) restoreSnapshot(s snapshot) {
	g.entities = s.entities.clone()
	g.score = s.score
	g.source = s.source
}

// clone returns a deep copy of the manager.
func (m *entityManager) clone() entityManager {
	copied := *m
	copied.all = make([]*entity, len(m.all))
	for i, e := range m.all {
		copied.all[i] = e.clone()
	}
	return copied
}

// clone returns a deep copy of the entity.
func (e *entity) clone() *entity {
	copied := *e
	copied.Transform = clonePointer(e.Transform)
	copied.Input = clonePointer(e.Input)
	copied.BoundingBox = clonePointer(e.BoundingBox)
	copied.Gravity = clonePointer(e.Gravity)
	copied.Animation = clonePointer(e.Animation)
	copied.State = clonePointer(e.State)
	if e.Animation != nil {
		copied.Animation.Frames = slices.Clone(e.Animation.Frames)
	}
	return &copied
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
