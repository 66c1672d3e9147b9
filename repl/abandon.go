package repl

// Abandon is Close for a client that has vanished, which hands nothing over. Package remote calls it.
func (s *session) Abandon() error {
	s.control.LockState()
	s.options.HandOver = false
	s.control.Unlock()
	return s.Close()
}
