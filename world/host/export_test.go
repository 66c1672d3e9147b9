package host

import "github.com/ecsctl/ecsctl/internal/store/backend"

// BackendOf returns what the world of h is built on.
func BackendOf(h *Host) backend.External { return h.backend }

// World returns the adapter itself, for a test to wrap.
func (m Maps[E]) World() World { return m.Host().source.game }

// World returns the adapter itself, for a test to wrap.
func (s Structs[T, E]) World() World { return s.Host().source.game }
