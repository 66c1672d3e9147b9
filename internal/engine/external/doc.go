// Package external is the storage backend for a world whose data belongs to a game's own ECS.
// Package host builds on it for a Go game in this process.
//
// The [Backend] reads the game a page at a time, on demand, and caches the pages until the game
// runs again. Edits are staged in the cached pages, and Commit sends the changed rows to the game.
// A [gameid.Registry] maps the game's ids to entity handles.
//
// The game cannot store components that are defined at run time, or names that users give to
// entities. Those are kept in a local store, as an overlay on the game's data.
package external
