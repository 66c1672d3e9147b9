package engine

import (
	"strconv"
	"strings"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

// Spawner is implemented by the [backend.IDs] of an engine that can spawn. An engine whose handles
// are its ids needs none.
type Spawner interface {
	// NewHandle returns an unused handle, which a [Spawn] write may then bind to an entity.
	NewHandle() schema.Entity
}

// maxDeadIDs is how many ids of dead entities an [IDTable] remembers.
const maxDeadIDs = 1 << 18

// IDTable maps an engine's ids, which may be any strings, to handles that count up from 1. It
// implements [backend.IDs] and [Spawner], and is safe for concurrent use. The zero value is empty.
//
// An id that is a decimal number is shown as itself, such as @12. Any other entity is shown by its
// handle, such as @7h, so the engine should also report its id as its [Name].
type IDTable struct {
	mu      sync.Mutex
	last    schema.Entity
	handles map[string]schema.Entity
	entries map[schema.Entity]idEntry
	// dead has the entities that have died, oldest first.
	dead []schema.Entity
}

type idEntry struct {
	id   string
	dead bool
}

// NewHandle implements [Spawner].
func (t *IDTable) NewHandle() schema.Entity {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last++
	return t.last
}

// Handle returns the entity that has the id or last had it. An id that is new gets a new handle.
func (t *IDTable) Handle(id string) schema.Entity {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.handles[id]; e != 0 {
		return e
	}
	return t.bindNew(id)
}

// Spawned returns the handle of an entity that the game has just made. If the game has reused a
// dead entity's id, the handle is new, so that old references stay dead.
func (t *IDTable) Spawned(id string) schema.Entity {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.handles[id]; e != 0 && !t.entries[e].dead {
		return e
	}
	return t.bindNew(id)
}

// Bind notes that a [Spawn] write of e made the entity with this id.
func (t *IDTable) Bind(e schema.Entity, id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bind(e, id)
}

// Despawned notes that the entity with this id has died, and returns its handle.
func (t *IDTable) Despawned(id string) schema.Entity {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.handles[id]
	if e == 0 {
		return 0
	}
	t.entries[e] = idEntry{id: id, dead: true}
	t.dead = append(t.dead, e)
	if len(t.dead) > maxDeadIDs {
		t.forget(t.dead[0])
		t.dead = t.dead[1:]
	}
	return e
}

// ID returns the engine's id for e, if it has one.
func (t *IDTable) ID(e schema.Entity) (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry, ok := t.entries[e]
	return entry.id, ok
}

func (t *IDTable) bindNew(id string) schema.Entity {
	t.last++
	t.bind(t.last, id)
	return t.last
}

func (t *IDTable) bind(e schema.Entity, id string) {
	if t.handles == nil {
		t.handles = map[string]schema.Entity{}
		t.entries = map[schema.Entity]idEntry{}
	}
	t.handles[id] = e
	t.entries[e] = idEntry{id: id}
}

// forget drops e, unless it has come back to life.
func (t *IDTable) forget(e schema.Entity) {
	entry := t.entries[e]
	if !entry.dead {
		return
	}
	delete(t.entries, e)
	if t.handles[entry.id] == e {
		delete(t.handles, entry.id)
	}
}

// Style implements [backend.IDs].
func (*IDTable) Style() string { return backend.Sequential{}.Style() }

// Portable returns the ids for a world file, which are the handles. See [backend.Portable].
func (*IDTable) Portable() backend.IDs { return backend.Sequential{} }

// Format implements [backend.IDs]. An entity whose id has passed to another is shown by its handle.
func (t *IDTable) Format(e schema.Entity) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if entry := t.entries[e]; isDecimal(entry.id) && t.handles[entry.id] == e {
		return "@" + entry.id
	}
	return "@" + strconv.FormatUint(uint64(e&^backend.Rewound), 10) + "h"
}

// Parse implements [backend.IDs].
func (t *IDTable) Parse(text string) (schema.Entity, bool) {
	digits, isID := strings.CutPrefix(text, "@")
	digits, isHandle := strings.CutSuffix(digits, "h")
	if !isID || !isDecimal(digits) {
		return 0, false
	}
	if !isHandle {
		return t.Handle(digits), true
	}
	handle, err := strconv.ParseUint(digits, 10, 61)
	return schema.Entity(handle), err == nil && handle != 0
}

func isDecimal(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
