package brp

import (
	"context"
	"maps"
	"sync"
	"time"
)

const (
	// A refresh of the cache is followed by a rest of restPerByte for each byte of its replies, which
	// is 400 KB a second, and of restPerQuery for each query. The rest is at least minRest.
	restPerByte  = 2500 * time.Nanosecond
	restPerQuery = time.Millisecond
	minRest      = 100 * time.Millisecond
	// queryLifetime is how long a query stays in the cache after its last use.
	queryLifetime = 5 * time.Second
)

// queryCache holds the replies to a screen's queries. A query goes through all the entities, so it is
// too costly to repeat for each snapshot, and too slow to wait for. The screen is therefore given the
// last reply, while the cache refreshes its queries in the background. It sends them together, so
// that they describe one frame.
type queryCache struct {
	// send sends requests to the game, and waits for their replies.
	send func(context.Context, []request) []reply

	mu sync.Mutex
	// queries is keyed by [request.key].
	queries map[string]*cachedQuery
	// editedAt is when ecsctl last changed the game. A reply from before then is never used.
	editedAt time.Time
	// oldestUsed is the time of the oldest reply that the current snapshot has used, or zero.
	oldestUsed time.Time
	refreshing bool
	// nextRefresh is the earliest time for a refresh in the background.
	nextRefresh time.Time
}

type cachedQuery struct {
	request request
	reply   reply
	// sentAt is when the request for reply was sent. It is zero until there is a reply.
	sentAt time.Time
	usedAt time.Time
}

func newQueryCache(send func(context.Context, []request) []reply) *queryCache {
	return &queryCache{send: send, queries: map[string]*cachedQuery{}}
}

// refreshIfDue starts a refresh if one is due. It waits for the refresh only after an edit, whose
// effect the user is waiting to see.
func (c *queryCache) refreshIfDue(ctx context.Context) {
	c.mu.Lock()
	maps.DeleteFunc(c.queries, func(_ string, q *cachedQuery) bool { return time.Since(q.usedAt) > queryLifetime })
	var inUse, outdated []request
	for _, q := range c.queries {
		if !q.usedAt.Before(q.sentAt) {
			inUse = append(inUse, q.request)
		}
		if !c.isUsable(q) && time.Since(q.usedAt) <= followLifetime {
			outdated = append(outdated, q.request)
		}
	}
	isDue := !c.refreshing && !time.Now().Before(c.nextRefresh)
	inBackground := isDue && len(outdated) == 0 && len(inUse) > 0
	c.refreshing = c.refreshing || inBackground
	c.mu.Unlock()

	if len(outdated) > 0 {
		c.refresh(ctx, outdated)
	}
	if inBackground {
		go func() {
			c.refresh(context.WithoutCancel(ctx), inUse)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.refreshing = false
		}()
	}
}

func (c *queryCache) isUsable(q *cachedQuery) bool {
	return !q.sentAt.IsZero() && !q.sentAt.Before(c.editedAt)
}

// get returns a reply for each query. It waits only for those that have no usable reply.
func (c *queryCache) get(ctx context.Context, requests []request) []reply {
	replies := make([]reply, len(requests))
	var missing []request
	var missingIndexes []int

	c.mu.Lock()
	for i, req := range requests {
		key := req.key()
		q := c.queries[key]
		if q == nil {
			q = &cachedQuery{request: req}
			c.queries[key] = q
		}
		q.usedAt = time.Now()
		if !c.isUsable(q) {
			missing = append(missing, req)
			missingIndexes = append(missingIndexes, i)
			continue
		}
		replies[i] = q.reply
		if c.oldestUsed.IsZero() || q.sentAt.Before(c.oldestUsed) {
			c.oldestUsed = q.sentAt
		}
	}
	c.mu.Unlock()

	if len(missing) > 0 {
		for i, r := range c.refresh(ctx, missing) {
			replies[missingIndexes[i]] = r
		}
	}
	return replies
}

// refresh sends queries, stores their replies, and puts off the next refresh by what they cost.
func (c *queryCache) refresh(ctx context.Context, requests []request) []reply {
	sentAt := time.Now()
	replies := c.send(ctx, requests)
	var rest time.Duration
	for i, r := range replies {
		rest += restPerQuery + time.Duration(len(r.Result))*restPerByte
		replies[i].rows, _ = decodeRows(r) // The reader of the reply meets the same error.
	}
	c.store(requests, replies, sentAt)

	c.mu.Lock()
	defer c.mu.Unlock()
	if next := sentAt.Add(max(rest, minRest)); next.After(c.nextRefresh) {
		c.nextRefresh = next
	}
	return replies
}

// store keeps the replies to those of the requests that are in the cache, unless it has newer ones.
// Commands pass their replies to it too, so that the screen never goes back to before a command.
func (c *queryCache) store(requests []request, replies []reply, sentAt time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, req := range requests {
		if !req.isQuery() || replies[i].transportErr != nil {
			continue
		}
		if q := c.queries[req.key()]; q != nil && !sentAt.Before(q.sentAt) {
			q.reply = replies[i]
			q.sentAt = sentAt
		}
	}
}

// invalidate records that the game has been edited.
func (c *queryCache) invalidate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.editedAt = time.Now()
}

// forgetAge starts a snapshot, which has used no reply yet.
func (c *queryCache) forgetAge() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.oldestUsed = time.Time{}
}

// age returns the age of the oldest reply that the current snapshot has taken from the cache.
func (c *queryCache) age() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.oldestUsed.IsZero() {
		return 0
	}
	return time.Since(c.oldestUsed)
}
