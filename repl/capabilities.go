package repl

import (
	"encoding/json"

	"github.com/ecsctl/ecsctl/internal/store/capability"
)

// Capabilities says what a world cannot do, and why. Read it with [Status.Lacks]. In JSON it is an
// object that maps the name of each missing capability to the reason.
type Capabilities struct {
	set capability.Set
}

// Lacks returns why the world lacks the named capability, such as "tick" or "rewind", or "" if it
// has it. docs/targets.md lists the names.
func (s Status) Lacks(name string) string {
	c, known := capability.Named(name)
	if !known {
		return "this version of ecsctl knows no such capability"
	}
	set := s.Capabilities.set
	if set == (capability.Set{}) {
		set = s.impliedCapabilities()
	}
	return set.Reason(c)
}

// impliedCapabilities returns the capabilities of a game that does not state them.
func (s Status) impliedCapabilities() capability.Set {
	switch {
	case s.Sampled:
		return capability.Sampled(capability.Game())
	case s.Foreign:
		return capability.Game()
	}
	return capability.Owned()
}

// MarshalJSON implements [json.Marshaler].
func (c Capabilities) MarshalJSON() ([]byte, error) {
	reasons := map[string]string{}
	for _, missing := range capability.All() {
		if !c.set.Can(missing) {
			reasons[missing.String()] = c.set.Reason(missing)
		}
	}
	return json.Marshal(reasons)
}

// UnmarshalJSON implements [json.Unmarshaler]. It ignores the names that a newer game has added.
func (c *Capabilities) UnmarshalJSON(data []byte) error {
	var reasons map[string]string
	if err := json.Unmarshal(data, &reasons); err != nil {
		return err
	}
	c.set = capability.Set{}
	for name, reason := range reasons {
		if missing, known := capability.Named(name); known {
			c.set.Deny(reason, missing)
		}
	}
	return nil
}
