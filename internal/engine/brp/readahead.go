package brp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"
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

// readAhead makes a refresh of the screen take one round trip. A screen makes the same small requests
// again and again, such as for a resource, and each would wait for the end of a frame. So a snapshot
// begins by sending them all together, and their replies then also come from the same frame.
//
// It serves only the reads of a screen, which never write. Their queries go to a [queryCache].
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

// beginSnapshot forgets the old replies, and returns the requests that are likely to be repeated.
// The caller holds the lock.
func (a *readAhead) beginSnapshot() (likely []*recentRequest) {
	maps.DeleteFunc(a.requests, func(_ string, r *recentRequest) bool { return time.Since(r.usedAt) > readAheadLifetime })
	for _, r := range a.requests {
		r.reply = nil
		if r.uses > 1 && (r.size <= smallReply || r.usedIn == a.snapshot) {
			likely = append(likely, r)
		}
	}
	a.snapshot++
	slices.SortFunc(likely, func(x, y *recentRequest) int { return cmp.Compare(y.uses, x.uses) })
	return likely[:min(len(likely), maxReadAhead)]
}

// forget drops the replies that were sent ahead, because a command has made a newer snapshot.
func (a *readAhead) forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range a.requests {
		r.reply = nil
	}
}

// sendAhead starts a snapshot for the screen. It sends the requests together with those that are
// likely to follow, and returns the replies to the former.
func (c *client) sendAhead(ctx context.Context, requests []request) []reply {
	a := &c.ahead
	a.mu.Lock()
	defer a.mu.Unlock()
	likely := a.beginSnapshot()
	all := slices.Clone(requests)
	for _, r := range likely {
		all = append(all, r.request)
	}
	replies := c.send(ctx, all)
	for i, answer := range replies[len(requests):] {
		if answer.transportErr == nil {
			likely[i].reply = &answer
		}
	}
	return replies[:len(requests)]
}

// callAhead returns a reply for each request. It sends those that were not sent ahead.
func (c *client) callAhead(ctx context.Context, requests []request) []reply {
	if len(requests) > maxLearnedBatch {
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
	key := req.key()
	r := a.requests[key]
	if r == nil {
		r = &recentRequest{request: req}
		if a.requests == nil {
			a.requests = map[string]*recentRequest{}
		}
		a.requests[key] = r
	}
	if r.usedIn != a.snapshot {
		r.uses++
	}
	r.usedIn = a.snapshot
	r.usedAt = time.Now()
	return r
}
