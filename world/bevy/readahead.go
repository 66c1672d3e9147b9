package bevy

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

const (
	// maxReadAhead is the most requests that are sent ahead. They must all fit in one frame.
	maxReadAhead = 32
	// maxLearnedBatch is the largest batch that is sent ahead. A larger one is a survey of the world.
	maxLearnedBatch = 8
	// A request whose reply is at most smallReply bytes is sent ahead for readAheadLifetime after
	// its last use. A larger one is sent ahead only if the last snapshot used it.
	smallReply        = 8 << 10
	readAheadLifetime = 5 * time.Second
)

// readAhead makes a refresh of the screen take one round trip. A screen asks the same questions
// again and again, one after another, and each would wait for the end of a frame. So a snapshot
// begins by sending them all together, and their replies then also come from the same frame.
//
// It acts only inside a [core.World.Visit], which never writes.
type readAhead struct {
	mu sync.Mutex
	// snapshot counts the snapshots.
	snapshot int
	// requests has the recent requests, by their JSON.
	requests map[string]*recentRequest
}

type recentRequest struct {
	request request
	// reply is that of the current snapshot, or nil.
	reply *reply
	size  int
	// uses counts the snapshots that have used the request. The last was usedIn, at usedAt.
	uses   int
	usedIn int
	usedAt time.Time
}

// beginSnapshot forgets the old replies. In a visit, it then fetches the likely ones.
func (c *client) beginSnapshot(ctx context.Context) {
	a := &c.ahead
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.requests, func(_ string, r *recentRequest) bool { return time.Since(r.usedAt) > readAheadLifetime })
	var likely []*recentRequest
	for _, r := range a.requests {
		r.reply = nil
		if r.uses > 1 && (r.size <= smallReply || r.usedIn == a.snapshot) {
			likely = append(likely, r)
		}
	}
	a.snapshot++
	if !core.InVisit(ctx) {
		return
	}

	slices.SortFunc(likely, func(x, y *recentRequest) int { return cmp.Compare(y.uses, x.uses) })
	likely = likely[:min(len(likely), maxReadAhead)]
	requests := make([]request, len(likely))
	for i, r := range likely {
		requests[i] = r.request
	}
	for i, answer := range c.send(ctx, requests) {
		if answer.transportErr == nil {
			likely[i].reply = &answer
		}
	}
}

// callBatch returns a reply for each request. It sends those that were not sent ahead.
func (c *client) callBatch(ctx context.Context, requests []request) []reply {
	if !core.InVisit(ctx) || len(requests) > maxLearnedBatch {
		return c.send(ctx, requests)
	}
	a := &c.ahead
	a.mu.Lock()
	defer a.mu.Unlock()

	replies := make([]reply, len(requests))
	recent := make([]*recentRequest, len(requests))
	var missing []request
	for i, req := range requests {
		recent[i] = a.use(req)
		if recent[i].reply == nil {
			missing = append(missing, req)
		}
	}
	fetched := c.send(ctx, missing)
	for i, r := range recent {
		if r.reply != nil {
			replies[i] = *r.reply
		} else {
			replies[i], fetched = fetched[0], fetched[1:]
		}
		r.size = len(replies[i].Result)
	}
	return replies
}

// use notes that the current snapshot needs a request.
func (a *readAhead) use(req request) *recentRequest {
	key, _ := json.Marshal(req) // Sending the request reports the error.
	r := a.requests[string(key)]
	if r == nil {
		r = &recentRequest{request: req}
		if a.requests == nil {
			a.requests = map[string]*recentRequest{}
		}
		a.requests[string(key)] = r
	}
	if r.usedIn != a.snapshot {
		r.uses++
	}
	r.usedIn = a.snapshot
	r.usedAt = time.Now()
	return r
}
