package budget

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"
)

// Meter measures one command against its limits. A nil Meter has no limits, so callers need not
// check for one. Its methods may be called concurrently.
type Meter struct {
	ctx      context.Context
	limits   Limits
	deadline time.Time

	// reserved counts the bytes that stay in use until the command ends.
	reserved atomic.Int64
	// borrowed counts the bytes of temporary values.
	borrowed atomic.Int64
}

type meterKey struct{}

// Start returns a context that carries a new meter, and that ends when the time budget is spent.
func Start(ctx context.Context, limits Limits) (context.Context, context.CancelFunc) {
	if limits == (Limits{}) {
		return ctx, func() {}
	}
	m := &Meter{limits: limits}
	cancel := func() {}
	if limits.Time > 0 {
		m.deadline = time.Now().Add(limits.Time)
		ctx, cancel = WithTimeout(ctx, limits.Time, TimeError{limits.Time})
	}
	m.ctx = ctx
	return context.WithValue(ctx, meterKey{}, m), cancel
}

// From returns the meter that ctx carries, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// TimeError is the error of a command that has run out of time.
type TimeError struct{ Limit time.Duration }

func (e TimeError) Error() string {
	return fmt.Sprintf("this took longer than the %s that the game allows", e.Limit)
}

// MemoryError is the error of a command that would use too much memory.
type MemoryError struct{ Limit int }

func (e MemoryError) Error() string {
	return fmt.Sprintf("this needs more than the %s of memory that the game allows", FormatBytes(e.Limit))
}

// Err returns why the command must stop, or nil if it has time left and has not been cancelled.
func (m *Meter) Err() error {
	if m == nil || m.ctx.Err() == nil {
		return nil
	}
	return context.Cause(m.ctx)
}

// Limits returns the limits that the meter started with.
func (m *Meter) Limits() Limits {
	if m == nil {
		return Limits{}
	}
	return m.limits
}

// TimeLeft returns how long the command may still run.
func (m *Meter) TimeLeft() time.Duration {
	if m == nil || m.limits.Time == 0 {
		return math.MaxInt64
	}
	return time.Until(m.deadline)
}

// MemoryLeft returns how many more bytes the command may use.
func (m *Meter) MemoryLeft() int {
	if m == nil || m.limits.Memory == 0 {
		return math.MaxInt
	}
	return m.limits.Memory - int(m.reserved.Load()+m.borrowed.Load())
}

// Reserve asks for bytes that stay in use until the command ends. Call it before allocating.
func (m *Meter) Reserve(bytes int) error {
	if m == nil {
		return nil
	}
	return m.take(&m.reserved, bytes)
}

// Borrow is like [Meter.Reserve], for a temporary value. [Meter.Release] gives the bytes back.
// Building a large value takes time too, so a large request also fails if the time is spent.
func (m *Meter) Borrow(bytes int) error {
	const large = 16 << 10
	if m == nil {
		return nil
	}
	if bytes >= large {
		if err := m.Err(); err != nil {
			return err
		}
	}
	return m.take(&m.borrowed, bytes)
}

func (m *Meter) take(counter *atomic.Int64, bytes int) error {
	if bytes > m.MemoryLeft() {
		return MemoryError{m.limits.Memory}
	}
	counter.Add(int64(bytes))
	return nil
}

// Mark is a position in a meter's stack of temporary values.
type Mark int64

// Mark returns the present position, for [Meter.Release].
func (m *Meter) Mark() Mark {
	if m == nil {
		return 0
	}
	return Mark(m.borrowed.Load())
}

// BorrowedSince returns the bytes that were borrowed since mark, and not yet given back.
func (m *Meter) BorrowedSince(mark Mark) int { return int(m.Mark() - mark) }

// Release gives back everything that was borrowed since mark.
func (m *Meter) Release(mark Mark) {
	if m != nil && m.Mark() != mark {
		m.borrowed.Store(int64(mark))
	}
}

// Product multiplies a count by a size. It returns 0 if either is negative, and it saturates in
// place of overflowing, so it is safe for numbers that a client chose.
func Product(count, size int) int {
	const largest = math.MaxInt / 4
	switch {
	case count <= 0 || size <= 0:
		return 0
	case count > largest/size:
		return largest
	}
	return count * size
}
