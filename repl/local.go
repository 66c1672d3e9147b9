package repl

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/engine/batch"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
)

// localConn is the [Conn] to a world in this process. It converts between the public types and
// those of the interpreter.
type localConn struct {
	session *interp.Session
	batches *batch.Reader
}

func (c *localConn) Exec(ctx context.Context, req Request) ([]Result, error) {
	results, err := c.session.Exec(ctx, internalRequest(req))
	return convertAll(results, publicResult), publicError(err)
}

func (c *localConn) Status(ctx context.Context) (Status, error) {
	status, err := c.session.Status(ctx)
	return publicStatus(status), err
}

func (c *localConn) Complete(ctx context.Context, text string) (Completion, error) {
	completion, err := c.session.Complete(ctx, text)
	return Completion(completion), err
}

func (c *localConn) Close() error { return c.session.Close() }

// Abandon closes the connection of a client that has vanished, and hands nothing over.
// Package remote calls it.
func (c *localConn) Abandon() error { return c.session.Abandon() }
