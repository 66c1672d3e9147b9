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
	"runtime"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/socketdir"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// The limits that docs/remote.md states.
const (
	defaultBudget   = time.Second
	defaultLease    = 10 * time.Second
	maxRequestBytes = 16 << 20
	maxClients      = 32
	maxConnections  = 256
	minTokenLength  = 16
	// ioTimeout bounds the reading of a request, and each write of a reply.
	ioTimeout = 30 * time.Second
	// closeGrace is how long Close lets replies and feeds drain.
	closeGrace = 500 * time.Millisecond
)

var errClosing = errors.New("the game is closing")

// Server serves one world to ecsctl's clients.
type Server struct {
	world *world.World
	name  string
	config

	socketPath string
	// url is the address for TCP clients, or "" if there is none.
	url        string
	httpServer *http.Server
	// cancel cancels the context of every request.
	cancel context.CancelCauseFunc
	// serving waits for the goroutines that accept connections.
	serving  sync.WaitGroup
	sessions sessionTable
}

// config is what the options of Serve set.
type config struct {
	readOnly bool
	budget   time.Duration
	// memory is the memory budget, or 0 for the default.
	memory int
	// lease is how long a session lasts without a request from its client.
	lease time.Duration

	// tcp is true if the server also listens at address, for clients that have the token.
	tcp     bool
	address string
	token   string
}

// Option configures [Serve].
type Option struct{ apply func(*config) }

// ReadOnly refuses every command that changes data or time, whatever a client asks for.
func ReadOnly() Option { return Option{func(c *config) { c.readOnly = true }} }

// Budget sets the longest that one command or atomic block may hold the world
// before it is rolled back. It is a second by default. Script systems,
// breakpoints, watches and recording share a twentieth of it in each tick.
// A limit of 0 removes this limit, and also the limits on rows and history, and
// the default of [Memory].
func Budget(limit time.Duration) Option {
	return Option{func(c *config) { c.budget = max(limit, 0) }}
}

// Memory sets the most bytes that one command may use, and the most that clients
// and script systems together may add to the world. It is 256 MiB by default.
// A command's results, a client's variables and a feed's backlog may each take a
// quarter of it.
func Memory(bytes int) Option {
	return Option{func(c *config) { c.memory = max(bytes, 0) }}
}

// Listen also serves on a TCP address such as "127.0.0.1:7777", to clients that
// have the token, which must be 16 characters or more. Nothing is encrypted, so
// an address beyond loopback is logged as a warning.
func Listen(address, token string) Option {
	return Option{func(c *config) {
		c.tcp = true
		c.address = address
		c.token = token
	}}
}

// Serve makes w attachable under a name of letters, digits, "-" and "_", until
// the server is closed. It returns at once. On WebAssembly it serves nothing.
func Serve(w *world.World, name string, options ...Option) (*Server, error) {
	s := &Server{
		world:  w,
		name:   name,
		config: config{budget: defaultBudget, lease: defaultLease},
	}
	for _, option := range options {
		option.apply(&s.config)
	}
	listeners, err := s.listen()
	if err != nil {
		return nil, fmt.Errorf("cannot serve %q: %w", name, err)
	}
	repl.EnableScripts(w, repl.ScriptOptions{Budget: s.budget, Memory: s.memory})

	var ctx context.Context
	ctx, s.cancel = context.WithCancelCause(context.Background())
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{$}", s.serveRPC)
	routes.HandleFunc("GET /feed", s.serveFeed)
	s.httpServer = &http.Server{
		Handler:           s.authorize(routes),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnState:         limitConnections(maxConnections),
		ReadHeaderTimeout: ioTimeout,
		IdleTimeout:       2 * ioTimeout,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          log.New(io.Discard, "", 0), // The terminal belongs to the game.
	}
	for _, listener := range listeners {
		s.serving.Go(func() { _ = s.httpServer.Serve(listener) }) // Serve returns only at Close.
	}
	return s, nil
}

// listen opens the Unix socket and, if the options ask for it, the TCP port.
func (s *Server) listen() ([]net.Listener, error) {
	if s.tcp && len(s.token) < minTokenLength {
		return nil, fmt.Errorf("listening on TCP needs a token of at least %d characters", minTokenLength)
	}
	if runtime.GOARCH == "wasm" {
		return nil, nil // WebAssembly cannot listen, and the game must run all the same.
	}
	socket, err := socketdir.Listen(s.name)
	if err != nil {
		return nil, err
	}
	s.socketPath = socket.Addr().String()
	if !s.tcp {
		return []net.Listener{socket}, nil
	}

	// Keep-alive probes close the connections of a vanished machine within about one lease.
	probes := net.KeepAliveConfig{Enable: true, Idle: 4 * time.Second, Interval: 2 * time.Second, Count: 3}
	listenConfig := net.ListenConfig{KeepAliveConfig: probes}
	tcp, err := listenConfig.Listen(context.Background(), "tcp", s.address)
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
	_ = s.httpServer.Shutdown(grace) // Close cuts off the clients that remain after the grace period.
	err := s.httpServer.Close()
	s.serving.Wait()
	s.sessions.close(closeGrace)
	return err
}
