package backend

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// External is a backend over a game's own storage, which has no transactions and which the game
// changes at any time. Edits are staged in pages and written at Commit. If Commit fails partway, it
// restores what it can and reports what it could not.
//
// It reports a read failure by calling journal.Fail, because an empty answer would be misleading.
type External interface {
	Backend
	// Layouts returns the game's components and resources, all marked External. The list only
	// grows. Passing one of these layouts to Create returns a table of the game's own data.
	Layouts() []*column.Layout
	// Spawn asks the game to create an entity, which the caller must add to Entities. An entity
	// that is not in Entities at Commit is despawned again. A dead entity cannot be revived.
	Spawn() schema.Entity
	// Invalidate tells the backend that the game has run, so everything read so far is stale.
	Invalidate()
	// NameComponent returns the writable component in which the game stores entity names, or nil.
	NameComponent() *column.Layout
	// Dependents returns the entities that the game despawns with e.
	Dependents(e schema.Entity) []schema.Entity
	// Warnings describes the edits that the last Commit could not write.
	Warnings() []string
}
