package batch

import (
	"context"
	"math"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// relistInterval is how often a host is given the chance to list its entities again.
const relistInterval = 250 * time.Millisecond

// listingState says whether a visit reuses an earlier listing of a host's entities, and how old that is.
type listingState struct {
	reused bool
	age    time.Duration
}

// checkListing returns the state of the listing. Call it during a visit.
func (r *Reader) checkListing(ctx context.Context) (listing listingState, err error) {
	if !r.world.SpreadsReads() {
		return listing, nil
	}
	err = r.world.View(ctx, func(*journal.Tx) error {
		listing.age, listing.reused = r.world.ListingAge()
		return nil
	})
	return listing, err
}

// relist lets a large host list its entities again, if its last listing has expired. A visit does
// not do that, because it cannot let the game run meanwhile. No batch waits for the listing.
func (r *Reader) relist(ctx context.Context) {
	next := r.nextRelist.Load()
	if time.Now().UnixNano() < next || !r.nextRelist.CompareAndSwap(next, math.MaxInt64) {
		return
	}
	go func() {
		_, _ = r.session.Status(context.WithoutCancel(ctx)) // The next batch reports any lasting failure.
		r.nextRelist.Store(time.Now().Add(relistInterval).UnixNano())
	}()
}
