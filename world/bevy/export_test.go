package bevy

import "github.com/ecsctl/ecsctl/internal/backend"

// BackendOf is for the conformance suite.
func BackendOf(g *Game) backend.Foreign { return g.backend }
