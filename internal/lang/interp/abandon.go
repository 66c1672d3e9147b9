package interp

// Abandon is Close for a client that has vanished, which hands nothing over. Package remote calls it.
func (s *Session) Abandon() error {
	s.world.LockState()
	s.options.HandOver = false
	s.world.Unlock()
	return s.Close()
}
