package journal

import "github.com/ecsctl/ecsctl/internal/store/capability"

// Capabilities returns what the store's world can do. The set never changes, so it needs no lock.
func (s *Store) Capabilities() *capability.Set { return &s.capabilities }

// Can reports whether the world has a capability.
func (tx *Tx) Can(c capability.Capability) bool { return tx.activeStore().capabilities.Can(c) }
