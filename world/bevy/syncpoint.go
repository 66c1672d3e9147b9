package bevy

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

const (
	// minSnapshotInterval is the least time for which background reads share one snapshot.
	minSnapshotInterval = 80 * time.Millisecond
	// timePerByte paces background reads by what the game has had to serialise, to 4 MB a second.
	// The queries of a screen do not count, because their cache paces them.
	// Latency would mislead, because a request spends most of its time waiting for the end of a frame.
	timePerByte = 250 * time.Nanosecond
)

// syncPoint implements [core.SyncPoint]. It admits one client at a time. A command always gets a
// new snapshot, while background reads reuse the last one so that they do not slow the game.
type syncPoint struct {
	client *client
	lock   chan struct{} // holds a value from Enter until Leave

	snapshotStart time.Time
	receivedThen  int64 // client.received at snapshotStart
	// forScreen is set if a screen took the snapshot, which then has the entities that it follows.
	forScreen bool
}

func newSyncPoint(c *client) *syncPoint {
	return &syncPoint{client: c, lock: make(chan struct{}, 1)}
}

// Enter implements [core.SyncPoint]. Reporting gameRan makes the world take a new snapshot.
func (p *syncPoint) Enter(ctx context.Context) (gameRan bool, err error) {
	select {
	case p.lock <- struct{}{}:
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	received := p.client.received.Load()
	interval := max(minSnapshotInterval, time.Duration(received-p.receivedThen)*timePerByte)
	isFresh := time.Since(p.snapshotStart) < interval
	isConnected := p.client.disconnected.Load() == nil
	isSuitable := p.forScreen || !core.InVisit(ctx)
	if core.IsBackground(ctx) && isFresh && isConnected && isSuitable {
		return false, nil
	}
	p.snapshotStart = time.Now()
	p.receivedThen = received
	p.forScreen = core.InVisit(ctx)
	return true, nil
}

// Leave implements [core.SyncPoint].
func (p *syncPoint) Leave() { <-p.lock }
