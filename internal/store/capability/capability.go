// Package capability names what a world can do, and holds the reason for each thing that it cannot.
//
// A storage backend or an engine states its [Set]. The journal, the interpreter and the inspector
// ask that set, and never ask what kind of world they have. docs/targets.md is generated from it.
package capability

// Capability is one thing that a world may be able to do.
type Capability uint8

// The capabilities. [Capability.Summary] describes each.
const (
	Edit Capability = iota
	Spawn
	Rollback
	KeepIDs
	ShareComponents
	Pause
	StopSystems
	Step
	StepByName
	Tick
	ListSystems
	SwitchSystems
	DeclaredAccess
	ScriptSystems
	SetRate
	ExactHistory
	FullHistory
	Rewind
	FullRewind
	Seek
	DirectReads

	count
)

var descriptions = [count]struct{ name, summary string }{
	Edit:            {"edit", "Its data can be edited"},
	Spawn:           {"spawn", "Entities can be spawned"},
	Rollback:        {"rollback", "A failed edit is always rolled back whole"},
	KeepIDs:         {"keepIds", "A despawned entity can return with its id"},
	ShareComponents: {"shareComponents", "A newly defined component lives with the world's data"},
	Pause:           {"pause", "`pause`, `resume`"},
	StopSystems:     {"stopSystems", "A pause stops its systems"},
	Step:            {"step", "`step`"},
	StepByName:      {"stepByName", "`step NAME`"},
	Tick:            {"tick", "`tick`"},
	ListSystems:     {"listSystems", "`systems`"},
	SwitchSystems:   {"switchSystems", "`enable`, `disable`"},
	DeclaredAccess:  {"declaredAccess", "Its systems say what they read and write"},
	ScriptSystems:   {"scriptSystems", "Script systems"},
	SetRate:         {"setRate", "`rate` is accepted"},
	ExactHistory:    {"exactHistory", "History credits each change to its system"},
	FullHistory:     {"fullHistory", "History covers every component without `record`"},
	Rewind:          {"rewind", "`back`, `rewind`"},
	FullRewind:      {"fullRewind", "Going back restores all of its state"},
	Seek:            {"seek", "It can jump to any tick, forward or back"},
	DirectReads:     {"directReads", "Reads never wait for a game's frame"},
}

// All returns every capability, in the order of the documentation.
func All() []Capability {
	all := make([]Capability, count)
	for i := range all {
		all[i] = Capability(i)
	}
	return all
}

// Named returns the capability whose String is name.
func Named(name string) (Capability, bool) {
	for c := range count {
		if c.String() == name {
			return c, true
		}
	}
	return 0, false
}

// String returns the name that c has on the wire.
func (c Capability) String() string { return descriptions[c].name }

// Summary describes c in Markdown, for the documentation.
func (c Capability) Summary() string { return descriptions[c].summary }
