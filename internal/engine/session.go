package engine

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Session is a connection to one world of an engine. Its methods are called one at a time.
//
// A session remembers what it has reported, so each delta need hold only what has changed since.
// It may always report more than that, up to a snapshot: see [Delta.Complete].
type Session interface {
	// Describe returns the facts that hold for the whole session.
	Describe() Description
	// Capabilities says what the engine can do, and why it cannot do the rest.
	Capabilities() capability.Set
	// Pull returns what has changed in the subscribed data since it was last reported. After an
	// error, nothing counts as reported. It must give up by itself if the game does not answer.
	Pull(ctx context.Context, sub Subscription) (Delta, error)
	// Apply makes the writes in order until one fails, and returns how many it made. The rows that
	// it touches count as changed, so that the next Pull shows what the game made of them.
	// A [BatchWriter] has other rules for order and failure.
	Apply(ctx context.Context, writes []Write) (int, error)
	// Close ends the session, and lets a game that it holds run on.
	Close() error
}

// Description holds the facts of a session that never change.
type Description struct {
	// Name is what the info command shows, such as "Bevy 0.19.1".
	Name string
	// IDs spells the engine's entities. If it is nil, a handle is its own id.
	IDs backend.IDs
	// PausedClock says what a pause stops if that is not the systems, such as "the game's virtual time".
	PausedClock string
	// Language is the export format that the game itself is written in, such as "ts", if that is known.
	Language string
	// NameComponent, if set, is a string component that names its entity. Deltas then carry no names.
	NameComponent *column.Layout
	// ParentComponent, if set, refers to an entity that takes its children with it when it is despawned.
	ParentComponent *column.Layout
	// AnnouncesSystems is set for a [Stepper] whose next system does not follow from the running order,
	// because it skips or repeats systems. Whenever its game waits in front of one, it yields [Delta.Next].
	AnnouncesSystems bool
	// PullsRows is set for a [Stepper] that heeds [Subscription.Rows].
	PullsRows bool
}

// NewLayout returns the layout of a component that belongs to an engine. Users cannot redefine it.
func NewLayout(c *schema.Component) *column.Layout {
	l := column.NewLayout(c)
	l.External = true
	return l
}

// Subscription says which data a reader wants.
type Subscription struct {
	// Structure asks for the schema, the systems, the clock, spawns, despawns and names. Without
	// it, a delta has only rows, and the definitions that those rows need.
	Structure bool
	// All asks for the values of every component and resource, including those that are new.
	All bool
	// Components has the components and resources whose values are wanted.
	Components []Component
	// Rows asks for some rows of other components. See [Description.PullsRows]. During a run, an
	// entity that gets a name joins its entities.
	Rows core.RowSet
	// UserDefined names the components and resources that were defined in ecsctl. If the engine
	// defines one of these names, its component replaces the user's.
	UserDefined []string
}

// Wants reports whether s asks for the values of a component or resource.
func (s Subscription) Wants(name string) bool {
	return s.All || slices.ContainsFunc(s.Components, func(c Component) bool { return c.Name == name })
}

// Component is one component or resource of a [Subscription].
type Component struct {
	Name string
	// Fields has the parts that are wanted, or is nil for the whole value. An engine may send more.
	Fields []*column.Part
}

// Op is the kind of a [Write].
type Op uint8

// The kinds of write, in the order in which one edit sends them.
const (
	// Define and Undefine are sent only to an engine with [capability.ShareComponents]. Defining a
	// name again replaces the component, and leaves it with no rows.
	Define Op = iota
	// Spawn makes an entity with no components, and binds it to the handle. The handle is that of
	// a dead entity only if the engine has [capability.KeepIDs].
	Spawn
	// Set stores a whole value, and adds the component if the entity lacks it.
	Set
	Remove
	Despawn
	Undefine
)

// Write is one change that a client asks of an engine.
type Write struct {
	Op     Op
	Entity schema.Entity
	// Component is nil for Spawn and Despawn.
	Component *column.Layout
	// Old and New are the whole value before and after. An engine can compare them, in order to
	// assign only the fields that differ.
	Old, New any
	// Adds is set if a Set adds the component.
	Adds bool

	// isCopy is set if New is a copy, such as one that undo restores, and not a value that a user gave.
	isCopy bool
}

// IsCopy reports whether New is a copy of an existing value, so that none of its fields is a mere default.
func (w Write) IsCopy() bool { return w.isCopy }
