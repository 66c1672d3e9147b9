package sqldb

import "github.com/ecsctl/ecsctl/internal/store/column"

// maxCacheBytes is how much of the world a store keeps in memory, not counting the pages that the
// current transaction edits.
const maxCacheBytes = 64 << 20

// pageCache keeps the most recently added pages from being garbage collected. It has no lookup:
// each table finds its pages through weak pointers.
type pageCache struct {
	queue []cachedPage // oldest first
	bytes int
}

type cachedPage struct {
	page  *column.Page
	bytes int // the page's size when it was added
}

// add keeps a page, and evicts the oldest pages while the cache is over its limit.
func (c *pageCache) add(page *column.Page) {
	size := page.Bytes()
	c.queue = append(c.queue, cachedPage{page: page, bytes: size})
	c.bytes += size
	for c.bytes > maxCacheBytes {
		c.bytes -= c.queue[0].bytes
		c.queue[0] = cachedPage{}
		c.queue = c.queue[1:]
	}
}
