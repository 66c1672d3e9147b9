package core

import "context"

type backgroundKey struct{}

// Background marks a read that no user is waiting for. An external game may spread it over several frames.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsBackground reports whether ctx came from [Background].
func IsBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }

type restoringKey struct{}

// Restoring marks a transaction that puts back values from history. It may write
// fields that a command could not.
func Restoring(ctx context.Context) context.Context {
	return context.WithValue(ctx, restoringKey{}, true)
}

// IsRestoring reports whether ctx came from [Restoring].
func IsRestoring(ctx context.Context) bool { return ctx.Value(restoringKey{}) != nil }
