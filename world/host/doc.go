// Package host attaches ecsctl to a Go game that has its own ECS.
//
// The game describes its storage with [Maps], [Structs] or a [World] of its
// own, and keeps its loop:
//
//	h := host.Structs[Actor, int]{...}.Host()
//	srv, err := remote.Serve(h.World(), "platformer")
//	...
//	for {
//		h.Frame(dt) // clients are served here, and nowhere else
//		h.System("movement", g.movement)
//		h.System("collision", g.collision)
//		h.Always("animation", g.animate)
//		g.draw()
//	}
//
// The methods of the World are called only from within [Host.Frame] and around
// systems, on the game's goroutine, unless the game hands over a [Lock]. A panic
// in one is a client's error. docs/host.md has the rest, with glue for Ark and Donburi.
package host
