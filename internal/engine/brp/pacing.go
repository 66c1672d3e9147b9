package brp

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

// pacer decides for how long background reads share a snapshot, so that they do not slow the game.
type pacer struct {
	client *client

	snapshotStart time.Time
	receivedThen  int64 // client.received at snapshotStart
	// forScreen is set if a screen took the snapshot, which then has the entities that it follows.
	forScreen bool
}

// begin notes the start of a snapshot.
func (p *pacer) begin(ctx context.Context) {
	p.snapshotStart = time.Now()
	p.receivedThen = p.client.received.Load()
	p.forScreen = core.InVisit(ctx)
}

// isFresh reports whether a background read may share the last snapshot.
func (p *pacer) isFresh(ctx context.Context) bool {
	received := p.client.received.Load() - p.receivedThen
	interval := max(minSnapshotInterval, time.Duration(received)*timePerByte)
	isConnected := p.client.disconnected.Load() == nil
	isSuitable := p.forScreen || !core.InVisit(ctx)
	return time.Since(p.snapshotStart) < interval && isConnected && isSuitable
}

// IsFresh implements [engine.Fetcher].
func (s *Session) IsFresh(ctx context.Context) bool { return s.pacer.isFresh(ctx) }
