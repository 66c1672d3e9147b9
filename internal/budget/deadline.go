package budget

import (
	"context"
	"time"
)

// WithTimeout is like [context.WithTimeoutCause], but the context's Err method looks at the clock.
// An ordinary context ends only once its timer has run, which is late if every processor is busy.
func WithTimeout(ctx context.Context, timeout time.Duration, cause error) (context.Context, context.CancelFunc) {
	deadline := time.Now().Add(timeout)
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, cause)
	return &punctualContext{Context: ctx, deadline: deadline}, cancel
}

type punctualContext struct {
	context.Context
	deadline time.Time
}

func (c *punctualContext) Err() error {
	if time.Until(c.deadline) <= 0 {
		<-c.Done() // The timer is due, and waiting frees this processor to run it.
	}
	return c.Context.Err()
}
