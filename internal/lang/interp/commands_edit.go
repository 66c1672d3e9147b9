package interp

// editCommands returns the commands that change data or the schema.
func editCommands() group {
	commands := []command{{
		name:      "define",
		parse:     parseDefine,
		effect:    effectEdit,
		placement: outsideSystems,
		takes:     argDefinition,
		usage: []string{
			"define NAME [{ FIELD: TYPE [= E] [from E], … }] [force]",
			"define NAME: TYPE [= E] [from E] [force]",
			"define resource NAME { FIELD: TYPE [= E], … } [force]",
		},
		summary: "define a component or resource, or change one",
		details: "A component with no fields is a tag. Define a component again to change its type, and its data is converted. " +
			"A resource is a single value for the whole world, which you read and set as `NAME.field`.",
		example: "define mana { points: int(0..100) = 50 }\n" +
			"define health { hp: int = 10, max: int(1..999) = 10, wounds: int from max - hp }\n" +
			"define resource weather { wind: float = 0.5 }",
		notes: []string{
			"When you define again, a field with the same name keeps its value if that converts exactly. A new field gets " +
				"its default.",
			"`from E` fills a field from the old data. In E, the old fields can be named alone. A field that E reads does " +
				"not count as lost.",
			"A change that would lose data needs `force`, which puts the default in place of each lost value.",
			"A change that would break a script system also needs `force`.",
			"Changing the default of a resource's field also sets that field.",
			"A game's Go types cannot be redefined.",
		},
	}, {
		name:      "rename",
		parse:     parseRename,
		effect:    effectEdit,
		placement: outsideSystems,
		related:   "to name an entity, write name ENTITY NAME",
		usage:     []string{"rename COMPONENT[.FIELD] to NEW"},
		summary:   "rename a component, resource or field, keeping the data",
		example:   "rename ai.kind to mood",
		notes: []string{
			"It is refused while a script system uses the name.",
		},
	}, {
		name:    "spawn",
		parse:   parseSpawn,
		effect:  effectEdit,
		takes:   argComponentLiteral,
		usage:   []string{"spawn [N | @NAME] [like (ENTITY | PREFAB)] COMPONENT…"},
		summary: "create entities",
		details: "List the new entity's components. Write `health` for the defaults, `health{hp: 3}` to give some fields, or " +
			"`health(E)` to give the whole value.",
		example: "spawn @rat position{x: 2, y: 2} health{hp: 1} blocks\nspawn 3 like @orc position{x: position.x + i + 1}",
		notes: []string{
			"N spawns that many entities, and `i` counts them from 0. N is a number, or an expression in parentheses.",
			"`like` starts from a copy of a prefab or an entity. In the components that follow, `self` is that entity.",
			"@NAME names the entity. It is an error if a living entity has that name.",
		},
	}, {
		name:    "ensure",
		parse:   parseEnsure,
		effect:  effectEdit,
		takes:   argComponentLiteral,
		usage:   []string{"ensure @NAME COMPONENT…"},
		summary: "spawn a named entity, or update it if it exists",
		details: "Use it in place of `spawn` in a script that may run more than once.",
		example: "ensure @altar position{x: 5, y: 5}",
	}, {
		name:    "set",
		parse:   parseSet,
		effect:  effectMayEdit,
		usage:   []string{"set PATH = E, … [where COND]"},
		summary: "change fields, resources or variables",
		details: "With an entity in the path, it changes that entity. Otherwise it changes every entity that has the component " +
			"and matches `where`. The operators are `=`, `+=`, `-=`, `*=` and `/=`.",
		example: "set @door.health.hp = 5\nset ai.target.health.hp -= 2, ai.kind = \"wander\" where ai.kind == \"chase\"",
		notes: []string{
			"At the prompt you can leave out `set`, as in `@door.health.hp = 5`. Only `=` on every entity, with no " +
				"`where`, needs the word.",
			"A PATH may go through references, variables, `[index]` and `[key]`.",
			"Every right side sees the world as it was before the command.",
			"If several entities write to one field, `+=`, `-=`, `*=` and `/=` accumulate in id order. With `=`, " +
				"different values are an error.",
			"Setting both a value and a part of that value is an error.",
			"On a list, `+= LIST` appends, and `-= LIST` removes the first match of each item.",
			"On a map, `+= MAP` merges, and `-= [KEY]` deletes. In arithmetic, a missing key counts as zero.",
			"On a [vector](mechanics.md#vectors), the operators work field by field.",
			"An entity is skipped if it lacks a component that is assigned, or if a right side is nil and the field " +
				"cannot be nil. Either is an error if you named the entity, or wrote `nil` yourself.",
		},
	}, {
		name:    "add",
		parse:   parseAdd,
		effect:  effectEdit,
		takes:   argComponentLiteral,
		usage:   []string{"add COMPONENT… (to ENTITY | where COND)"},
		summary: "add components to entities",
		example: "add regenerate{perTurn: 2} to @orc\nadd blocks where health.hp > 20",
		notes: []string{
			"If an entity has the component already, only the fields that you give are set.",
			"ENTITY may be a list of entities.",
		},
	}, {
		name:    "remove",
		parse:   parseRemove,
		effect:  effectEdit,
		takes:   argComponent,
		related: "to remove a whole entity, write despawn",
		usage:   []string{"remove NAME, … (from ENTITY | where COND)"},
		summary: "remove components from entities",
		example: "remove ai, blocks from @orc",
		notes: []string{
			"ENTITY may be a list of entities.",
		},
	}, {
		name:    "despawn",
		parse:   parseDespawn,
		effect:  effectEdit,
		usage:   []string{"despawn (ENTITY | where COND)"},
		summary: "remove entities",
		example: "despawn where health.hp < 5",
		notes: []string{
			"ENTITY may be a list of entities.",
			"References to a despawned entity stay, and show as dead.",
			"Its id is not used again.",
		},
	}, {
		name:    "name",
		parse:   parseName,
		effect:  effectEdit,
		usage:   []string{"name ENTITY NAME"},
		summary: "name an entity",
		details: "You can then write `@NAME` for it. The empty name, `\"\"`, removes its name.",
		example: "name @2 grunt",
	}, {
		name:      "index",
		parse:     parseIndex,
		effect:    effectMayEdit,
		placement: outsideSystems,
		usage:     []string{"index PATH"},
		summary:   "index a field in a database",
		details:   "Queries on the field then use the index automatically. `info` lists the indexes.",
		example:   "index health.hp",
		notes: []string{
			"An index stays with its field through `define` and `rename`.",
			"`undo` does not remove it. Use `drop index`.",
			"In a world that is not in a database, the command does nothing, and says so.",
		},
	}, {
		name:        "drop",
		parse:       parseDrop,
		presentOnly: true,
		effect:      effectMayEdit,
		placement:   outsideSystems,
		takes:       argDropKind,
		usage: []string{
			"drop (component | resource) NAME [force]",
			"drop (system | fn | proc | prefab) NAME",
			"drop index PATH",
			"drop (break | watch) (N | all)",
			"drop record (NAME | all)",
			"drop (variable | checkpoint) NAME",
		},
		summary: "remove a definition, index, breakpoint, watch or variable",
		example: "drop component blocks force",
		notes: []string{
			"Dropping a component or resource that holds data needs `force`.",
			"A component cannot be dropped while a system needs it.",
		},
	}, {
		name:      "undo",
		parse:     parseReversal("undo", "undid"),
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"undo [force]"},
		summary:   "take back your last edit",
		details: "Puts back the fields that the edit changed, and tells you if any of them has changed again since. The undo " +
			"is itself a new transaction.",
		example: "despawn @orc\nundo",
		notes: []string{
			"It also undoes definitions and script systems. It does not undo `enable`, `disable`, `rate` or `seed`.",
			"Each client keeps up to 64 MiB of edits to undo, separately from the world's history.",
			"If the last edit cannot be undone, or `back` has already taken it back, `undo` only says so. Repeat it to " +
				"undo the edit before.",
			"Undoing a definition needs `force` if that would delete data stored in it since, break a system, or replace " +
				"a later version of a system.",
			"Undoing a spawn warns of components that were added or changed since, except those of a game's own ECS. " +
				"`redo` brings them back.",
		},
	}, {
		name:      "redo",
		parse:     parseReversal("redo", "redid"),
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"redo [force]"},
		summary:   "make an undone edit again",
		example:   "despawn @orc\nundo\nredo",
		notes: []string{
			"Like `undo`, it needs `force` if it would delete data that has been stored in a definition since.",
		},
	}}
	return group{
		title:    "Edit",
		intro:    "Each of these commands is one transaction: it applies completely or not at all, and says what it changed.",
		commands: commands,
	}
}
