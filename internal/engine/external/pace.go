package external

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
)

// writesPerBatch is how many writes an in-process game is given between two looks at the clock.
const writesPerBatch = 2048

// commitPace keeps a commit to an in-process game within the command's time budget.
//
// A commit cannot simply stop at the deadline, because taking its writes back costs as much as
// making them. It therefore predicts its end from its speed so far, and gives up early.
type commitPace struct {
	meter   *budget.Meter
	started time.Time
	// done and total count writes.
	done  int
	total int
}

// check returns an error if the commit should be abandoned.
func (p *commitPace) check() error {
	limit := p.meter.Limits().Time
	spent := time.Since(p.started)
	remaining := p.total - p.done
	tooEarlyToTell := p.done == 0 || spent < limit/10
	cheaperToFinish := remaining <= p.done
	if limit == 0 || tooEarlyToTell || cheaperToFinish {
		return nil
	}
	timeToFinish := spent / time.Duration(p.done) * time.Duration(remaining)
	if timeToFinish <= max(p.meter.TimeLeft(), spent) {
		return nil
	}
	return budget.TimeError{Limit: limit}
}
