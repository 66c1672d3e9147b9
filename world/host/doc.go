// Package host attaches ecsctl to a Go game that has its own ECS.
//
// The game describes its storage with [Maps], [Structs] or a [World] of its
// own, and keeps its loop:
//
//	h := host.Structs[Actor, int]{...}.Host()
//	srv, err := remote.Serve(h.World(), "platformer")
//	...
//	for {
//		h.Frame(dt) // Clients are served here, and nowhere else.
//		h.System("movement", g.movement)
//		h.System("collision", g.collision)
//		h.Always("animation", g.animate)
//		g.draw()
//	}
//
// The methods of the World are called on the game's goroutine, and only from within
// [Host.Frame] and around systems, unless the game provides a [Lock]. A panic in one
// of them becomes an error for the client whose command caused it.
//
// See docs/host.md for a guide, and for `ecsctl init`, which writes the glue for Ark and Donburi.
package host
