package interp

import "github.com/ecsctl/ecsctl/internal/store/capability"

// timeCommands returns the commands that run systems and debug them.
func timeCommands() group {
	commands := []command{{
		name:      "system",
		parse:     parseSystem,
		needs:     []capability.Capability{capability.ScriptSystems},
		effect:    effectEdit,
		placement: outsideSystems,
		usage:     []string{"system NAME [reads A, …] [writes B, …] [every DURATION] [always] [parallel] [before|after OTHER] { commands }"},
		summary:   "define a system",
		details: "Each run is one transaction, in which commands see earlier ones' writes, but queries do not see the entities " +
			"that it spawned. Access is inferred; if `reads` or `writes` is given, touching anything else fails the run. " +
			"`always` also runs while paused. `parallel` lets it run beside others that do not conflict; it may then not " +
			"spawn, despawn or name. Outer variables are captured by value. Defining again replaces it in place.",
		example: "system drift every 3 ticks after heal {\n  set position.x += dt where ai\n}",
	}, {
		name:      "pause",
		parse:     withoutArguments(pause),
		needs:     []capability.Capability{capability.Pause},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"pause"},
		summary:   "stop time",
		details:   "A game resumes when the client that paused it leaves, unless that was `ecsctl run`.",
	}, {
		name:      "resume",
		parse:     withoutArguments(resume),
		needs:     []capability.Capability{capability.Pause},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"resume"},
		summary:   "let time run, from where it stopped",
	}, {
		name:      "enable",
		parse:     parseToggle(true, "enabled"),
		needs:     []capability.Capability{capability.SwitchSystems},
		effect:    effectEdit,
		placement: outsideSystems,
		skipsUndo: true,
		takes:     argSystem,
		usage:     []string{"enable NAME, …"},
		summary:   "switch systems on",
		example:   "enable heal",
	}, {
		name:      "disable",
		parse:     parseToggle(false, "disabled"),
		needs:     []capability.Capability{capability.SwitchSystems},
		effect:    effectEdit,
		placement: outsideSystems,
		skipsUndo: true,
		takes:     argSystem,
		usage:     []string{"disable NAME, …"},
		summary:   "switch systems off",
		example:   "disable heal",
	}, {
		name:      "step",
		parse:     parseStep,
		needs:     []capability.Capability{capability.Step},
		effect:    effectControl,
		placement: outsideTransactions,
		takes:     argSystem,
		usage:     []string{"step [NAME]"},
		summary:   "run one system and show what it changed",
		details: "It pauses first. Alone, it runs the next system that is due. With a NAME, it runs that one even if it is " +
			"disabled or not due, and the place in the tick stays. After 50 changes the rest are summed up.",
		example: "step heal",
	}, {
		name:      "tick",
		parse:     parseTick,
		needs:     []capability.Capability{capability.Tick},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"tick [N]"},
		summary:   "pause, then finish N ticks, stopping early at a breakpoint",
		example:   "tick 10",
	}, {
		name:      "break",
		parse:     parseBreak,
		effect:    effectControl,
		placement: outsideSystems,
		takes:     argBreakpoint,
		usage:     []string{"break when COND", "break on PATH [where COND]", "break before SYSTEM"},
		summary:   "pause when something happens",
		details: "`when` stops after the system that makes COND newly true for some entity, or for the world. `on` stops " +
			"after the system that changes PATH, which is a field of any entity that was there before, a field of one entity " +
			"or resource, or a whole entity; its COND may use `old` and `new`. The game's writes outside systems count, " +
			"and your edits do not. After a tick's last system, the tick is complete.",
		example: "break when health.hp == health.max && regenerate\nbreak on @door.health.hp where new > old\nbreak before heal",
	}, {
		name:      "breaks",
		parse:     listing(listBreaks),
		placement: outsideSystems,
		usage:     []string{"breaks"},
		summary:   "list the breakpoints",
	}, {
		name:      "wait",
		parse:     parseWait,
		placement: outsideTransactions,
		usage:     []string{"wait [DURATION]"},
		summary:   "wait until the world pauses",
		details:   "It is an error if that does not happen in time, or if a system fails. With no DURATION it waits until cancelled.",
		example:   "break on @door.health.hp\nresume\nwait 5s",
	}, {
		name:      "why",
		parse:     parseWhy,
		placement: outsideSystems,
		usage:     []string{"why PATH [since TICK] [until TICK] [by SYSTEM] [where COND] [limit N]"},
		summary:   "show who changed a value",
		details: "For `@door.health.hp`, `@door` or a resource: one net change per run or edit, newest first, 20 unless " +
			"`limit` says otherwise. For `health.hp`: the systems that may write it, and how often each did. " +
			"With any clause but `limit`, and as the value of `let` or `for`, it gives the same columns as `changes`.",
		example: "tick 2\nwhy @door.health.hp\nwhy health.hp\nwhy health.hp by heal where new == health.max",
	}, {
		name:      "changes",
		parse:     parseChanges,
		placement: outsideSystems,
		usage:     []string{"changes [PATH] [since TICK] [until TICK] [by SYSTEM] [where COND] [limit N]", "changes at TICK [step N]"},
		summary:   "show the changes of the last step, or since a tick",
		details: "The last step is the last system run or, after `tick`, the last whole tick. `since` gives the net change " +
			"from when that many ticks were complete. With a PATH (an entity, a component or a field), `by` or `where`, and as the " +
			"value of `let` or `for`, it lists each change, oldest first: `tick`, `by`, `entity`, `op`, `path`, `old` and `new`. " +
			"`by` also takes `edits` and `game`. COND sees `old`, `new`, and `self` as the change left it. " +
			"`changes at` gives the net change of the tick, or the system run, that led to that moment.",
		example: "tick 3\nchanges since 1\nchanges health.hp since -2 where new > old",
	}, {
		name:      "back",
		parse:     parseBack,
		needs:     []capability.Capability{capability.Rewind},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"back [N]"},
		summary:   "take back N system runs",
		details: "It pauses, and also takes back the edits made since. Ids, clocks and random numbers go back too. " +
			"Breakpoints, toggles, system definitions, new components and new defaults stay, as does the value that `define` " +
			"gave a resource. Going past any other schema change or the start " +
			"of history is refused, and changes nothing.",
		example: "tick 3\nback",
	}, {
		name:      "rewind",
		parse:     parseRewind,
		needs:     []capability.Capability{capability.Rewind},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"rewind [N]", "rewind to TICK [step N]"},
		summary:   "take back N ticks, or all those after a tick",
		details:   "It is like `back`. A tick under way counts as one.",
		example:   "tick 3\nrewind 2",
	}, {
		name:      "watch",
		parse:     parseWatch,
		placement: outsideSystems,
		usage:     []string{"watch E"},
		summary:   "sample a value at the end of each tick",
		details:   "A new watch is filled in from history. `export watches` gives all the samples.",
		example:   "watch sum(health.hp)\ntick 3\nwatches",
	}, {
		name:      "watches",
		parse:     listing(listWatches),
		placement: outsideSystems,
		usage:     []string{"watches"},
		summary:   "list the watches",
		details: "`min` and `max` cover the last 600 ticks. A large sample is kept as a short text. In a running game, watches " +
			"share an allowance of time with breakpoints and script systems, and the slowest may be suspended.",
	}, {
		name:      "record",
		parse:     parseRecord,
		effect:    effectControl,
		placement: outsideSystems,
		usage:     []string{"record NAME, …", "record all"},
		summary:   "on a game's own ECS, follow components while it runs freely",
		details: "Such a game is recorded whole while you step, or if that costs it little. Otherwise `why`, `changes` and `back` cover what is " +
			"recorded, watched or broken on, which costs the game a comparison around each system. `drop record` stops it. " +
			"Other worlds record everything.",
		example: "record health",
	}, {
		name:      "history",
		parse:     parseHistory,
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"history SIZE"},
		summary:   "set how much memory history may use",
		details:   "It is 256 MiB at first, and a running game allows no more than it began with. `info` says how far back that reaches.",
		example:   "history 64MiB",
	}, {
		name:      "rate",
		parse:     parseSetting(setRate),
		needs:     []capability.Capability{capability.SetRate},
		effect:    effectEdit,
		placement: outsideSystems,
		skipsUndo: true,
		usage:     []string{"rate N"},
		summary:   "set the ticks a second of a world that ecsctl drives",
		details:   "It is 60 at first. A system with `every 1s` then runs in ticks 60, 120, … with `dt` 1.",
		example:   "rate 30",
	}, {
		name:      "seed",
		parse:     parseSetting(setSeed),
		effect:    effectEdit,
		placement: outsideSystems,
		skipsUndo: true,
		usage:     []string{"seed N"},
		summary:   "start all random numbers afresh",
		example:   "seed 42",
	}}
	return group{
		title:    "Time",
		intro:    "These run systems, and find out what they did.",
		commands: commands,
	}
}
