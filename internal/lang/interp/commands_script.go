package interp

// scriptCommands returns the commands for variables, control flow and files.
func scriptCommands() group {
	commands := []command{{
		name:    "let",
		parse:   parseLet,
		usage:   []string{"let NAME = (E | find … | select …)"},
		summary: "make a variable",
		details: "It lasts to the end of its block, and `set` changes it. A `find` gives a list of entities, and a `select` a " +
			"list of rows whose fields are the columns.",
		example: "let hurt = find health.hp < health.max\nprint len(hurt)",
	}, {
		name:      "variables",
		parse:     listing(listVariables),
		placement: outsideSystems,
		usage:     []string{"variables"},
		summary:   "list the variables",
		details:   "They include those that earlier clients left with a game. `drop variable` removes one.",
	}, {
		name:    "for",
		parse:   parseFor,
		loops:   true,
		usage:   []string{"for NAME in (E | find … | select …) { commands }"},
		summary: "run commands for each item of a list",
		example: "for e in find blocks order by health.hp {\n  print name(e)\n}",
	}, {
		name:    "if",
		parse:   parseIf,
		usage:   []string{"if COND { commands } [else if …] [else { commands }]"},
		summary: "run commands if a condition is true",
		example: "if alive(@orc) { print \"look out\" } else { print \"safe\" }",
	}, {
		name:    "repeat",
		parse:   parseRepeat,
		loops:   true,
		usage:   []string{"repeat N { commands }"},
		summary: "run commands N times, with i from 0",
		example: "repeat 3 { spawn position{x: i} }",
	}, {
		name:        "while",
		parse:       parseWhile,
		effect:      effectMayEdit,
		loops:       true,
		softKeyword: true,
		usage:       []string{"while COND { commands }"},
		summary:     "run commands for as long as a condition is true",
		details: "Unlike other loops it is one transaction, unless it holds a command that moves time. After a million " +
			"passes it fails as endless.",
		example: "while @door.health.hp < 20 { tick }",
	}, {
		name:        "continue",
		parse:       parseJump(jumpContinue),
		softKeyword: true,
		usage:       []string{"continue"},
		summary:     "go on to the next pass of a loop",
		details:     "In a loop, a `break` with nothing after it leaves the loop.",
		example:     "for e in find health {\n  if e.ai { continue }\n  if e.blocks { break }\n  print e\n}",
	}, {
		name:    "assert",
		parse:   parseAssert,
		usage:   []string{"assert COND [where COND] [, MESSAGE]"},
		summary: "fail unless a condition is true",
		details: "A failure shows the values. If COND reads the current entity, it must hold for every entity that has the " +
			"components whose values it reads, and the offenders are listed. Testing for presence or nil does not narrow " +
			"that, so `assert !ai || position` fails for an entity with `ai` and no `position`. With `where`, " +
			"it warns if it covers no entity. See [Assertions](mechanics.md#assertions).",
		example: "assert health.hp <= health.max, \"overhealed\"",
	}, {
		name:    "atomic",
		parse:   parseAtomic,
		effect:  effectMayEdit,
		usage:   []string{"atomic { commands }"},
		summary: "run commands as one transaction, and one undo",
		details: "It runs between two systems of a running game, and cannot hold a command that moves time.",
		example: "atomic {\n  set @hero.health.hp -= 5\n  set @orc.health.hp += 5\n}",
	}, {
		name:      "once",
		parse:     parseOnce,
		placement: outsideSystems,
		usage:     []string{"once { commands }"},
		summary:   "in a watched script, run commands the first time only",
		details:   "`ecsctl attach --watch SCRIPT` runs a script again at each save, and skips these then. Anywhere else they just run.",
		example:   "once { spawn 3 position{x: i} }",
	}, {
		name:      "source",
		parse:     parseSource,
		effect:    effectMayEdit,
		placement: outsideSystems,
		takes:     argFile,
		usage:     []string{"source FILE"},
		summary:   "run a script",
		details:   "FILE is relative to the script that names it. It is quoted, a bare word or, outside blocks, `(E)`.",
		example:   "source traps.ecs",
	}, {
		name:      "save",
		parse:     parseSave,
		placement: topLevel,
		takes:     argFile,
		usage:     []string{"save [FILE] [force]"},
		summary:   "write the world to a file or database",
		details: "The file is written on your side, also for a running game, and is gzipped if its name ends in `.gz`. With no " +
			"FILE it is the one that was opened, which keeps its format; any other gets ecsctl's own. It needs `force` if the opened " +
			"file has changed on disk, to replace a file that is not a sound ecsctl world, to replace " +
			"another world with an empty one, and for a name that ends in `.ecs` or `.csv`. A name that ends in `.db` or " +
			"`.sqlite`, or a `postgres://` URL, gets a copy as a [database](databases.md); replacing a world there needs `force`. " +
			"A name that ends in `.ecsrec` gets a [recording](recordings.md): the world with all the history that it holds.",
		example: "save dungeon.json",
	}, {
		name:      "export",
		parse:     parseExport,
		placement: topLevel,
		takes:     argExportFormat,
		usage:     []string{"export (go | ts | jsonschema) [NAME, …] [to FILE [force]]", "export (edits | watches) [to FILE [force]]"},
		summary:   "write definitions as code, your edits as a script, or the watches as CSV",
		details: "`edits` are those not undone, by command or by key, and the inspector and prompt keep them across a game's " +
			"restarts. An edit to an entity that has no name, and that they did not spawn, is commented out. Replacing a " +
			"file that was not exported needs `force`.",
		example: "export go health, ai to components.go\nset @door.health.max = 25\nexport edits to tuning.ecs",
	}}
	return group{
		title:    "Script",
		intro:    "A for or repeat loop is not a transaction: each command in it is its own, unless atomic surrounds them.",
		commands: commands,
	}
}
