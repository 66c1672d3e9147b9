package interp

import (
	"context"
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// The limits on what a client can make a game hold. All but maxResults and maxProbes come with a budget.
const (
	maxResults = 100_000
	// maxBytes bounds the results of one request and, apart from those, a client's variables.
	maxBytes = 64 << 20
	// maxObservers bounds a client's breakpoints, and its watches.
	maxObservers = 100
	// lockTimeout is how long a client waits for the world's lock.
	lockTimeout = 5 * time.Second
	// backgroundStretch is how much longer a read may take that spends most of its time letting the game run.
	backgroundStretch = 30
)

var (
	errTooManyResults = fmt.Errorf("one command gives at most %d results", maxResults)
	errTooManyBytes   = fmt.Errorf("the game allows the results of one command %d MiB; ask for less, as with limit or a slice", maxBytes>>20)
)

// withLockTimeout limits a wait for the lock, which another client may have for a whole budget.
func withLockTimeout(ctx context.Context, budget time.Duration) (context.Context, context.CancelFunc) {
	wait := max(lockTimeout, 2*budget)
	return context.WithTimeoutCause(ctx, wait, fmt.Errorf("the game has not let go of its world for %s", wait))
}

// withBudget limits ctx to a budget, unless that is zero.
func withBudget(ctx context.Context, budget time.Duration) (context.Context, context.CancelFunc) {
	if budget == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, budget, fmt.Errorf("this took longer than the %s that the game allows", budget))
}

// locked calls fn with the world's lock held, and the client's budget on r.ctx.
func (r *runner) locked(fn func() error) error {
	return r.session.locked(r.ctx, func() error {
		outer, budget := r.ctx, r.session.options.Budget
		if r.request.Background && r.interp.external {
			budget *= backgroundStretch
		}
		ctx, cancel := withBudget(outer, budget)
		defer func() { r.ctx = outer; cancel() }()
		r.ctx = ctx
		return fn()
	})
}

// byteLimit returns maxBytes, or 0 if the client or system has no budget.
func (r *runner) byteLimit() int {
	if (r.session != nil && r.session.options.Budget > 0) || (r.session == nil && r.interp.budget > 0) {
		return maxBytes
	}
	return 0
}

// charge counts v towards the bytes of the results.
func (r *runner) charge(v any) error {
	if r.byteLimit() > 0 {
		r.resultBytes += value.Size(v, maxBytes-r.resultBytes)
	}
	return r.checkResultLimits()
}

func (r *runner) checkResultLimits() error {
	switch {
	case len(r.results) > maxResults:
		return errTooManyResults
	case r.resultBytes > maxBytes:
		return errTooManyBytes
	}
	return nil
}

// emit adds a result. A value or a row of a query is charged as it is made; once
// other results are too large, the next command fails.
func (r *runner) emit(result protocol.Result) {
	var parts []any
	switch result := result.(type) {
	case protocol.Entity:
		for _, c := range result.Components {
			parts = append(parts, c.Value)
		}
		for _, from := range result.Referrers {
			parts = append(parts, from.Entity, from.Path)
		}
	case protocol.Changes:
		for _, c := range result.Changes {
			parts = append(parts, c.Entity, c.Path, c.Old, c.New)
		}
	case protocol.Text:
		parts = []any{result.Text}
	case protocol.Note:
		parts = []any{result.Text}
	case protocol.Export:
		parts = []any{result.Text}
	case protocol.Snapshot:
		parts = []any{result.World}
	}
	_ = r.charge(parts)
	r.results = append(r.results, result)
}
