package interp

// pastCommands returns the commands that look at history without moving the world.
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
	}}
	return group{
		title:    "The past",
		intro:    "A TICK is a count of complete ticks. A negative one counts back from now.",
		commands: commands,
	}
}
