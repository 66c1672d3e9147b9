package target

import (
	"cmp"
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
)

// A sampler keeps polling a game in another process, through the world that stands for the game
// in this one. Any kind whose game has no interpreter of its own can build its source on it.
type sampler struct {
	stop func()
	// disconnect closes the connection to the game.
	disconnect func()
}

func startSampler(w *world.World, disconnect func(), report func(error)) sampler {
	return sampler{
		stop:       startLoop((*core.World)(w).Drive, loopOptions{report: report}),
		disconnect: disconnect,
	}
}

// closeWith stops sampling, closes the reader of the samples, and then disconnects from the game.
func (s sampler) closeWith(reader io.Closer) error {
	defer s.disconnect()
	s.stop()
	return reader.Close()
}

// sampledConn is a connection that samples its game until it is closed.
type sampledConn struct {
	repl.Conn
	sampler sampler
}

// openSampledConn opens a connection to w, which stands for a game. It calls disconnect if it
// fails, or else when the connection is closed.
func openSampledConn(ctx context.Context, w *world.World, options repl.Options, disconnect func()) (repl.Conn, error) {
	conn, err := repl.Open(ctx, w, options)
	if err != nil {
		disconnect()
		return nil, err
	}
	// A failed sample is not reported, because the next command will meet the same error.
	return sampledConn{Conn: conn, sampler: startSampler(w, disconnect, nil)}, nil
}

// Batch implements [repl.Batcher], so that all the reads of a screen share one snapshot.
func (c sampledConn) Batch(ctx context.Context, reads []repl.Read) (repl.Batch, error) {
	return c.Conn.(repl.Batcher).Batch(ctx, reads)
}

func (c sampledConn) Close() error { return c.sampler.closeWith(c.Conn) }

// sampledFeed is a feed of the changes between samples. It ends at the first sample that fails.
type sampledFeed struct {
	changes Feed
	sampler sampler
	// failure is cancelled when a sample fails, with that error as its cause.
	failure context.Context
}

// openSampledFeed is like openSampledConn, but starts a feed.
func openSampledFeed(ctx context.Context, w *world.World, start io.Writer, disconnect func()) (Feed, error) {
	changes, err := feed.Follow(ctx, w, start)
	if err != nil {
		disconnect()
		return nil, err
	}
	failure, fail := context.WithCancelCause(context.Background())
	return sampledFeed{
		changes: changes,
		sampler: startSampler(w, disconnect, fail),
		failure: failure,
	}, nil
}

func (f sampledFeed) Next(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(f.failure, cancel)
	defer stopWatching()

	event, err := f.changes.Next(ctx)
	if err != nil {
		err = cmp.Or(context.Cause(f.failure), err)
	}
	return event, err
}

func (f sampledFeed) Close() error { return f.sampler.closeWith(f.changes) }
