package query

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// partResult is the outcome of filtering one part of a scan.
type partResult struct {
	found []pageMatch
	err   error
}

var partResults = sync.Pool{New: func() any { return new(partResult) }}

// runParallel filters the parts of a scan on several goroutines. It then yields the matches in
// order, on the calling goroutine.
func (f *pageFilter) runParallel(parts []journal.Scanner, cores int, yield func(*pageMatch) error) error {
	f.kernels.Bind()
	results := make([]*partResult, len(parts))

	// The wait group counts parts and not goroutines, so one that is slow to start delays nothing.
	var unfinished sync.WaitGroup
	var taken atomic.Int64
	unfinished.Add(len(parts))
	work := func() {
		for i := taken.Add(1) - 1; i < int64(len(parts)); i = taken.Add(1) - 1 {
			results[i] = f.collect(parts[i])
			unfinished.Done()
		}
	}
	for range cores - 1 {
		go work()
	}
	work()
	unfinished.Wait()

	for _, part := range results {
		for i := 0; i < len(part.found) && part.err == nil; i++ {
			part.err = yield(&part.found[i])
		}
		if part.err != nil {
			return part.err
		}
		partResults.Put(part)
	}
	return nil
}

// collect filters one part of a scan, and returns all its matches.
func (f *pageFilter) collect(scan journal.Scanner) (part *partResult) {
	part = partResults.Get().(*partResult)
	defer func() {
		// Nothing else recovers on a worker goroutine, so a panic here would crash the game.
		if cause := recover(); cause != nil {
			part.err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	part.found = part.found[:0]
	part.err = f.run(scan, true, func(found *pageMatch) error {
		part.found = append(part.found, *found)
		return nil
	})
	return part
}
