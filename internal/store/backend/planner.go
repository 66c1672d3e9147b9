package backend

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// Planner is implemented by a backend that can run parts of a query itself.
type Planner interface {
	// Plan returns nil to leave the whole query to the caller. It evaluates the constants that it
	// needs, but reads no rows. The caller uses the result immediately or not at all.
	Plan(QuerySpec) *Pushdown
}

// QuerySpec describes a query over the entities that match a scan, including the edits of the
// current transaction. None of its expressions uses random numbers.
type QuerySpec struct {
	Scan
	Below schema.Entity // entities from this one on are left out
	Where []*plan.Node  // the conditions that must all be true; may be empty
	Order []plan.Key    // ties are broken by id
	// Output lists the expressions that the caller will evaluate for each match in a window, if it
	// knows them. It is only a hint.
	Output []*plan.Node
}

// Pushdown holds the parts of a [QuerySpec] that a backend will run. Any function may be nil. None
// may hide an error that the VM would report: see [plan.Node.MayFail].
type Pushdown struct {
	// Scan replaces [Backend.Scan], and leaves out some or all of the entities that do not match.
	Scan func(yield func(*Batch) error) error
	// Exact is set if Scan yields only matches. Otherwise the caller tests each entity.
	Exact bool
	// Count returns how many entities match.
	Count func() (int64, error)
	// Window returns the matches in order, from position first up to end. It is used only together
	// with Count.
	Window func(first, end int64) ([]schema.Entity, error)
	// Explain describes how Scan, Count or Window would run, in lines for a person to read. first
	// and end apply only to a window.
	Explain func(use Use, first, end int64) []string
}

// ErrDeclined hands a query back to the caller. Count may return it, and so may Scan before it has
// yielded anything.
var ErrDeclined = errors.New("the backend declined the question")

// Use identifies one of the functions of a [Pushdown].
type Use uint8

// The uses.
const (
	UseScan Use = iota
	UseCount
	UseWindow
)
