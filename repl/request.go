package repl

import (
	"fmt"
	"time"
)

// Options configures a connection.
type Options struct {
	// ReadOnly refuses every command that changes data or time.
	ReadOnly bool
	// HandOver leaves the client's variables, undo list, breakpoints, watches
	// and pause with the world when it closes, for later clients.
	HandOver bool
	// Budget, if set, is the longest that one of this client's commands or atomic
	// blocks may hold the world before it is rolled back. With a budget, a
	// result also has at most 100,000 rows, history stays within the game's limit,
	// and [ScriptOptions.Memory] applies. Save holds the world only to copy it.
	Budget time.Duration
}

// Request is some commands to run.
type Request struct {
	Text string `json:"text"`
	// Args are variables for this request alone. Pass a user's value here, never as part of Text.
	Args map[string]any `json:"args,omitempty"`
	// ReadOnly is [Options.ReadOnly] for this request.
	ReadOnly bool `json:"readOnly,omitzero"`
	// Background marks a refresh that no one is waiting for. It is read-only, and a
	// game with its own ECS may spread it over several frames, so its results can mix data from them.
	Background bool `json:"background,omitzero"`
	// Skip and MaxRows choose the rows of a find or select to return. MaxRows 0 is all.
	Skip    int `json:"skip,omitzero"`
	MaxRows int `json:"maxRows,omitzero"`

	// Script selects the rules for files in place of those for the prompt: a clause
	// may start a line, and a bare expression is not a command.
	Script bool `json:"script,omitzero"`
	// File and Line say where Text starts, for errors.
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
	// Reload runs Text as one transaction that replaces the last version of File. See [Shell.Reload].
	Reload bool `json:"reload,omitzero"`
	// Unlisted keeps the edits out of export edits, as does Reload.
	Unlisted bool `json:"unlisted,omitzero"`
	// Sources has the scripts for the source commands inside blocks.
	Sources []Source `json:"sources,omitempty"`
	// Recordings lets "save FILE.ecsrec" return a [Snapshot] that is a recording.
	Recordings bool `json:"recordings,omitzero"`

	// streams is set by a [Shell] for a save, so that it can encode the world as it writes the file.
	streams bool
}

// Source is the script that "source Path" means in the file From.
type Source struct {
	From string `json:"from"`
	Path string `json:"path"`
	File string `json:"file"`
	Text string `json:"text"`
}

// Status is the state of a world.
type Status struct {
	Tick     int64 `json:"tick"` // whole ticks completed
	MidTick  bool  `json:"midTick"`
	Paused   bool  `json:"paused"`
	ReadOnly bool  `json:"readOnly"`
	Entities int   `json:"entities"`
	// Foreign is set for a game with its own ECS, which paces background reads by itself.
	Foreign bool `json:"foreign,omitzero"`
	// Sampled is set for a game that is only sampled, whose time cannot be moved by ticks or taken back.
	Sampled bool `json:"sampled,omitzero"`
	// Next is the system that step would run, if one is due in this tick.
	Next string `json:"next"`
	// Version changes whenever anything in the world does.
	Version uint64 `json:"version"`
	// Edits changes whenever the result of "export edits" may have.
	Edits uint64 `json:"edits,omitzero"`
	// HistoryFrom is the earliest tick that rewind can reach.
	HistoryFrom int64 `json:"historyFrom"`
	// Rewinds counts the times that the world has gone back, and so may have replaced ticks of its history.
	Rewinds int `json:"rewinds,omitzero"`
	// Stop is why the world paused by itself, until time moves again.
	Stop *Stop `json:"stop,omitzero"`
	// Notice is the latest warning for all clients, such as that a slow system was suspended.
	Notice string `json:"notice,omitzero"`
	// Output is what running script systems have printed lately, or nil.
	Output *Output `json:"output,omitzero"`
	// Capabilities is zero if Foreign and Sampled imply them, or if the game is too old to state
	// them. [Status.Lacks] works in every case.
	Capabilities Capabilities `json:"lacks,omitzero"`
}

// Completion is the ways to finish the word at the end of some text.
type Completion struct {
	// Start is the offset in bytes from which a candidate replaces the text.
	Start      int      `json:"start"`
	Candidates []string `json:"candidates"`
	// Hints maps a candidate that starts a call to a line with its signature.
	Hints map[string]string `json:"hints,omitzero"`
}

// Error is a failed command.
type Error struct {
	Message string `json:"message"`
	File    string `json:"file,omitzero"`
	// Line and Column count from 1. Column and Length are in characters of Text, the line.
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Length int    `json:"length"`
	Text   string `json:"text"`
	// Forceable means that force would overrule the refusal. Message says so after its last semicolon.
	Forceable bool `json:"forceable,omitzero"`
	// Assertion is set if the command was an assert whose condition did not hold.
	Assertion *Assertion `json:"assertion,omitzero"`
}

func (e *Error) Error() string {
	if e.File == "" {
		return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}
