package bevy

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

const (
	// minSnapshotInterval is the least time for which background reads share one snapshot.
	minSnapshotInterval = 100 * time.Millisecond
	// idleFactor sets how long background reads leave the game alone after a snapshot, as a
	// multiple of the time that the snapshot's requests took.
	idleFactor = 4
)

// syncPoint implements [core.SyncPoint]. It admits one client at a time. A command always gets a
// new snapshot, while background reads reuse the last one so that they do not slow the game.
type syncPoint struct {
	client *client
	lock   chan struct{} // holds a value from Enter until Leave

	snapshotStart time.Time
	waitTimeThen  int64 // client.waitTime at snapshotStart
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
	waitTime := p.client.waitTime.Load()
	snapshotCost := time.Duration(waitTime - p.waitTimeThen)
	interval := max(minSnapshotInterval, (1+idleFactor)*snapshotCost)
	isFresh := time.Since(p.snapshotStart) < interval
	isConnected := p.client.disconnected.Load() == nil
	if core.IsBackground(ctx) && isFresh && isConnected {
		return false, nil
	}
	p.snapshotStart = time.Now()
	p.waitTimeThen = waitTime
	return true, nil
}

// Leave implements [core.SyncPoint].
func (p *syncPoint) Leave() { <-p.lock }
