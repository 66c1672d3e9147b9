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
		details: "With no fields it is a tag. Defining again migrates: fields of the same name stay or convert exactly, and new " +
			"ones get their defaults. `from E` fills a field from the old data, in which the old fields can be named alone, " +
			"and what it reads is not lost. Any loss needs `force`, which puts the default in its place; so does breaking a " +
			"script system. A resource is one value for the world, read and set as `NAME.field`, and changing one of its " +
			"defaults also sets that field. A game's Go types cannot be redefined.",
		example: "define mana { points: int(0..100) = 50 }\n" +
			"define health { hp: int = 10, max: int(1..999) = 10, wounds: int from max - hp }\n" +
			"define resource weather { wind: float = 0.5 }",
	}, {
		name:      "rename",
		parse:     parseRename,
		effect:    effectEdit,
		placement: outsideSystems,
		related:   "to name an entity, write name ENTITY NAME",
		usage:     []string{"rename COMPONENT[.FIELD] to NEW"},
		summary:   "rename a component, resource or field, keeping the data",
		details:   "It is refused while a script system uses the name.",
		example:   "rename ai.kind to mood",
	}, {
		name:    "spawn",
		parse:   parseSpawn,
		effect:  effectEdit,
		takes:   argComponentLiteral,
		usage:   []string{"spawn [N | @NAME] [like (ENTITY | PREFAB)] COMPONENT…"},
		summary: "make entities",
		details: "A COMPONENT is `health`, `health{hp: 3}`, or `health(E)` for a whole value. Fields left out take their " +
			"defaults. N is a number or `(E)`, and binds `i` from 0. `like` copies a prefab, or an entity, which is then `self`. " +
			"A name that a living entity has is an error.",
		example: "spawn @rat position{x: 2, y: 2} health{hp: 1} blocks\nspawn 3 like @orc position{x: position.x + i + 1}",
	}, {
		name:    "ensure",
		parse:   parseEnsure,
		effect:  effectEdit,
		takes:   argComponentLiteral,
		usage:   []string{"ensure @NAME COMPONENT…"},
		summary: "spawn a named entity, or update it if it exists",
		details: "It lets a script run twice.",
		example: "ensure @altar position{x: 5, y: 5}",
	}, {
		name:    "set",
		parse:   parseSet,
		effect:  effectMayEdit,
		usage:   []string{"set PATH = E, … [where COND]"},
		summary: "change fields, resources or variables",
		details: "A PATH may go through references, variables, `[index]` and `[key]`. Right sides see the state before the " +
			"command. `+=` `-=` `*=` `/=` accumulate in id order when several entities write one place; `=` with differing " +
			"values there is an error, as is setting both a value and a part of it. On a list, `+= LIST` appends and `-= LIST` removes the first match of each item. On " +
			"a map, `-= [KEY]` deletes, `+= MAP` merges, and a missing key counts from zero. On a " +
			"[vector](mechanics.md#vectors), these operators go field by field. An entity is skipped if it " +
			"lacks an assigned component, or a right side is nil for a field that cannot be; for an entity addressed " +
			"directly, or a literal `nil`, that is an error.",
		example: "set @door.health.hp = 5\nset ai.target.health.hp -= 2, ai.kind = \"wander\" where ai.kind == \"chase\"",
	}, {
		name:    "add",
		parse:   parseAdd,
		effect:  effectEdit,
		takes:   argComponentLiteral,
		usage:   []string{"add COMPONENT… (to ENTITY | where COND)"},
		summary: "give entities components",
		details: "Where a component is present already, it sets just the given fields. ENTITY may be a list, here and in " +
			"`remove` and `despawn`.",
		example: "add regenerate{perTurn: 2} to @orc\nadd blocks where health.hp > 20",
	}, {
		name:    "remove",
		parse:   parseRemove,
		effect:  effectEdit,
		takes:   argComponent,
		related: "to remove a whole entity, write despawn",
		usage:   []string{"remove NAME, … (from ENTITY | where COND)"},
		summary: "take components off entities",
		example: "remove ai, blocks from @orc",
	}, {
		name:    "despawn",
		parse:   parseDespawn,
		effect:  effectEdit,
		usage:   []string{"despawn (ENTITY | where COND)"},
		summary: "remove entities",
		details: "References to them stay, and show as dead. Ids are not reused.",
		example: "despawn where health.hp < 5",
	}, {
		name:    "name",
		parse:   parseName,
		effect:  effectEdit,
		usage:   []string{"name ENTITY NAME"},
		summary: "name an entity",
		details: "An empty name, `\"\"`, removes its name.",
		example: "name @2 grunt",
	}, {
		name:      "index",
		parse:     parseIndex,
		effect:    effectMayEdit,
		placement: outsideSystems,
		usage:     []string{"index PATH"},
		summary:   "index a field in a database",
		details: "Queries use an index by themselves, and `info` lists them. It follows its field through `define` and " +
			"`rename`, and `undo` passes over it. In a world that is not in a database it does nothing, and says so.",
		example: "index health.hp",
	}, {
		name:      "drop",
		parse:     parseDrop,
		effect:    effectMayEdit,
		placement: outsideSystems,
		takes:     argDropKind,
		usage:     []string{"drop (component | resource) NAME [force]", "drop (system | fn | proc | prefab) NAME", "drop index PATH", "drop (break | watch) (N | all)", "drop record (NAME | all)", "drop (variable | checkpoint) NAME"},
		summary:   "remove a definition, index, breakpoint, watch or variable",
		details:   "It is refused while a system needs the component. Losing data needs `force`.",
		example:   "drop component blocks force",
	}, {
		name:      "undo",
		parse:     parseReversal("undo", "undid"),
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"undo [force]"},
		summary:   "take back your last edit",
		details: "Undo is a new transaction that puts back the fields the edit touched, and says which of them had changed " +
			"since. It covers definitions and script systems too, but not `enable`, `disable`, `rate` or `seed`. Each client " +
			"keeps 64 MiB of edits, apart from history. If an edit cannot be undone, or `back` has taken it back, `undo` says " +
			"so first, and goes on past it when repeated. Undoing a definition needs `force` if that would delete data " +
			"stored in it since, break a system, or replace a later version of a system. Undoing a spawn warns of the " +
			"components that were added or changed since, other than those of a game's own ECS. `redo` brings them back.",
		example: "despawn @orc\nundo",
	}, {
		name:      "redo",
		parse:     parseReversal("redo", "redid"),
		effect:    effectControl,
		placement: outsideTransactions,
		usage:     []string{"redo [force]"},
		summary:   "make an undone edit again",
		details:   "Like `undo`, it needs `force` to delete data that has been stored in a definition since.",
		example:   "despawn @orc\nundo\nredo",
	}}
	return group{
		title:    "Edit",
		intro:    "Each is one transaction: it applies whole or not at all, and says what it changed.",
		commands: commands,
	}
}
