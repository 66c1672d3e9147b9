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

// client implements [repl.Conn].
type client struct {
	*endpoint
	session sessionParams
	lease   time.Duration
	// alive ends, with the reason, when the connection is lost or closed.
	alive    context.Context
	end      context.CancelCauseFunc
	renewing sync.WaitGroup
}

// Dial connects to a game. The target is its name or pid, "unix:PATH", or
// "http://HOST:PORT" with the token in ECSCTL_TOKEN. The game sets the budget,
// so that of the options is not used.
func Dial(ctx context.Context, target string, options repl.Options) (repl.Conn, error) {
	e, err := reach(ctx, target)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, ioTimeout, fmt.Errorf("the game has not answered for %s", ioTimeout))
	defer cancel()
	var session opened
	if err := call(ctx, e, "open", openParams{options.ReadOnly, options.HandOver}, &session); err != nil {
		e.client.CloseIdleConnections()
		return nil, fmt.Errorf("cannot attach to %s: %w", target, err)
	}
	c := &client{endpoint: e, session: sessionParams{session.Session}, lease: time.Duration(session.Lease * float64(time.Second))}
	c.alive, c.end = context.WithCancelCause(context.Background())
	c.renewing.Go(c.renew)
	return c, nil
}

// renew keeps the lease, and notices a game that has gone or frozen.
func (c *client) renew() {
	for c.alive.Err() == nil {
		ctx, cancel := context.WithTimeoutCause(c.alive, c.lease, &lost{fmt.Errorf("it has not answered for %s", c.lease)})
		err := call(ctx, c.endpoint, "renew", renewParams{c.session, true}, new(struct{}))
		cancel()
		if err != nil && !errors.Is(err, repl.ErrDisconnected) {
			err = &lost{err}
		}
		if err != nil {
			c.end(err)
		}
	}
}

// ask is a call that ends when the connection does.
func ask[R, P any](ctx context.Context, c *client, method string, params P) (result R, err error) {
	if err := context.Cause(c.alive); err != nil {
		return result, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.alive, func() { cancel(context.Cause(c.alive)) })()
	err = call(ctx, c.endpoint, method, params, &result)
	return result, err
}

func (c *client) Exec(ctx context.Context, req repl.Request) (_ []repl.Result, err error) {
	if req.Args, err = portable(req.Args); err != nil {
		return nil, err
	}
	done, err := ask[executed](ctx, c, "exec", execParams{sessionParams: c.session, Request: req, Text: &req.Text})
	if failed, ok := errors.AsType[*rpcError](err); ok && failed.Data != nil {
		done.Results = failed.Data.Results
		if failed.Data.Place != nil {
			err = failed.Data.Place
		}
	}
	return done.Results, err
}

func (c *client) Status(ctx context.Context) (repl.Status, error) {
	return ask[repl.Status](ctx, c, "status", c.session)
}

func (c *client) Complete(ctx context.Context, text string) (repl.Completion, error) {
	if secret.HasURL(text) { // its password is not for the game
		return repl.Completion{Start: len(text)}, nil
	}
	return ask[repl.Completion](ctx, c, "complete", completeParams{c.session, text})
}

// Close has nothing to report of a game that has gone: it holds nothing of ours.
func (c *client) Close() (err error) {
	if c.alive.Err() == nil {
		ctx, cancel := context.WithTimeout(context.Background(), greetingPatience)
		defer cancel()
		if err = call(ctx, c.endpoint, "close", c.session, new(struct{})); errors.Is(err, repl.ErrDisconnected) {
			err = nil
		}
	}
	c.end(errClosed)
	c.renewing.Wait()
	c.client.CloseIdleConnections()
	return err
}
