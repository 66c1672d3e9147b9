package core

import (
	"context"
	"time"
)

type ageKey struct{}

// TrackAge returns a context that keeps in *age the age of the oldest data that its work has used.
func TrackAge(ctx context.Context, age *time.Duration) context.Context {
	return context.WithValue(ctx, ageKey{}, age)
}

// ReportAge tells the caller of [TrackAge], if there is one, that a read has used data of that age.
func ReportAge(ctx context.Context, age time.Duration) {
	if oldest, ok := ctx.Value(ageKey{}).(*time.Duration); ok {
		*oldest = max(*oldest, age)
	}
}

// reusesListings is a backend whose background reads may reuse an earlier listing of the entities.
type reusesListings interface {
	ListingAge() (age time.Duration, reused bool)
}

// ListingAge reports whether a background read of a large host sees an earlier listing of its
// entities, and how old that listing is. Call it inside a transaction.
func (w *World) ListingAge() (age time.Duration, reused bool) {
	if game, ok := w.store.External.(reusesListings); ok && w.SpreadsReads() {
		return game.ListingAge()
	}
	return 0, false
}
