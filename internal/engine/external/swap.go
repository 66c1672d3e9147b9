package external

import "time"

// ForgetEntities marks every entity dead, for a game that has swapped its world. The new world may
// use the same ids, and its entities then get new handles.
func (b *Backend) ForgetEntities() {
	died, _ := b.ids.MarkDead(b.ids.Compare(nil, b.ids.Version()))
	b.removeOverlayRows(died)
	b.local.Pack()
	b.listing.takenAt = time.Time{}
	b.Invalidate()
}
