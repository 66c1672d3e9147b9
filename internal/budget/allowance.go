package budget

import (
	"slices"
	"time"
)

// MaxOverruns is how many ticks in a row may exceed the allowance before an item is suspended.
const MaxOverruns = 3

// Allowance adds up the time that items of standing work take in each tick, and decides which one
// to suspend. The zero value is ready to use. It is not safe for concurrent use.
type Allowance[Item comparable] struct {
	// items lists the items that have run in this tick, in the order of their first run.
	items []Item
	costs map[Item]time.Duration
	spent time.Duration
	// overruns counts, for each item, its consecutive runs in ticks that exceeded the allowance.
	// Counting by item also catches a slow system that runs only now and then.
	overruns map[Item]int
}

// Charge adds to the time that item has taken in this tick.
func (a *Allowance[Item]) Charge(item Item, took time.Duration) {
	if a.costs == nil {
		a.costs = map[Item]time.Duration{}
		a.overruns = map[Item]int{}
	}
	if _, charged := a.costs[item]; !charged {
		a.items = append(a.items, item)
	}
	a.costs[item] += took
	a.spent += took
}

// Spent returns the time that all items have taken in this tick.
func (a *Allowance[Item]) Spent() time.Duration { return a.spent }

// Overrun describes the tick that exceeded the allowance once too often.
type Overrun[Item comparable] struct {
	// Item is the most expensive item, and Cost is the time that it took.
	Item Item
	Cost time.Duration
}

// EndTick compares the tick's total with limit, and starts the next tick. It returns the item to
// suspend, or nil. A total that reaches hardLimit gets no second chance.
func (a *Allowance[Item]) EndTick(limit, hardLimit time.Duration) *Overrun[Item] {
	defer a.reset()
	if a.spent <= limit {
		for _, item := range a.items {
			delete(a.overruns, item)
		}
		return nil
	}

	worst := &Overrun[Item]{}
	for _, item := range a.items {
		a.overruns[item]++
		if a.costs[item] > worst.Cost {
			worst.Item = item
			worst.Cost = a.costs[item]
		}
	}
	tooOften := slices.ContainsFunc(a.items, func(item Item) bool { return a.overruns[item] >= MaxOverruns })
	if !tooOften && a.spent < hardLimit {
		return nil
	}
	clear(a.overruns)
	return worst
}

func (a *Allowance[Item]) reset() {
	clear(a.items)
	a.items = a.items[:0]
	clear(a.costs)
	a.spent = 0
}
