package agent

// protocolVersion is the version of docs/agent-protocol.md that this package speaks.
const protocolVersion = 1

// request is any message to an agent. Its type says which of the other fields it has.
type request struct {
	Type     string `json:"type"`
	Protocol int    `json:"protocol,omitzero"`

	Watch  *watch  `json:"watch,omitzero"`
	Writes []write `json:"writes,omitzero"`

	Lockstep bool      `json:"lockstep,omitzero"`
	Guard    []trigger `json:"guard,omitzero"`
	Replay   bool      `json:"replay,omitzero"`
	Disabled []string  `json:"disabled,omitzero"`
	System   string    `json:"system,omitzero"`
	From     *position `json:"from,omitzero"`

	Loose  bool `json:"loose,omitzero"`
	Paused bool `json:"paused,omitzero"`

	Action string `json:"action,omitzero"`
	Args   []any  `json:"args,omitzero"`
}

// watch says which data the agent is to compare.
type watch struct {
	Structure  bool     `json:"structure"`
	All        bool     `json:"all"`
	Components []string `json:"components"`
	Rows       *rowSet  `json:"rows,omitzero"`
}

// rowSet stands for the rows that some entities have in some components.
type rowSet struct {
	Components []string `json:"components"`
	IDs        []string `json:"ids"`
}

// position is where the game continues after the world has gone back.
type position struct {
	TicksBack int64  `json:"ticksBack"`
	After     string `json:"after,omitzero"`
}

// write is one edit. A spawn's ID is a placeholder, by which the rest of its request names the entity.
type write struct {
	Op        string `json:"op"`
	ID        string `json:"id,omitzero"`
	Component string `json:"component,omitzero"`
	// Old and Value are pointers, so that null differs from an absent value.
	Old   *any `json:"old,omitzero"`
	Value *any `json:"value,omitzero"`
	// Blank is the value of a new component for which a user has given no field.
	Blank any `json:"blank,omitzero"`
	// Restores is set if the value comes from history, as in an undo.
	Restores bool `json:"restores,omitzero"`
}

// reply is any message from an agent.
type reply struct {
	Type  string `json:"type"`
	Error string `json:"error"`

	Protocol int    `json:"protocol"`
	Name     string `json:"name"`
	Library  string `json:"library"`
	Language string `json:"language"`
	CanSpawn bool   `json:"canSpawn"`
	Tick     int64  `json:"tick"`
	Entities int    `json:"entities"`
	State    string `json:"state"`

	Changes changes `json:"changes"`
	Seconds float64 `json:"seconds"`
	Events  []event `json:"events"`
	Waiting bool    `json:"waiting"`

	Count   int               `json:"count"`
	Spawned map[string]string `json:"spawned"`
	Value   wireValue         `json:"value"`
}

// event is a system run, the end of a tick, or a change that the game made outside its systems.
type event struct {
	System   string  `json:"system"`
	EndsTick bool    `json:"endsTick"`
	DT       float64 `json:"dt"`
	Seconds  float64 `json:"seconds"`
	Changes  changes `json:"changes"`
}

// changes is what differs from the agent's earlier reports.
type changes struct {
	Reset      bool               `json:"reset"`
	Systems    []string           `json:"systems"`
	Actions    []string           `json:"actions"`
	Notice     string             `json:"notice"`
	Despawned  []string           `json:"despawned"`
	Spawned    []string           `json:"spawned"`
	Names      [][2]string        `json:"names"`
	Components []componentChanges `json:"components"`
}

// componentChanges has the changed rows of one component. IDs and Values are parallel.
type componentChanges struct {
	Name    string      `json:"name"`
	Type    wireValue   `json:"type"`
	Default wireValue   `json:"default"`
	IDs     []string    `json:"ids"`
	Values  []wireValue `json:"values"`
	// Fields and Numbers may replace Values. See [componentChanges.unpack].
	Fields  []string `json:"fields"`
	Numbers []byte   `json:"numbers"`
	Removed []string `json:"removed"`
}
