package query

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// sifted is the outcome of one part of a scan.
type sifted struct {
	found []match
	err   error
}

var spareParts = sync.Pool{New: func() any { return new(sifted) }}

// share sifts the parts of a scan on several cores, and then yields what was found on this one.
func (f *sifter) share(parts []journal.Scanner, cores int, yield func(*match) error) error {
	f.kernels.Bind()
	results := make([]*sifted, len(parts))
	var taken atomic.Int64
	var unfinished sync.WaitGroup // of parts, not goroutines: one that is slow to start is not waited for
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
		spareParts.Put(part)
	}
	return nil
}

func (f *sifter) collect(scan journal.Scanner) (part *sifted) {
	part = spareParts.Get().(*sifted)
	defer func() {
		if cause := recover(); cause != nil { // nothing else on this goroutine would keep it from ending the game
			part.err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	part.found = part.found[:0]
	part.err = f.run(scan, true, func(found *match) error {
		part.found = append(part.found, *found)
		return nil
	})
	return part
}
