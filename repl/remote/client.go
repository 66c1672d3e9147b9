package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/repl"
)

var errClosed = errors.New("the connection is closed")

// client is the [repl.Conn] to a game in another process.
type client struct {
	*endpoint
	session sessionParams
	// lease is how long the game keeps the session without hearing from the client.
	lease time.Duration

	// alive is cancelled when the connection is lost or closed, with the reason as its cause.
	alive      context.Context
	disconnect context.CancelCauseFunc
	// renewing waits for the goroutines of keepAlive and pin.
	renewing sync.WaitGroup
}

// Dial connects to a game. The target is the game's name or pid, "unix:PATH", or
// "http://HOST:PORT" with the token in ECSCTL_TOKEN. Dial ignores options.Budget,
// because the game sets the budget.
func Dial(ctx context.Context, target string, options repl.Options) (repl.Conn, error) {
	e, err := connectEndpoint(ctx, target)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeoutCause(ctx, ioTimeout, fmt.Errorf("the game has not answered for %s", ioTimeout))
	defer cancel()
	params := openParams{ReadOnly: options.ReadOnly, HandOver: options.HandOver}
	var opened openResult
	if err := call(ctx, e, "open", params, &opened); err != nil {
		e.httpClient.CloseIdleConnections()
		return nil, fmt.Errorf("cannot attach to %s: %w", target, err)
	}

	c := &client{
		endpoint: e,
		session:  sessionParams{Session: opened.Session},
		lease:    time.Duration(opened.Lease * float64(time.Second)),
	}
	c.alive, c.disconnect = context.WithCancelCause(context.Background())
	c.renewing.Go(c.keepAlive)
	c.renewing.Go(c.pin)
	return c, nil
}

// pin keeps the session alive while this process is suspended. If the call fails, as it does on an
// older game, the session still has its lease.
func (c *client) pin() {
	_ = call(c.alive, c.endpoint, "pin", c.session, new(struct{}))
}

// keepAlive renews the session's lease until the connection ends. The game holds each renewal open
// for a while, so the loop does not spin. A failed renewal means that the game has gone or frozen.
func (c *client) keepAlive() {
	for c.alive.Err() == nil {
		err := c.renewLease()
		if err == nil {
			continue
		}
		if !errors.Is(err, repl.ErrDisconnected) {
			err = &disconnectedError{err}
		}
		c.disconnect(err)
	}
}

func (c *client) renewLease() error {
	ctx, cancel := context.WithCancelCause(c.alive)
	defer cancel(nil)
	c.renewing.Go(func() {
		if waitAwake(ctx, c.lease) {
			cancel(&disconnectedError{fmt.Errorf("it has not answered for %s", c.lease)})
		}
	})

	start := time.Now()
	err := call(ctx, c.endpoint, "renew", renewParams{sessionParams: c.session, Hold: true}, new(struct{}))
	if wasSuspended := time.Since(start) > c.lease; wasSuspended {
		c.httpClient.CloseIdleConnections() // The game may have closed them meanwhile.
	}
	return err
}

// waitAwake waits until this process has run for the duration, and reports false if ctx ends first.
// It waits in steps, so that a suspension of any length counts as one step.
func waitAwake(ctx context.Context, duration time.Duration) bool {
	const steps = 10
	for range steps {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(duration / steps):
		}
	}
	return true
}

// callConnected is like call, but fails as soon as the connection is lost or closed.
func callConnected[R, P any](ctx context.Context, c *client, method string, params P) (result R, err error) {
	if err := context.Cause(c.alive); err != nil {
		return result, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stopWatching := context.AfterFunc(c.alive, func() { cancel(context.Cause(c.alive)) })
	defer stopWatching()

	err = call(ctx, c.endpoint, method, params, &result)
	return result, err
}

func (c *client) Exec(ctx context.Context, req repl.Request) ([]repl.Result, error) {
	args, err := wireArguments(req.Args)
	if err != nil {
		return nil, err
	}
	req.Args = args

	params := execParams{sessionParams: c.session, Request: req, Text: &req.Text}
	result, err := callConnected[execResult](ctx, c, "exec", params)
	rpcErr, ok := errors.AsType[*rpcError](err)
	if !ok || rpcErr.Data == nil {
		return result.Results, err
	}

	// A command failed. The error carries the results of the commands before it.
	if rpcErr.Data.CommandError != nil {
		err = rpcErr.Data.CommandError
	}
	return rpcErr.Data.Results, err
}

func (c *client) Status(ctx context.Context) (repl.Status, error) {
	return callConnected[repl.Status](ctx, c, "status", c.session)
}

func (c *client) Complete(ctx context.Context, text string) (repl.Completion, error) {
	// A URL may hold a password, which must not be sent to the game.
	if secret.HasURL(text) {
		return repl.Completion{Start: len(text)}, nil
	}
	return callConnected[repl.Completion](ctx, c, "complete", completeParams{sessionParams: c.session, Text: text})
}

// Close ends the session. It is no error if the game has gone, since the session went with it.
func (c *client) Close() error {
	var err error
	if c.alive.Err() == nil {
		ctx, cancel := context.WithTimeout(context.Background(), helloTimeout)
		defer cancel()
		err = call(ctx, c.endpoint, "close", c.session, new(struct{}))
		if errors.Is(err, repl.ErrDisconnected) {
			err = nil
		}
	}
	c.disconnect(errClosed)
	c.renewing.Wait()
	c.httpClient.CloseIdleConnections()
	return err
}
