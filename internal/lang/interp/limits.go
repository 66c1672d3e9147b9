package interp

import (
	"context"
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// These constants limit what a client can cost a game.
const (
	// maxResults limits the results of one request.
	maxResults = 100_000
	// maxObservers limits a client's breakpoints and, separately, its watches.
	maxObservers = 100
	// lockTimeout is the least time that a client waits for the world's lock before it gives up.
	lockTimeout = 5 * time.Second
	// backgroundBudgetFactor multiplies the budget of a background read of an external game,
	// because such a read spends most of its time letting the game run.
	backgroundBudgetFactor = 30
)

var errTooManyResults = fmt.Errorf("one command gives at most %d results", maxResults)

// withLockTimeout limits a wait for the world's lock. The limit grows with the budget, because
// another client may hold the lock for a whole budget.
func withLockTimeout(ctx context.Context, budget time.Duration) (context.Context, context.CancelFunc) {
	wait := max(lockTimeout, 2*budget)
	return context.WithTimeoutCause(ctx, wait, fmt.Errorf("the game has not let go of its world for %s", wait))
}

// limits returns the budgets of the session's commands. The time is the session's own, and the
// memory is the game's.
func (s *Session) limits() budget.Limits {
	game := s.world.Limits()
	if s.options.Budget == 0 && game.Time > 0 {
		return budget.Limits{} // The game has opened this session itself, with no budget.
	}
	return budget.NewLimits(s.options.Budget, game.Memory)
}

// limits returns the budgets of the client or, in a system or an observer, those of the game.
func (r *runner) limits() budget.Limits {
	if r.session != nil {
		return r.session.limits()
	}
	return r.world.Limits()
}

// byteLimit returns the size limit of the results and, separately, of the variables. Zero is no limit.
func (r *runner) byteLimit() int { return r.limits().PerBuffer() }

// charge adds the size of v to that of the results, and fails if a limit is exceeded.
func (r *runner) charge(v any) error {
	if limit := r.byteLimit(); limit > 0 {
		r.resultBytes += value.Size(v, limit-r.resultBytes)
		if r.resultBytes <= limit {
			r.resultBytes += escapeBytes(v)
		}
	}
	return r.checkResultLimits()
}

// escapeBytes returns how much the strings in v grow when JSON escapes their control characters.
func escapeBytes(v any) (extra int) {
	switch v := v.(type) {
	case string:
		for i := range len(v) {
			if v[i] < ' ' && v[i] != '\n' {
				extra += len(`u0000`)
			}
		}
	case []any:
		for _, item := range v {
			extra += escapeBytes(item)
		}
	case *schema.Object:
		extra = escapeBytes(v.Keys) + escapeBytes(v.Values)
	}
	return extra
}

// checkResultLimits fails if the results are too many or too large.
func (r *runner) checkResultLimits() error {
	if len(r.results) > maxResults {
		return errTooManyResults
	}
	if limit := r.byteLimit(); limit > 0 && r.resultBytes > limit {
		return fmt.Errorf("the game allows the results of one command %s; ask for less, as with limit or a slice",
			budget.FormatBytes(limit))
	}
	return nil
}

// hold counts the values that a block keeps while its commands run, such as the list of a loop.
// Each of those commands has a meter of its own, so no meter sees what nested blocks add up to.
func (r *runner) hold(bytes int) error {
	r.heldBytes += bytes
	if limit := r.limits().Memory; limit > 0 && r.heldBytes > limit {
		return budget.MemoryError{Limit: limit}
	}
	return nil
}

// chargeableParts returns the parts of a result that count towards the byte limit. It leaves out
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
