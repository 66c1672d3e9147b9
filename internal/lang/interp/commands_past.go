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
		details: "It runs commands that change nothing, `save` among them, and neither pauses nor moves the game. The world is as " +
			"it was just before the next tick began or, with `step`, after N system runs of that tick. A variable that `let` " +
			"sets stays for later lines. Functions are today's.",
		example: "tick 3\nat 1 show @door\nat -2 let hp = @door.health.hp",
	}, {
		name:        "trace",
		parse:       parseTrace,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"trace E [since TICK] [until TICK]"},
		summary:     "show a value at the end of each tick in history",
		details: "`since 2 until 5` gives ticks 3, 4 and 5. The value is nil at a tick when E named something that did not " +
			"yet exist. `let` and `for` take the rows.",
		example: "tick 3\ntrace @door.health.hp\nlet totals = trace sum(health.hp) since -2",
	}, {
		name:        "timeline",
		parse:       parseTimeline,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"timeline [events]", "timeline TICK"},
		summary:     "list where history starts and the ticks with edits or stops, or the system runs of one tick",
		example:     "tick 3\ntimeline\ntimeline 2",
	}, {
		name:        "checkpoint",
		parse:       parseCheckpoint,
		needs:       []capability.Capability{capability.Edit, capability.Rewind},
		effect:      effectControl,
		placement:   outsideTransactions,
		softKeyword: true,
		usage:       []string{"checkpoint NAME"},
		summary:     "keep the world's state under a name",
		details:     "It holds the data, ids, clock and random state, in the world's memory, until `drop checkpoint`. All clients share it.",
		example:     "checkpoint start",
	}, {
		name:        "restore",
		parse:       parseRestore,
		needs:       []capability.Capability{capability.Edit, capability.Rewind},
		effect:      effectControl,
		placement:   outsideTransactions,
		softKeyword: true,
		usage:       []string{"restore NAME"},
		summary:     "pause, and return to a checkpoint",
		details: "It works whatever history still holds. Variables and definitions made since stay. A game with its own ECS " +
			"needs [hooks](host.md#snapshots) to take back spawns and despawns; without them, it says what was not restored.",
		example: "checkpoint start\ntick 5\nlet healed = @door.health.hp\nrestore start\ndisable heal\ntick 5\nprint healed - @door.health.hp",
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
		details: "It is one edit, and one undo. The client reads the file. Components that the world lacks are defined, and a " +
			"value that does not fit the world's type fails the command. The clock and the systems stay as they are.",
		example: "save before.json\ndespawn @orc\nload before.json",
	}}
	return group{
		title:    "The past",
		intro:    "A TICK is a count of complete ticks. A negative one counts back from now.",
		commands: commands,
	}
}
