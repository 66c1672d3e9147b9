package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// The limits that docs/remote.md states.
const (
	defaultBudget  = time.Second
	defaultLease   = 10 * time.Second
	maxRequest     = 16 << 20
	maxClients     = 32
	maxConnections = 256
	minToken       = 16
	// ioTimeout bounds the reading of a request, and each write of a reply.
	ioTimeout = 30 * time.Second
	// closeGrace is how long Close lets replies and feeds drain.
	closeGrace = 500 * time.Millisecond
)

var errClosing = errors.New("the game is closing")

// Server is a world being served.
type Server struct {
	world *world.World
	name  string
	config

	socket, url string
	http        *http.Server
	cancel      context.CancelCauseFunc
	serving     sync.WaitGroup
	sessions    sessions
}

type config struct {
	readOnly       bool
	budget, lease  time.Duration
	tcp            bool
	address, token string
}

// Option configures [Serve].
type Option struct{ apply func(*config) }

// ReadOnly refuses every command that changes data or time, whatever a client asks for.
func ReadOnly() Option { return Option{func(c *config) { c.readOnly = true }} }

// Budget sets the longest that one command, atomic block or run of a script
// system may hold the world before it is rolled back. It is a second by default.
// It does not apply to save. 0 lifts this limit, and those on rows, bytes and history.
func Budget(limit time.Duration) Option {
	return Option{func(c *config) { c.budget = max(limit, 0) }}
}

// Listen also serves on a TCP address such as "127.0.0.1:7777", to clients that
// have the token, which must be 16 characters or more. Nothing is encrypted, so
// an address beyond loopback is logged as a warning.
func Listen(address, token string) Option {
	return Option{func(c *config) { c.tcp, c.address, c.token = true, address, token }}
}

// Serve makes w attachable under a name of letters, digits, "-" and "_", until
// the server is closed. It returns at once.
func Serve(w *world.World, name string, options ...Option) (*Server, error) {
	s := &Server{world: w, name: name, config: config{budget: defaultBudget, lease: defaultLease}}
	for _, o := range options {
		o.apply(&s.config)
	}
	listeners, err := s.listen()
	if err != nil {
		return nil, fmt.Errorf("cannot serve %q: %w", name, err)
	}
	repl.EnableScripts(w, repl.ScriptOptions{Budget: s.budget})

	var ctx context.Context
	ctx, s.cancel = context.WithCancelCause(context.Background())
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{$}", s.serveRPC)
	routes.HandleFunc("GET /feed", s.serveFeed)
	s.http = &http.Server{
		Handler:           s.guard(routes),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnState:         limitConnections(maxConnections),
		ReadHeaderTimeout: ioTimeout,
		IdleTimeout:       2 * ioTimeout,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          log.New(io.Discard, "", 0), // the terminal is the game's
	}
	for _, l := range listeners {
		s.serving.Go(func() { _ = s.http.Serve(l) }) // it ends only at Close
	}
	return s, nil
}

func (s *Server) listen() ([]net.Listener, error) {
	if s.tcp && len(s.token) < minToken {
		return nil, fmt.Errorf("listening on TCP needs a token of at least %d characters", minToken)
	}
	socket, err := listenPrivately(s.name)
	if err != nil {
		return nil, err
	}
	s.socket = socket.Addr().String()
	if !s.tcp {
		return []net.Listener{socket}, nil
	}
	tcp, err := net.Listen("tcp", s.address)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	s.url = "http://" + tcp.Addr().String()
	warnIfExposed(slog.Default(), tcp.Addr().(*net.TCPAddr))
	return []net.Listener{socket, tcp}, nil
}

// URL returns the address that [Listen] gave the server, as a target for ecsctl, or "".
func (s *Server) URL() string { return s.url }

// Close cancels what clients are running, releases what they hold, and removes the socket.
func (s *Server) Close() error {
	s.cancel(errClosing)
	grace, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	_ = s.http.Shutdown(grace) // whoever is still there is cut off next
	err := s.http.Close()
	s.serving.Wait()
	s.sessions.close(closeGrace)
	return err
}
