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
		details: "The commands run once in every tick, and `dt` is the time since the last run. Defining a system again " +
			"replaces it, and keeps its place in the order.",
		example: "system drift every 3 ticks after heal {\n  set position.x += dt where ai\n}",
		notes: []string{
			"Each run is one transaction. A command sees what earlier commands wrote, but queries do not see entities " +
				"that were spawned in the same run.",
			"ecsctl works out which components the system uses. If you give `reads` or `writes`, a run that uses any " +
				"other component fails.",
			"`every` runs it less often. `always` runs it even while the world is paused.",
			"`parallel` lets it run at the same time as systems that it does not conflict with. It then cannot spawn, " +
				"despawn or name entities.",
			"Variables from outside keep the values that they had when the system was defined.",
		},
	}, {
		name:      "pause",
		parse:     withoutArguments(pause),
		needs:     []capability.Capability{capability.Pause},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"pause"},
		summary:   "stop time",
		notes: []string{
			"A game resumes when the client that paused it leaves. A pause made by `ecsctl run` stays.",
		},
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
		details:   "Pauses the world, and runs the next system that is due.",
		example:   "step heal",
		notes: []string{
			"With a NAME, it runs that system even if it is disabled or not due. The system that was next is still next.",
			"It lists the first 50 changes, and summarizes the rest.",
		},
	}, {
		name:      "tick",
		parse:     parseTick,
		needs:     []capability.Capability{capability.Tick},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"tick [N]"},
		summary:   "run N ticks, and stay paused",
		details:   "A tick is one pass through all the systems. With no N, it finishes one tick. It stops early at a breakpoint.",
		example:   "tick 10",
	}, {
		name:      "break",
		parse:     parseBreak,
		effect:    effectControl,
		placement: outsideSystems,
		takes:     argBreakpoint,
		usage:     []string{"break when COND", "break on PATH [where COND]", "break before SYSTEM"},
		summary:   "pause when something happens",
		details: "`break when` pauses right after the system that makes COND true. `break on` pauses right after the system " +
			"that changes PATH. `break before` pauses just before a system runs.",
		example: "break when health.hp == health.max && regenerate\nbreak on @door.health.hp where new > old\nbreak before heal",
		notes: []string{
			"`when` stops only if COND was not true before, for that entity or for the world.",
			"The PATH of `on` can be a field of any entity (`health.hp`), a field of one entity or resource, or a whole " +
				"entity. A newly spawned entity does not count as a change to `health.hp`.",
			"In the COND of `on`, `old` and `new` are the values before and after the change.",
			"Your own edits never stop the world. Writes that the game makes outside its systems do.",
			"If the world stops after the last system of a tick, that tick is complete.",
		},
	}, {
		name:      "breaks",
		parse:     listing(listBreaks),
		placement: outsideSystems,
		usage:     []string{"breaks"},
		summary:   "list the breakpoints",
	}, {
		name:        "wait",
		parse:       parseWait,
		presentOnly: true,
		placement:   outsideTransactions,
		usage:       []string{"wait [DURATION]"},
		summary:     "wait until the world pauses",
		details:     "Use it in a script after `resume`, to go on when a breakpoint is hit.",
		example:     "break on @door.health.hp\nresume\nwait 5s",
		notes: []string{
			"It is an error if DURATION passes first, or if a system fails.",
			"With no DURATION, it waits until you cancel it.",
		},
	}, {
		name:        "why",
		parse:       parseWhy,
		presentOnly: true,
		placement:   outsideSystems,
		usage:       []string{"why PATH [since TICK] [until TICK] [by SYSTEM] [where COND] [limit N]"},
		summary:     "show who changed a value",
		details: "Give it a field of one entity, a whole entity or a resource. It lists the system runs and edits that changed " +
			"it, newest first, each with its net change.",
		example: "tick 2\nwhy @door.health.hp\nwhy health.hp\nwhy health.hp by heal where new == health.max",
		notes: []string{
			"It shows 20 changes, unless you give `limit`.",
			"For a field with no entity, such as `health.hp`, it lists the systems that may write the field, and how " +
				"often each did.",
			"With any clause other than `limit`, it gives a table with the same columns as `changes`. It does the same as " +
				"the value of `let` or `for`.",
		},
	}, {
		name:        "changes",
		parse:       parseChanges,
		presentOnly: true,
		placement:   outsideSystems,
		usage:       []string{"changes [PATH] [since TICK] [until TICK] [by SYSTEM] [where COND] [limit N]", "changes at TICK [step N]"},
		summary:     "show the changes of the last step, or since a tick",
		details: "Alone, it shows what the last system run changed or, after `tick`, what the whole tick changed. With " +
			"`since`, it shows the net change from the end of that tick until now.",
		example: "tick 3\nchanges since 1\nchanges health.hp since -2 where new > old",
		notes: []string{
			"With a PATH, `by` or `where`, it lists each change separately, oldest first. It does the same as the value " +
				"of `let` or `for`. The columns are `tick`, `by`, `entity`, `op`, `path`, `old` and `new`.",
			"PATH is an entity, a component or a field.",
			"`by` takes a system's name, `edits` or `game`.",
			"COND can use `old` and `new`. Its `self` is the entity as it was just after the change.",
			"`changes at` shows the net change of the tick, or the system run, that ended at that moment.",
		},
	}, {
		name:      "back",
		parse:     parseBack,
		needs:     []capability.Capability{capability.Rewind},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"back [N]"},
		summary:   "take back N system runs",
		details:   "Pauses, and returns the world to how it was before the last N system runs. With no N, it takes back one.",
		example:   "tick 3\nback",
		notes: []string{
			"Edits made since then are taken back too, as are ids, clocks and random numbers.",
			"These stay: breakpoints, `enable` and `disable`, system definitions, new components, new defaults, and the " +
				"value that `define` gave a resource.",
			"It cannot go back past any other change to a definition, or past the start of history. It then changes " +
				"nothing.",
		},
	}, {
		name:      "rewind",
		parse:     parseRewind,
		needs:     []capability.Capability{capability.Rewind},
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"rewind [N]", "rewind to TICK [step N]"},
		summary:   "take back N ticks, or all those after a tick",
		details:   "Works like `back`, in whole ticks. A tick that is partly done counts as one.",
		example:   "tick 3\nrewind 2",
	}, {
		name:        "watch",
		parse:       parseWatch,
		presentOnly: true,
		placement:   outsideSystems,
		usage:       []string{"watch E"},
		summary:     "track a value at the end of each tick",
		details: "`watches` shows the value, and so does the inspector. A new watch starts with the past values that history " +
			"holds. `export watches` writes all the samples.",
		example: "watch sum(health.hp)\ntick 3\nwatches",
	}, {
		name:        "watches",
		parse:       listing(listWatches),
		presentOnly: true,
		placement:   outsideSystems,
		usage:       []string{"watches"},
		summary:     "list the watches",
		details:     "`min` and `max` cover the last 600 ticks.",
		notes: []string{
			"A large sample is kept only as a short text.",
			"In a running game, watches share a time budget with breakpoints and script systems. If they exceed it, the " +
				"slowest may be suspended.",
		},
	}, {
		name:      "record",
		parse:     parseRecord,
		effect:    effectControl,
		placement: outsideSystems,
		usage:     []string{"record NAME, …", "record all"},
		summary:   "keep the history of components, in a game with its own ECS",
		details: "While such a game runs freely, `why`, `changes` and `back` cover only the components that are recorded, " +
			"or read by a breakpoint or by a watch over many entities. `drop record` stops recording one.",
		example: "record health",
		notes: []string{
			"Recording costs the game a comparison around each system.",
			"Everything is recorded while you step, and also whenever that costs the game little.",
			"Other kinds of world always record everything.",
			"To write history to a file, use `save FILE.ecsrec`.",
		},
	}, {
		name:      "history",
		parse:     parseHistory,
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"history SIZE"},
		summary:   "set how much memory history may use",
		details:   "`info` says how many ticks back history reaches.",
		example:   "history 64MiB",
		notes: []string{
			"The limit starts at 256 MiB.",
			"In a running game, you cannot raise it above the limit that the game started with.",
		},
	}, {
		name:      "rate",
		parse:     parseSetting(setRate),
		needs:     []capability.Capability{capability.SetRate},
		effect:    effectEdit,
		placement: outsideSystems,
		skipsUndo: true,
		usage:     []string{"rate N"},
		summary:   "set the ticks per second of a world that ecsctl runs",
		details: "The rate starts at 60. At that rate, a system with `every 1s` runs in ticks 60, 120 and so on, and its `dt` " +
			"is 1.",
		example: "rate 30",
	}, {
		name:      "seed",
		parse:     parseSetting(setSeed),
		effect:    effectEdit,
		placement: outsideSystems,
		skipsUndo: true,
		usage:     []string{"seed N"},
		summary:   "restart all random numbers from a seed",
		example:   "seed 42",
	}}
	return group{
		title:    "Time",
		intro:    "These run systems, and find out what they did.",
		commands: commands,
	}
}
