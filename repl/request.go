package repl

import "github.com/ecsctl/ecsctl/internal/lang/protocol"

// The types here and in result.go are aliases, because the interpreter shares them. Documentation
// tools do not show the fields of an alias, so each comment lists them.

// Options configures a connection.
//
//   - ReadOnly refuses every command that changes data or time.
//   - HandOver leaves the client's variables, undo list, breakpoints, watches and pause with the
//     world when the connection closes, for later clients.
//   - Budget, a duration, is the longest that one command or atomic block may hold the world before
//     it is rolled back. Zero is no limit. With a budget, a result also has at most 100,000 rows,
//     results and variables take at most 64 MiB each, and history stays within the game's limit.
//     The save command has no budget.
type Options = protocol.Options

// Request is some commands to run. Only Text is required.
//
//   - Text holds the commands.
//   - Args maps names to values that are variables for this request alone. Pass a user's value
//     here, and never as part of Text.
//   - ReadOnly applies the option of that name to this request.
//   - Background marks a refresh that no one is waiting for. It is read-only. A game with its own
//     ECS may spread it over several frames, so its results can mix data from them.
//   - Skip and MaxRows choose which rows of a find or select to return. MaxRows 0 returns all.
//   - Script selects the rules for files in place of those for the prompt: a clause may start a
//     line, and a bare expression is not a command.
//   - File and Line say where Text starts, for errors.
//   - Reload runs Text as one transaction that replaces the last version of File. See [Shell.Reload].
//   - Unlisted keeps the edits out of "export edits", as Reload also does.
//   - Sources holds a [Source] for each source command inside a block.
type Request = protocol.Request

// Source is a script that is sent with a [Request]. It says that "source Path", written in the file
// From, means the file File, whose content is Text.
type Source = protocol.Source

// Status is the state of a world.
//
//   - Tick counts the completed ticks, and MidTick is set if the next one has begun.
//   - Paused is set if time is stopped, and ReadOnly if the connection is read-only.
//   - Entities counts the living entities.
//   - Foreign is set for a game with its own ECS, which paces background reads by itself.
//   - Sampled is set for a game that is only sampled. Its time cannot be stepped by ticks or rewound.
//   - Next is the system that step would run, if one is due in this tick.
//   - Version changes whenever anything in the world does.
//   - Edits changes whenever the result of "export edits" may have.
//   - HistoryFrom is the earliest tick that rewind can reach.
//   - Stop points to a [Stop] if the world paused by itself, until time moves again.
type Status = protocol.Status

// Completion lists the ways to finish the word at the end of some text. Each of its Candidates
// replaces the text from the byte offset Start.
type Completion = protocol.Completion

// Error is a failed command. A pointer to it implements error.
//
//   - Message says what went wrong.
//   - File, Line and Column say where. Line and Column count from 1.
//   - Text is that line, and Length is the size of the part at fault. Column and Length count characters.
//   - Forceable is set if adding "force" would overrule the refusal. Message says so after its
//     last semicolon.
type Error = protocol.Error
