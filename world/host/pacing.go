package host

import (
	"context"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

const (
	// backgroundSlice is how long a background read may hold up the game before it must yield.
	backgroundSlice = time.Millisecond
	// cooldownFactor is how many times longer background reads wait than they held up the game.
	// It caps their share of the game's time at 1/30.
	cooldownFactor = 29
	// maxCharge caps the time billed to one read, so that an OS stall cannot starve background reads.
	maxCharge = 16 * time.Millisecond
)

// throttle limits the share of the game's time that background reads take. It is safe for
// concurrent use.
type throttle struct {
	mu sync.Mutex
	// next is the earliest time at which a background read may start.
	next time.Time
}

// wait blocks until a background read may start.
func (t *throttle) wait(ctx context.Context) error {
	t.mu.Lock()
	delay := time.Until(t.next)
	t.mu.Unlock()
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// charge delays later background reads in proportion to how long one has held up the game.
func (t *throttle) charge(took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := time.Now(); t.next.Before(now) {
		t.next = now
	}
	t.next = t.next.Add(cooldownFactor * min(took, maxCharge))
}

// pacer implements [external.Pacer].
type pacer struct{ host *Host }

func (p pacer) IsBackground(ctx context.Context) bool { return core.IsBackground(ctx) }

func (p pacer) ShouldYield(ctx context.Context) bool {
	if !core.IsBackground(ctx) || core.InVisit(ctx) {
		return false
	}
	l := p.host.syncPoint.current
	return l != nil && time.Since(l.start) > backgroundSlice
}

func (p pacer) Yield(ctx context.Context, fn func()) error { return p.host.hooks.Yield(ctx, fn) }
