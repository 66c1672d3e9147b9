package plan

import "github.com/ecsctl/ecsctl/schema"

// A Guard lists the events that may stop a world. A game in another process checks it, and waits for
// the real breakpoints only after such an event. A guard may match too much, but never too little.
type Guard []Trigger

// Event is what a [Trigger] waits for.
type Event string

// The events.
const (
	SystemRan      Event = "system"
	TickEnded      Event = "tick"
	SpawnOrDespawn Event = "structure"
	FieldChanged   Event = "change"
)

// Trigger matches one kind of event.
type Trigger struct {
	On Event
	// System is the system of a [SystemRan].
	System string
	// Field is what a [FieldChanged] is about. With no component it is any, and with no entity anyone's.
	Field Field
	// Where has the comparisons that must all hold after the event.
	Where []Comparison
}

// Field is a place in a component.
type Field struct {
	Component string
	// Entity is 0 for the entity that has changed.
	Entity schema.Entity
	// Path has the names of struct fields, outermost first.
	Path []string
}

// Comparison compares two operands with one of [Eq], [Ne], [Lt], [Le], [Gt] and [Ge].
type Comparison struct {
	Left  Operand
	Op    Op
	Right Operand
}

// Operand is a field if it names a component, and otherwise a constant.
type Operand struct {
	Field Field
	// Old selects the field's value from before the change.
	Old bool
	// Value is a bool, a float64 or a string.
	Value any
}
