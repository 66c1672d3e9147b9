package core

import (
	"context"
	"errors"
	"time"
)

// Clock is the little that can be done with the time of a game in another process.
type Clock interface {
	// Paused is called first whenever the game may have run.
	Paused(ctx context.Context) (bool, error)
	SetPaused(ctx context.Context, paused bool) error
	// Step has the game run the named system, or with "" whatever it likes.
	Step(ctx context.Context, system string) error
}

// ErrDisconnected is repl.ErrDisconnected.
var ErrDisconnected = errors.New("the connection to the game is lost")

// SyncPoint is how a client gets at a foreign game's data: [World.Lock] enters, and Unlock leaves.
type SyncPoint interface {
	// Enter waits until the game allows it. moved says that the game may have run since the last Leave.
	Enter(ctx context.Context) (moved bool, err error)
	Leave()
}

// FrameHooks is a foreign game's side of its world. The methods take the lock
// themselves, and are for the game's loop unless they say otherwise.
type FrameHooks interface {
	// EndFrame finishes what the last frame left of its tick. Clients may enter after it.
	EndFrame()
	// BeginFrame reports whether time moves in the frame that starts now.
	BeginFrame(dt time.Duration) bool
	// Enter reports whether the named system may run now. If so, Exit follows it.
	Enter(name string, always bool) bool
	Exit()
	// Yield is for a client that has the lock: it lets go while fn runs. Whatever
	// it returns, the client must still Unlock.
	Yield(ctx context.Context, fn func()) error
}

type backgroundKey struct{}

// Background marks reading that no one is waiting for, which a foreign game may spread over its frames.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsBackground reports whether ctx came from [Background].
func IsBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }

type restoringKey struct{}

// Restoring marks a transaction that puts back what history holds, which may be more than a command could write.
func Restoring(ctx context.Context) context.Context {
	return context.WithValue(ctx, restoringKey{}, true)
}

// IsRestoring reports whether ctx came from [Restoring].
func IsRestoring(ctx context.Context) bool { return ctx.Value(restoringKey{}) != nil }
