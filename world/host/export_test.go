package host

import "github.com/ecsctl/ecsctl/internal/backend"

// BackendOf returns what the world of h is built on.
func BackendOf(h *Host) backend.Foreign { return h.backend }
