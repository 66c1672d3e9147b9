package interp

import (
	"context"
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// These constants limit what a client can cost a game.
const (
	// maxResults limits the results of one request.
	maxResults = 100_000
	// maxBytes limits the size of one request's results and, separately, of a client's variables.
	// It applies only where there is a budget.
	maxBytes = 64 << 20
	// maxObservers limits a client's breakpoints and, separately, its watches.
	maxObservers = 100
	// lockTimeout is the least time that a client waits for the world's lock before it gives up.
	lockTimeout = 5 * time.Second
	// backgroundBudgetFactor multiplies the budget of a background read of an external game,
	// because such a read spends most of its time letting the game run.
	backgroundBudgetFactor = 30
)

var (
	errTooManyResults = fmt.Errorf("one command gives at most %d results", maxResults)
	errTooManyBytes   = fmt.Errorf("the game allows the results of one command %d MiB; ask for less, as with limit or a slice", maxBytes>>20)
)

// withLockTimeout limits a wait for the world's lock. The limit grows with the budget, because
// another client may hold the lock for a whole budget.
func withLockTimeout(ctx context.Context, budget time.Duration) (context.Context, context.CancelFunc) {
	wait := max(lockTimeout, 2*budget)
	return context.WithTimeoutCause(ctx, wait, fmt.Errorf("the game has not let go of its world for %s", wait))
}

// withBudget limits ctx to a budget, unless the budget is zero.
func withBudget(ctx context.Context, budget time.Duration) (context.Context, context.CancelFunc) {
	if budget == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, budget, fmt.Errorf("this took longer than the %s that the game allows", budget))
}

// byteLimit returns maxBytes, or 0 if the client or system has no budget.
func (r *runner) byteLimit() int {
	budget := r.interp.budget
	if r.session != nil {
		budget = r.session.options.Budget
	}
	if budget > 0 {
		return maxBytes
	}
	return 0
}

// charge adds the size of v to that of the results, and fails if a limit is exceeded.
func (r *runner) charge(v any) error {
	if r.byteLimit() > 0 {
		r.resultBytes += value.Size(v, maxBytes-r.resultBytes)
	}
	return r.checkResultLimits()
}

// checkResultLimits fails if the results are too many or too large.
func (r *runner) checkResultLimits() error {
	switch {
	case len(r.results) > maxResults:
		return errTooManyResults
	case r.resultBytes > maxBytes:
		return errTooManyBytes
	}
	return nil
}

// chargeableParts returns the parts of a result that count towards maxBytes. It leaves out
// values and rows, which are charged as they are produced.
func chargeableParts(result message.Result) []any {
	var parts []any
	switch result := result.(type) {
	case message.Entity:
		for _, c := range result.Components {
			parts = append(parts, c.Value)
		}
		for _, from := range result.Referrers {
			parts = append(parts, from.Entity, from.Path)
		}
	case message.Changes:
		for _, c := range result.Changes {
			parts = append(parts, c.Entity, c.Path, c.Old, c.New)
		}
	case message.Text:
		parts = []any{result.Text}
	case message.Note:
		parts = []any{result.Text}
	case message.Export:
		parts = []any{result.Text}
	case message.Snapshot:
		parts = []any{result.World}
	}
	return parts
}
