// Package link is the terminal interface's side of a [repl.Conn]. The inspector and the prompt
// use it for everything that they ask of a world:
//
//   - [Conn] wraps a connection, and replaces it when a game restarts.
//   - [Code] builds commands in which values are bound as arguments, never spliced into the text.
//   - [Monitor] follows the world's status, and each [Feed] reads its data again when that changes.
//     The cheap feeds share one request, and all are paced by the time for which they hold the game.
//   - [Watcher] reloads a script whenever it is saved.
//   - [File] tracks whether the world has unsaved changes.
//
// A Conn may be used from any goroutine. The other stateful types belong to the goroutine of the
// Bubble Tea event loop.
package link
