package journal

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// NoteRewind records that a rewind has freed the entity ids from next on, which will be given out
// again.
func (s *Store) NoteRewind(next schema.Entity) { s.rewinds = append(s.rewinds, next) }

// Epoch returns the number of rewinds so far. Code that keeps a value outside the world stores the
// epoch with it, to pass to [Tx.Refresh].
func (tx *Tx) Epoch() int { return len(tx.store.rewinds) }

// Refresh updates v, a value that was read in the given epoch. It marks the entities whose spawns
// have since been rewound, so that they stay dead when their ids are reused.
func (tx *Tx) Refresh(v any, epoch int) any {
	if epoch >= tx.Epoch() {
		return v
	}
	return markRewound(v, slices.Min(tx.store.rewinds[epoch:]))
}

// markRewound returns v with [backend.Rewound] set on every entity whose id is at least from.
func markRewound(v any, from schema.Entity) any {
	return value.Map(v, func(leaf any) any {
		if e, ok := leaf.(schema.Entity); ok && e >= from {
			return e | backend.Rewound
		}
		return leaf
	})
}
