package budget_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
)

func TestMeterGivesBackOnlyWhatWasBorrowed(t *testing.T) {
	ctx, stop := budget.Start(t.Context(), budget.Limits{Memory: 100})
	defer stop()
	meter := budget.From(ctx)
	mark := meter.Mark()
	if err := errors.Join(meter.Borrow(50), meter.Reserve(30)); err != nil {
		t.Fatal(err)
	}
	for _, bytes := range []int{21, math.MaxInt, budget.Product(math.MaxInt, math.MaxInt)} {
		if err := meter.Reserve(bytes); !errors.Is(err, budget.MemoryError{Limit: 100}) {
			t.Errorf("reserving %d bytes gave %v", bytes, err)
		}
	}
	meter.Release(mark)
	if left := meter.MemoryLeft(); left != 70 {
		t.Errorf("%d bytes are left, want 70", left)
	}
}

func TestMeterRunsOutOfTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := budget.Start(t.Context(), budget.Limits{Time: time.Second})
		defer stop()
		meter := budget.From(ctx)
		time.Sleep(999 * time.Millisecond)
		if err := meter.Err(); err != nil {
			t.Fatal(err)
		}
		<-ctx.Done()
		if err := meter.Err(); !errors.Is(err, budget.TimeError{Limit: time.Second}) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAllowance(t *testing.T) {
	type tick map[string]time.Duration
	const limit, hardLimit = 50, 1000
	over := tick{"a": 20, "b": 25, "c": 10}
	within := tick{"a": 20, "b": 25, "c": 5}
	cheap := tick{"a": 1}
	periodic := tick{"a": 1, "rare": 200}

	for name, c := range map[string]struct {
		ticks []tick
		want  string // the item that the last tick suspends
	}{
		"three overruns in a row":     {[]tick{over, over, over}, "b"},
		"a good tick starts afresh":   {[]tick{over, over, within, over, over}, ""},
		"a slow system that is rare":  {[]tick{periodic, cheap, periodic, cheap, periodic}, "rare"},
		"one tick of the whole limit": {[]tick{{"a": 1, "b": 999}}, "b"},
	} {
		var allowance budget.Allowance[string]
		for i, costs := range c.ticks {
			for item, cost := range costs {
				allowance.Charge(item, cost)
			}
			var got, want string
			if overrun := allowance.EndTick(limit, hardLimit); overrun != nil {
				got = overrun.Item
			}
			if i == len(c.ticks)-1 {
				want = c.want
			}
			if got != want {
				t.Errorf("%s: tick %d suspended %q, want %q", name, i+1, got, want)
			}
		}
	}
}

func TestATimeoutDoesNotWaitForItsTimer(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const timeout = time.Millisecond
	cause := errors.New("too late")
	ctx, stop := budget.WithTimeout(t.Context(), timeout, cause)
	defer stop()
	for start := time.Now(); time.Since(start) <= timeout; {
		// Spinning keeps the only processor from running the timer.
	}
	if err := context.Cause(ctx); !errors.Is(err, cause) {
		t.Errorf("got %v after the deadline", err)
	}
}

func TestALargeValueIsRefusedOnceTheTimeIsSpent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := budget.Start(t.Context(), budget.Limits{Time: time.Second})
		defer stop()
		time.Sleep(time.Second)
		if err := budget.From(ctx).Borrow(1 << 20); !errors.Is(err, budget.TimeError{Limit: time.Second}) {
			t.Errorf("got %v", err)
		}
	})
}
