package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file charges expressions to the memory budget. An operation borrows what it may allocate
// before it runs. When an evaluation ends, only the size of its result stays borrowed.
//
// A function cannot be interrupted, so bounding its memory also bounds its time.

// meter returns the meter of the running command, which may be nil.
func (env *Env) meter() *budget.Meter {
	if env.Tx == nil {
		return nil
	}
	return env.Tx.Meter
}

// keepOnly gives back everything that was borrowed since mark, except the memory of v.
func keepOnly(meter *budget.Meter, mark budget.Mark, v any) error {
	meter.Release(mark)
	switch v.(type) {
	case string, []any, *schema.Object:
		return meter.Borrow(value.Content(v, meter.MemoryLeft()))
	}
	return nil
}

// chargeCompile charges for one compiled operation. It aborts the transaction if the budget is spent.
func (env *Env) chargeCompile() {
	const bytesPerOperation = 512
	meter := env.meter()
	if err := cmp.Or(meter.Err(), meter.Reserve(bytesPerOperation)); err != nil {
		journal.Fail("%w", err)
	}
}

// nonAllocating lists the functions that take a text or a collection, and build nothing large.
var nonAllocating = []string{"len", "type", "get", "first", "last", "min", "max", "sum", "avg", "mean", "int", "float"}

// metered returns a function like f.run that first borrows the memory that the call may need.
// Every function is metered unless it is known to need none.
func metered(name string, f function) func(*Env, []any) (any, error) {
	if f.maxArgs == 0 || f.argClass == aNumber || f.argClass == anEntity || slices.Contains(nonAllocating, name) {
		return f.run
	}
	return func(env *Env, args []any) (any, error) {
		meter := env.meter()
		if meter == nil {
			return f.run(env, args)
		}
		mark := meter.Mark()
		if err := meter.Borrow(callBytes(name, args, meter.MemoryLeft())); err != nil {
			return nil, err
		}
		result, err := f.run(env, args)
		if err != nil {
			meter.Release(mark)
			return nil, err
		}
		return result, keepOnly(meter, mark, result)
	}
}

// callBytes estimates the memory that a call needs. It stops counting soon after limit.
func callBytes(name string, args []any, limit int) int {
	size := 0
	for _, arg := range args {
		size += value.Size(arg, limit)
	}
	// copies is how many times its arguments a function may allocate. Most convert their arguments,
	// build a result, and convert that.
	copies := 4
	switch name {
	case "string", "toJSON", "uniq", "merge", "fromPairs", "toPairs", "sort", "median":
		copies = 8
	case "fromJSON":
		copies = 64 // Two bytes of JSON can be an item of a list.
	}
	return budget.Product(size, copies) + expansionBytes(name, args)
}

// expansionBytes estimates the result of a function that can give far more than it takes. It
// returns 0 for the other functions, and for arguments of the wrong type.
func expansionBytes(name string, args []any) int {
	if len(args) < 2 {
		return 0
	}
	first, _ := args[0].(string)
	second, _ := args[1].(string)
	switch name {
	case "repeat":
		times, _ := Float(args[1])
		return budget.Product(int(min(times, math.MaxInt32)), len(first))
	case "split", "splitAfter":
		return budget.Product(strings.Count(first, second)+1, 4*value.PartBytes)
	case "join":
		items, _ := args[0].([]any)
		return budget.Product(len(items), len(second))
	case "replace":
		if len(args) > 2 {
			replacement, _ := args[2].(string)
			return budget.Product(strings.Count(first, second), len(replacement))
		}
	}
	return 0
}

// arithmetic is [Arithmetic], but it first borrows the memory for joining two texts or lists.
func (env *Env) arithmetic(operator string, a, b any) (any, error) {
	if bytes := ownBytes(a); bytes >= 0 {
		if err := env.meter().Borrow(bytes + ownBytes(b)); err != nil {
			return nil, err
		}
	}
	return Arithmetic(operator, a, b)
}

// ownBytes returns the size of a shallow copy of a text or a list, or -1 for any other value.
func ownBytes(v any) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case []any:
		return len(v) * value.PartBytes
	}
	return -1
}

// regexpBytes estimates the memory of a compiled regular expression.
func regexpBytes(pattern string) int {
	const (
		bytesPerInstruction = 256
		// A counted repeat, such as a{1000}, compiles to that many copies of what it repeats.
		bytesPerRepeatedByte = 40 * 1000
	)
	if strings.Contains(pattern, "{") {
		return budget.Product(len(pattern), bytesPerRepeatedByte)
	}
	return budget.Product(len(pattern), bytesPerInstruction)
}

// endIteration gives back what one iteration of the named function has borrowed since mark. The
// closure's result stays borrowed if the function collects the results.
func endIteration(meter *budget.Meter, mark budget.Mark, name string, result any) error {
	meter.Release(mark)
	switch name {
	case "map", "sum", "sortBy", "groupBy":
		return meter.Borrow(value.Size(result, meter.MemoryLeft()))
	case "reduce":
		// An accumulator that holds itself twice doubles in size without allocating.
		defer meter.Release(mark)
		return meter.Borrow(value.Size(result, meter.MemoryLeft()))
	}
	return nil
}
