package repl

import "context"

// Abandon is Close for a client that has vanished, which hands nothing over. Package remote calls it.
func (s *session) Abandon() error {
	_ = s.locked(context.Background(), func() error {
		s.options.HandOver = false
		return nil
	})
	return s.Close()
}
