package remote

import (
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
)

// guard lets a request through if it came over the socket, whose directory is
// private, or has the token. A web page gets nowhere even with the token.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, private := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr)
		switch {
		case r.Header["Origin"] != nil || r.Header["Sec-Fetch-Site"] != nil:
			refuse(w, http.StatusForbidden, "requests from a browser page are refused")
		case !private && !s.hasToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the token is missing or wrong; ecsctl takes it from "+TokenVariable)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hasToken compares hashes, so that the time taken does not give away even the length.
func (s *Server) hasToken(r *http.Request) bool {
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && ok
}

func warnIfExposed(logger *slog.Logger, address *net.TCPAddr) {
	if !address.IP.IsLoopback() {
		logger.Warn("ecsctl is listening beyond loopback, and its token and data are not encrypted; prefer an ssh tunnel", "address", address)
	}
}

// limitConnections returns an http.Server.ConnState that hangs up on those beyond the limit.
func limitConnections(limit int64) func(net.Conn, http.ConnState) {
	var open atomic.Int64
	return func(c net.Conn, state http.ConnState) {
		switch {
		case state == http.StateNew && open.Add(1) > limit:
			_ = c.Close()
		case state == http.StateClosed:
			open.Add(-1)
		}
	}
}
