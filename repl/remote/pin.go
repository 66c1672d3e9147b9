package remote

import "context"

// pinSession keeps a session alive for as long as the call stays open, and answers when the session
// ends. A suspended client cannot renew its lease, but its connection stays open. That of a client
// that has died does not.
func (s *Server) pinSession(ctx context.Context, params sessionParams) (struct{}, error) {
	session, err := s.sessions.renew(params.Session, s.lease)
	if err != nil {
		return struct{}{}, err
	}
	unpin := s.sessions.pin(session)
	defer unpin()
	select {
	case <-ctx.Done():
	case <-session.ctx.Done():
	}
	return struct{}{}, nil
}
