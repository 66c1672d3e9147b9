package agent

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/coder/websocket"
)

// subprotocol is the WebSocket subprotocol of a page. It offers its token as a second one.
const subprotocol = "ecsctl"

var (
	validToken   = regexp.MustCompile(`^[\w-]{16,}$`)
	loopbackHost = regexp.MustCompile(`^(([\w-]+\.)*localhost|127\.0\.0\.1|\[::1\])(:\d+)?$`)
)

// Listener waits on loopback for a page, which cannot listen itself. The page is only ever an
// agent: it answers requests, and can send none.
type Listener struct {
	token   string
	address string
	server  *http.Server
	// pages passes each page that has connected to a call of Dial.
	pages chan net.Conn
}

// Listen listens on a port of 127.0.0.1, for local pages that have the token.
func Listen(port uint16, token string) (*Listener, error) {
	if !validToken.MatchString(token) {
		return nil, errors.New(`a token has at least 16 letters, digits, "-" or "_"`)
	}
	tcp, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	l := &Listener{token: token, address: tcp.Addr().String(), pages: make(chan net.Conn)}
	l.server = &http.Server{
		Handler:           http.HandlerFunc(l.serve),
		ReadHeaderTimeout: replyTimeout,
		ErrorLog:          log.New(io.Discard, "", 0), // The terminal belongs to the inspector.
	}
	go func() { _ = l.server.Serve(tcp) }() // Serve returns only at Close.
	return l, nil
}

// Address returns the HOST:PORT on which l listens.
func (l *Listener) Address() string { return l.address }

// Close stops listening. The pages that Dial has returned stay connected.
func (l *Listener) Close() error { return l.server.Close() }

// Dial is a [Dialer] that waits for a page to connect.
func (l *Listener) Dial(ctx context.Context) (net.Conn, error) {
	select {
	case page := <-l.pages:
		return page, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(reloadTimeout):
		return nil, fmt.Errorf("no local page with the token has connected to %s for %s", l.address, reloadTimeout)
	}
}

func (l *Listener) serve(w http.ResponseWriter, r *http.Request) {
	if !hasLocalOrigin(r) || !loopbackHost.MatchString(r.Host) || !l.hasToken(r) {
		http.Error(w, "only a local page with the token may connect", http.StatusForbidden)
		return
	}
	// The origin has been checked above. The library's own check would refuse a page on another port.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, InsecureSkipVerify: true})
	if err != nil {
		return // Accept has written the response.
	}
	page := pageConn{websocket.NetConn(context.Background(), socket, websocket.MessageText), socket}
	select {
	case l.pages <- page:
	case <-time.After(time.Second):
		_ = page.Close() // Nobody is waiting for a page. It will dial again.
	}
}

// hasLocalOrigin reports whether r comes from a page on loopback, or from a program such as Node.
// A browser always sends an Origin, and a program does not.
func hasLocalOrigin(r *http.Request) bool {
	if r.Header.Values("Origin") == nil {
		return true
	}
	scheme, host, _ := strings.Cut(r.Header.Get("Origin"), "://")
	return (scheme == "http" || scheme == "https") && loopbackHost.MatchString(host)
}

func (l *Listener) hasToken(r *http.Request) bool {
	for offered := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if subtle.ConstantTimeCompare([]byte(strings.TrimSpace(offered)), []byte("token."+l.token)) == 1 {
			return true
		}
	}
	return false
}

// pageConn is a page's stream. Closing it does not wait for the page to agree.
type pageConn struct {
	net.Conn
	socket *websocket.Conn
}

func (p pageConn) Close() error { return p.socket.CloseNow() }
