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
		details:     "You can then call it in any expression. A call runs as fast as if the body were written in its place.",
		example:     "fn wounded(e) = e.health.hp < e.health.max / 2\nfind wounded(self)",
		notes: []string{
			"A function cannot change anything, or call itself.",
			"Its body sees the caller's `self` and `outer`.",
			"Variables from outside keep the values that they had when the function was defined.",
		},
	}, {
		name:        "proc",
		parse:       parseProcedure,
		effect:      effectEdit,
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"proc NAME(PARAMETER, …) { commands }"},
		summary:     "define a procedure",
		details:     "A procedure can hold the same commands as a system. `call` runs it.",
		example:     hurtProcedure + "call hurt(@orc, 2)",
		notes: []string{
			"It cannot call itself.",
			"Variables from outside keep the values that they had when the procedure was defined.",
		},
	}, {
		name:        "call",
		parse:       parseCall,
		effect:      effectMayEdit,
		softKeyword: true,
		takes:       argProcedure,
		usage:       []string{"call NAME(E, …)"},
		summary:     "run a procedure, or an action that the game has registered",
		details:     "The call is one transaction, so one `undo` takes it back.",
		example:     hurtProcedure + "for e in find blocks { call hurt(e, 1) }",
		notes: []string{
			"In a game with its own ECS, an [action](host.md#actions) cannot be undone.",
		},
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
		details:     "`spawn like NAME` makes an instance. The instance's component `instanceOf` holds the prefab's name.",
		example:     "prefab rat position health{hp: 2} blocks\nspawn 3 like rat position{x: i}\nprefab rat position health{hp: 4} blocks",
		notes: []string{
			"A prefab is not an entity, so no query finds it.",
			"Its values are computed when it is defined.",
			"Defining it again updates its instances, and the instances of prefabs that are `like` it. A field gets the " +
				"new value only if it still holds the old one. New components are added. Dropped components are removed, " +
				"unless they have changed.",
		},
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
