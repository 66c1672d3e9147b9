package external

import "time"

// ListingAge reports whether the current transaction reuses an earlier listing of the entities, and
// how old that listing is.
func (b *Backend) ListingAge() (age time.Duration, reused bool) {
	if !b.ensureCache().stale {
		return 0, false
	}
	if b.listing.takenAt.IsZero() {
		return 0, true // An edit has just listed the entities, and has then expired the listing.
	}
	return time.Since(b.listing.takenAt), true
}
