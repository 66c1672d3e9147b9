package interp

// scriptCommands returns the commands for variables, control flow and files.
func scriptCommands() group {
	commands := []command{{
		name:    "let",
		parse:   parseLet,
		usage:   []string{"let NAME = (E | find … | select …)"},
		summary: "make a variable",
		details: "The variable lasts until the end of its block, and `set` changes it.",
		example: "let hurt = find health.hp < health.max\nprint len(hurt)",
		notes: []string{
			"A `find` gives a list of entities.",
			"A `select` gives a list of rows, with one field for each column.",
		},
	}, {
		name:      "variables",
		parse:     listing(listVariables),
		placement: outsideSystems,
		usage:     []string{"variables"},
		summary:   "list the variables",
		details:   "The list includes variables that earlier clients left in a game. `drop variable` removes one.",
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
		summary: "run commands N times, with i counting from 0",
		example: "repeat 3 { spawn position{x: i} }",
	}, {
		name:        "while",
		parse:       parseWhile,
		effect:      effectMayEdit,
		loops:       true,
		softKeyword: true,
		usage:       []string{"while COND { commands }"},
		summary:     "run commands for as long as a condition is true",
		example:     "while @door.health.hp < 20 { tick }",
		notes: []string{
			"The whole loop is one transaction, unlike `for` and `repeat`. That does not hold if it contains a command " +
				"that moves time.",
			"After a million passes it fails, since it seems endless.",
		},
	}, {
		name:        "continue",
		parse:       parseJump(jumpContinue),
		softKeyword: true,
		usage:       []string{"continue"},
		summary:     "go on to the next pass of a loop",
		details:     "To leave the loop instead, write `break` with nothing after it.",
		example:     "for e in find health {\n  if e.ai { continue }\n  if e.blocks { break }\n  print e\n}",
	}, {
		name:    "assert",
		parse:   parseAssert,
		usage:   []string{"assert COND [where COND] [, MESSAGE]"},
		summary: "fail unless a condition is true",
		details: "A failure shows the values involved. If COND reads a component, such as `health.hp`, it must hold for every " +
			"entity that has that component, and a failure lists the entities for which it does not. See " +
			"[Assertions](language.md#assertions).",
		example: "assert health.hp <= health.max, \"overhealed\"",
		notes: []string{
			"Only reading a component's values narrows the entities that are checked. Testing for presence or for nil " +
				"does not. So `assert !ai || position` fails for an entity that has `ai` and no `position`.",
			"With `where`, it warns if no entity matches.",
		},
	}, {
		name:    "atomic",
		parse:   parseAtomic,
		effect:  effectMayEdit,
		usage:   []string{"atomic { commands }"},
		summary: "run commands as one transaction, and one undo",
		details: "If one command fails, none of them has any effect.",
		example: "atomic {\n  set @hero.health.hp -= 5\n  set @orc.health.hp += 5\n}",
		notes: []string{
			"In a running game, the block runs between two systems.",
			"It cannot contain a command that moves time.",
		},
	}, {
		name:        "once",
		parse:       parseOnce,
		presentOnly: true,
		placement:   outsideSystems,
		usage:       []string{"once { commands }"},
		summary:     "in a watched script, run commands the first time only",
		details: "`ecsctl attach --watch SCRIPT` runs a script again each time that you save it, and skips these commands " +
			"then. Anywhere else, they simply run.",
		example: "once { spawn 3 position{x: i} }",
	}, {
		name:      "source",
		parse:     parseSource,
		effect:    effectMayEdit,
		placement: outsideSystems,
		takes:     argFile,
		usage:     []string{"source FILE"},
		summary:   "run a script",
		example:   "source traps.ecs",
		notes: []string{
			"FILE is relative to the script that names it.",
			"FILE can be a bare word or a quoted string. Outside blocks, it can also be an expression in parentheses.",
		},
	}, {
		name:      "save",
		parse:     parseSave,
		placement: topLevel,
		takes:     argFile,
		usage:     []string{"save [FILE] [force]"},
		summary:   "write the world to a file, a recording or a database",
		details: "With no FILE, it writes to the file that was opened, in that file's format. Any other file gets ecsctl's own " +
			"format, unless its name says otherwise.",
		example: "save dungeon.json",
		notes: []string{
			"A name that ends in `.ecsrec` gets a [recording](recordings.md): the world with all the history that it " +
				"holds.",
			"A name that ends in `.gz` is gzipped.",
			"A name that ends in `.db` or `.sqlite`, or a `postgres://` URL, gets a copy as a [database](databases.md). " +
				"Replacing a world there needs `force`.",
			"The file is written where you run ecsctl, even for a running game.",
			"It needs `force` if the opened file has changed on disk, or if the name ends in `.ecs` or `.csv`.",
			"It needs `force` to replace a file that is not a valid ecsctl world, or to replace another world with an " +
				"empty one.",
		},
	}, {
		name:      "export",
		parse:     parseExport,
		placement: topLevel,
		takes:     argExportFormat,
		usage:     []string{"export (go | ts | jsonschema) [NAME, …] [to FILE [force]]", "export (edits | watches) [to FILE [force]]"},
		summary:   "write types as code, edits as a script, or watches as CSV",
		details:   "With no FILE, it prints the text.",
		example:   "export go health, ai to components.go\nset @door.health.max = 25\nexport edits to tuning.ecs",
		notes: []string{
			"`edits` covers the edits that you have not undone, whether you typed them or made them with keys. The " +
				"inspector and the prompt keep them when a game restarts.",
			"An edit is commented out if its entity has no name, and was not spawned by the exported edits.",
			"Replacing a file that ecsctl did not export needs `force`.",
		},
	}}
	return group{
		title:    "Script",
		intro:    "Each command in a `for` or `repeat` loop is its own transaction. Put the loop in `atomic` to make it one.",
		commands: commands,
	}
}
