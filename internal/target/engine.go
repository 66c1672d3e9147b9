package target

import (
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// engineSource is the source of a game whose interpreter runs in this process. It connects to the
// game, and returns the game's world with the function that disconnects.
type engineSource func(ctx context.Context) (w *world.World, disconnect func(), err error)

// sessionSource returns the source of an engine that implements [engine.Session].
func sessionSource(dial func(context.Context) (engine.Session, error)) engineSource {
	return func(ctx context.Context) (*world.World, func(), error) {
		session, err := dial(ctx)
		if err != nil {
			return nil, nil, err
		}
		driver, err := engine.Open(ctx, session)
		if err != nil {
			return nil, nil, err
		}
		disconnect := func() { _ = driver.Close() } // The game may be gone already.
		return (*world.World)(driver.World()), disconnect, nil
	}
}

func (connect engineSource) dial(ctx context.Context, options repl.Options) (repl.Conn, error) {
	w, disconnect, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	return openSampledConn(ctx, w, options, disconnect)
}

func (connect engineSource) follow(ctx context.Context, start io.Writer) (Feed, error) {
	w, disconnect, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	return openSampledFeed(ctx, w, start, disconnect)
}
