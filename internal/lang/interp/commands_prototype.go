package interp

import "github.com/ecsctl/ecsctl/internal/store/journal"

// prototypeCommands returns the commands for functions, procedures and prefabs.
func prototypeCommands() group {
	commands := []command{{
		name:        "fn",
		parse:       parseFunction,
		effect:      effectEdit,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"fn NAME(PARAMETER, …) = E"},
		summary:     "define a function",
		details: "A function changes nothing and cannot recurse. Its body sees the caller's `self` and `outer`, and " +
			"runs as fast as if it were written at the call. Outer variables are captured by value.",
		example: "fn wounded(e) = e.health.hp < e.health.max / 2\nfind wounded(self)",
	}, {
		name:        "proc",
		parse:       parseProcedure,
		effect:      effectEdit,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"proc NAME(PARAMETER, …) { commands }"},
		summary:     "define a procedure",
		details:     "A procedure holds the same commands as a system, and cannot recurse. Outer variables are captured by value.",
		example:     hurtProcedure + "call hurt(@orc, 2)",
	}, {
		name:        "call",
		parse:       parseCall,
		effect:      effectMayEdit,
		softKeyword: true,
		takes:       argProcedure,
		usage:       []string{"call NAME(E, …)"},
		summary:     "run a procedure, or an action that the game has registered",
		details:     "The call is one transaction, and one undo. An [action](host.md#actions) of a game with its own ECS cannot be undone.",
		example:     hurtProcedure + "for e in find blocks { call hurt(e, 1) }",
	}, {
		name:        "return",
		parse:       parseJump(jumpReturn),
		softKeyword: true,
		usage:       []string{"return"},
		summary:     "leave a procedure, or end a system's run",
		example:     hurtProcedure + "call hurt(@door, 1)",
	}, {
		name:        "prefab",
		parse:       parsePrefab,
		effect:      effectEdit,
		placement:   outsideSystems,
		softKeyword: true,
		takes:       argComponentLiteral,
		usage:       []string{"prefab NAME [like PREFAB] COMPONENT…"},
		summary:     "define a template for spawn",
		details: "A prefab is not an entity, so no query finds it. `spawn like NAME` makes an instance, whose component " +
			"`instanceOf` holds the name. Values are computed when the prefab is defined. Defining it again updates its " +
			"instances, and those of prefabs like it: each field that still holds its old value gets the new one, new " +
			"components are added, and dropped ones are removed unless they have changed.",
		example: "prefab rat position health{hp: 2} blocks\nspawn 3 like rat position{x: i}\nprefab rat position health{hp: 4} blocks",
	}, {
		name:        "functions",
		parse:       listing(listDefinitions(journal.Function)),
		placement:   outsideSystems,
		softKeyword: true,
		related:     "to see one, write describe NAME",
		usage:       []string{"functions"},
		summary:     "list the functions that fn defined",
	}, {
		name:        "procedures",
		parse:       listing(listDefinitions(journal.Procedure)),
		placement:   outsideSystems,
		softKeyword: true,
		related:     "to see one, write describe NAME",
		usage:       []string{"procedures"},
		summary:     "list the procedures",
	}, {
		name:        "actions",
		parse:       listing(listActions),
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"actions"},
		summary:     "list the game's own functions that call can run",
	}, {
		name:        "prefabs",
		parse:       parsePrefabs,
		placement:   outsideSystems,
		softKeyword: true,
		related:     "to see one, write describe NAME",
		usage:       []string{"prefabs"},
		summary:     "list the prefabs, with their components and instances",
	}}
	return group{
		title:    "Prototype",
		intro:    "Functions, procedures and prefabs are saved with the world, and can be undone, described and dropped.",
		commands: commands,
	}
}

// hurtProcedure is the procedure that several examples use.
const hurtProcedure = `proc hurt(e, amount) {
  if !e.health { return }
  set e.health.hp = max(0, e.health.hp - amount)
}
`
