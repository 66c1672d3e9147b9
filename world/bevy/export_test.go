package bevy

import "github.com/ecsctl/ecsctl/internal/store/backend"

// BackendOf returns g's backend, for the conformance suite.
func BackendOf(g *Game) backend.External { return g.backend }

// Lost reports whether g has noticed the end of its game.
func Lost(g *Game) bool { return g.client.disconnected.Load() != nil }
