package backend

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// Planner is a backend that can take over some of a query.
type Planner interface {
	// Plan returns nil to leave it all to the caller. It evaluates the constants
	// that it needs, and reads no rows. The answer is used at once, if at all.
	Plan(QuerySpec) *Pushdown
}

// QuerySpec is a search among the entities that pass a scan, as they are with the
// edits of this transaction. Nothing in it is random.
type QuerySpec struct {
	Scan
	Below schema.Entity // entities from this one on are left out
	Where []*plan.Node  // all of these are true; perhaps none
	Order []plan.Key    // ties go by id
	// Output is what the caller will work out for each match in a window, if it knows. It is only a hint.
	Output []*plan.Node
}

// Pushdown is what a backend will do of a [Question]. Any function may be nil.
// None may hide an error that the VM would meet: see [plan.Node.MayFail].
type Pushdown struct {
	// Scan stands in for [Backend.Scan], and leaves out entities that do not
	// match. The caller tests those that remain, unless Exact is set.
	Scan  func(yield func(*Batch) error) error
	Exact bool
	// Count returns how many entities match.
	Count func() (int64, error)
	// Window returns the matches in order, from number first up to end. It is used only with Count.
	Window func(first, end int64) ([]schema.Entity, error)
	// Explain describes one of the three, in lines for a person. first and end are for a window.
	Explain func(use Use, first, end int64) []string
}

// ErrDeclined is how Count, or Scan before it has yielded, leaves the question to the caller after all.
var ErrDeclined = errors.New("the backend declined the question")

// Use is one of the functions of an [Answer].
type Use uint8

// The uses.
const (
	UseScan Use = iota
	UseCount
	UseWindow
)
