package interp

import "github.com/ecsctl/ecsctl/internal/store/capability"

// pastCommands returns the commands that look at history, and those that keep a state and return to it.
func pastCommands() group {
	commands := []command{{
		name:        "at",
		parse:       parseAt,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"at TICK [step N] COMMAND", "at TICK [step N] { commands }"},
		summary:     "look at the world as it was",
		details:     "Runs commands on the world as it was after TICK. It does not pause the game, or move it back. A negative TICK counts back from now.",
		example:     "tick 3\nat 1 show @door\nat -2 let hp = @door.health.hp",
		notes: []string{
			"Only commands that change nothing are allowed. `save` is one of them.",
			"The world includes the edits that were made before the next tick began.",
			"With `step N`, the world is as it was after the first N system runs of TICK, as `timeline TICK` numbers them.",
			"In a recording, TICK may be any of its ticks, even a later one.",
			"A variable that `let` sets stays for later lines.",
			"Functions have their current definitions.",
		},
	}, {
		name:        "trace",
		parse:       parseTrace,
		presentOnly: true,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"trace E [since TICK] [until TICK] [limit N]"},
		summary:     "show a value at the end of each tick in history",
		details:     "`since 2 until 5` gives ticks 3, 4 and 5. `limit N` gives the last N ticks.",
		example:     "tick 3\ntrace @door.health.hp\nlet totals = trace sum(health.hp) since -2",
		notes: []string{
			"The value is nil at a tick when something that E names did not exist. A note lists those ticks.",
			"`let` and `for` can take the rows.",
		},
	}, {
		name:        "timeline",
		parse:       parseTimeline,
		presentOnly: true,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"timeline [events]", "timeline TICK"},
		summary:     "list the events in history, or the system runs of one tick",
		details:     "The events are the start of history, and the ticks at which the world was edited or stopped. A recording also has an end.",
		example:     "tick 3\ntimeline\ntimeline 2",
	}, {
		name:        "checkpoint",
		parse:       parseCheckpoint,
		needs:       []capability.Capability{capability.Edit, capability.Rewind},
		effect:      effectControl,
		placement:   outsideTransactions,
		softKeyword: true,
		usage:       []string{"checkpoint NAME"},
		summary:     "save the world's state in memory, under a name",
		details:     "`restore NAME` returns to it.",
		example:     "checkpoint start",
		notes: []string{
			"It holds the data, the ids, the clock and the state of the random numbers.",
			"All clients share it. It takes memory in the world's process until `drop checkpoint`.",
		},
	}, {
		name:        "restore",
		parse:       parseRestore,
		needs:       []capability.Capability{capability.Edit, capability.Rewind},
		effect:      effectControl,
		placement:   outsideTransactions,
		softKeyword: true,
		usage:       []string{"restore NAME"},
		summary:     "pause, and return to a checkpoint",
		details:     "It works even if history no longer reaches back that far.",
		example:     "checkpoint start\ntick 5\nlet healed = @door.health.hp\nrestore start\ndisable heal\ntick 5\nprint healed - @door.health.hp",
		notes: []string{
			"Variables and definitions that were made since stay.",
			"A game with its own ECS needs [snapshot hooks](host.md#snapshots) to take back spawns and despawns. Without " +
				"them, the command says what it did not restore.",
		},
	}, {
		name:        "checkpoints",
		parse:       listing(listCheckpoints),
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"checkpoints"},
		summary:     "list the checkpoints",
	}, {
		name:        "load",
		parse:       parseLoad,
		effect:      effectMayEdit,
		placement:   outsideSystems,
		softKeyword: true,
		takes:       argFile,
		usage:       []string{"load FILE"},
		summary:     "replace the world's data with that of a save",
		details:     "It is one edit, so one `undo` takes it back.",
		example:     "save before.json\ndespawn @orc\nload before.json",
		notes: []string{
			"The file is read where you run ecsctl, and not by the game.",
			"Components that the world lacks are defined.",
			"The command fails if a value does not fit the world's type for it.",
			"The clock and the systems stay as they are.",
		},
	}}
	return group{
		title:    "The past",
		intro:    "A TICK is a number of complete ticks since the start. A negative TICK counts back from now.",
		commands: commands,
	}
}
