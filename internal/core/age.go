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
