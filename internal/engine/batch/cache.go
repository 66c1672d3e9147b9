package batch

import (
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// The cache is emptied when it has maxCachedReads reads. It takes none longer than maxCachedText.
const (
	maxCachedReads = 64
	maxCachedText  = 4 << 10
)

// readCache keeps compiled reads by their text. A screen sends the same reads many times a second,
// and compiling one can hold the game for longer than running it does.
type readCache struct {
	mu    sync.Mutex
	reads map[string]*cachedRead
}

type cachedRead struct {
	*interp.Read
	// slowUntil is the time until which the read counts as too slow for a visit.
	slowUntil time.Time
}

// take returns a read for the request, which no other batch can use until it is put back.
func (c *readCache) take(session *interp.Session, req message.Request) (*cachedRead, error) {
	c.mu.Lock()
	cached := c.reads[req.Text]
	delete(c.reads, req.Text)
	c.mu.Unlock()

	if cached != nil && cached.Reusable() {
		cached.Reuse(req)
		return cached, nil
	}
	parsed, err := session.ParseRead(req)
	fresh := &cachedRead{Read: parsed}
	if cached != nil {
		fresh.slowUntil = cached.slowUntil
	}
	return fresh, err
}

func (c *readCache) put(text string, read *cachedRead) {
	if len(text) > maxCachedText {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reads == nil || len(c.reads) == maxCachedReads {
		c.reads = map[string]*cachedRead{}
	}
	c.reads[text] = read
}
