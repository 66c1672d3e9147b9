// Package budget limits the time and the memory that clients may take from a game.
//
// The game sets the [Limits]. Each command, and each run of a script system, gets a [Meter], which
// travels in its context. Code that loops checks that context, and code that allocates in
// proportion to its input asks the meter first. Work that recurs in every tick shares one
// [Allowance].
package budget

import (
	"fmt"
	"time"
)

// DefaultMemory is the memory budget of a game that sets only a time budget.
const DefaultMemory = 256 << 20

// Limits are a game's two budgets. The zero value is no limit.
type Limits struct {
	// Time is the longest that one command may hold the world.
	Time time.Duration
	// Memory is the most bytes that one command may use. It is also the most that clients and
	// script systems together may add to the world.
	Memory int
}

// NewLimits fills in the default for a memory budget that is zero. Without a time budget, there is
// no default.
func NewLimits(duration time.Duration, memory int) Limits {
	limits := Limits{Time: max(duration, 0), Memory: max(memory, 0)}
	if limits.Time > 0 && limits.Memory == 0 {
		limits.Memory = DefaultMemory
	}
	return limits
}

// PerTick returns the time that all standing work together may take in a tick. Standing work is
// script systems, breakpoints, watches and recording.
func (l Limits) PerTick() time.Duration { return l.Time / 20 }

// PerBuffer returns the size limit of data that outlives a command: the results of a request, a
// client's variables, or a feed's backlog.
func (l Limits) PerBuffer() int { return l.Memory / 4 }

// FormatBytes formats a limit for a message.
func FormatBytes(n int) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
