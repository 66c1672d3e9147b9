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

// authorize passes a request on if it has the token, or if it came over the Unix socket, whose
// directory is private. It refuses a request from a web page even if that has the token.
func (s *Server) authorize(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, viaUnixSocket := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr)
		fromBrowser := r.Header["Origin"] != nil || r.Header["Sec-Fetch-Site"] != nil
		switch {
		case fromBrowser:
			refuse(w, http.StatusForbidden, "requests from a browser page are refused")
		case !viaUnixSocket && !s.hasToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the token is missing or wrong; ecsctl takes it from "+TokenVariable)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hasToken reports whether r carries the server's token. It compares hashes in constant time, so
// that its timing reveals nothing about the token, not even the length.
func (s *Server) hasToken(r *http.Request) bool {
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	got := sha256.Sum256([]byte(token))
	want := sha256.Sum256([]byte(s.token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && isBearer
}

// warnIfExposed logs a warning if other machines may be able to reach the address.
func warnIfExposed(logger *slog.Logger, address *net.TCPAddr) {
	if !address.IP.IsLoopback() {
		logger.Warn("ecsctl is listening beyond loopback, and its token and data are not encrypted; prefer an ssh tunnel",
			"address", address)
	}
}

// limitConnections returns a callback for http.Server.ConnState that closes each new connection
// beyond the limit.
func limitConnections(limit int64) func(net.Conn, http.ConnState) {
	var open atomic.Int64
	return func(conn net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			count := open.Add(1)
			if count > limit {
				_ = conn.Close()
			}
		case http.StateClosed:
			open.Add(-1)
		}
	}
}
