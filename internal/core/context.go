package core

import "context"

type backgroundKey struct{}

// Background marks a read that no user is waiting for. An external game may spread it over several frames.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsBackground reports whether ctx came from [Background].
func IsBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }

type pollingKey struct{}

// Polling marks a read that only checks whether the world has paused, and so need not stop a game.
func Polling(ctx context.Context) context.Context { return context.WithValue(ctx, pollingKey{}, true) }

// IsPolling reports whether ctx came from [Polling].
func IsPolling(ctx context.Context) bool { return ctx.Value(pollingKey{}) != nil }

type undoingKey struct{}

// Undoing marks a transaction that takes back a user's edit, or makes it again.
func Undoing(ctx context.Context) context.Context { return context.WithValue(ctx, undoingKey{}, true) }

// IsUndoing reports whether ctx came from [Undoing].
func IsUndoing(ctx context.Context) bool { return ctx.Value(undoingKey{}) != nil }

type restoringKey struct{}

// Restoring marks a transaction that puts back values from history. It may write
// fields that a command could not.
func Restoring(ctx context.Context) context.Context {
	return context.WithValue(ctx, restoringKey{}, true)
}

// IsRestoring reports whether ctx came from [Restoring].
func IsRestoring(ctx context.Context) bool { return ctx.Value(restoringKey{}) != nil }
