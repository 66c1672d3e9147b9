// Package remote serves a world to ecsctl from inside a game, and finds and
// dials games that do.
//
//	srv, err := remote.Serve(w, "dungeon") // now `ecsctl attach dungeon` works
//	if err != nil {
//		return err
//	}
//	defer srv.Close()
//
// The game listens on a Unix socket in a directory that only its user can enter.
// TCP is opt-in and needs a token. Requests are read, parsed and answered on
// the server's goroutines. The world is locked only while a command runs, and
// for no longer than the [Budget] unless save has a very large world to copy.
//
// On the client's side, [List] finds the running games, [Dial] returns a
// [repl.Conn] to one, and [Follow] streams its changes. The protocol is JSON-RPC
// over HTTP; docs/wire-protocol.md describes it, and docs/remote.md its limits.
package remote
