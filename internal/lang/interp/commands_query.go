package interp

import "github.com/ecsctl/ecsctl/internal/store/capability"

// queryCommands returns the commands that read the world.
func queryCommands() group {
	commands := []command{{
		name:    "find",
		parse:   parseFind,
		related: "to join conditions, write && or ||",
		usage:   []string{"find [COND] [order by E [desc], …] [limit N] [offset N]"},
		summary: "list the entities that match",
		details: "Lists the entities for which COND is true, by id. With no COND it lists them all.",
		example: "find health.hp < health.max && !ai",
		notes: []string{
			"The columns are the components that COND names. If it names none, one column lists each entity's components.",
			"`find health where hp < 5` is short for `find health && health.hp < 5`.",
			"At the prompt, a condition alone means `find`.",
		},
	}, {
		name:    "select",
		parse:   parseSelect,
		usage:   []string{"select E [as NAME], … [where COND] [group by E, …] [having COND] [order by E [desc], …] [limit N] [offset N]"},
		summary: "make a table of values",
		details: "Works like SQL's SELECT, with one row for each entity. There is no `from`: name the component in each " +
			"column.",
		example: "select name(self), health.hp where blocks order by health.hp desc limit 5\n" +
			"select ai.kind, count() as n, avg(health.hp) group by ai.kind order by n desc",
		notes: []string{
			"With no `where`, it covers the entities that have any component that it reads. If it reads none, it covers " +
				"all entities.",
			"An aggregate such as `avg` in a column, in `having` or in `order by` covers the row's group, unless it reads " +
				"`outer`.",
			"`group by` and `order by` also take a column's name or number.",
			"Nil sorts last.",
		},
	}, {
		name:    "count",
		parse:   parseCount,
		related: "to join conditions, write && or ||",
		usage:   []string{"count [COND]"},
		summary: "count the entities that match",
		details: "With no COND it counts them all. `count health where hp < 5` works as it does for `find`.",
		example: "count position && !ai",
	}, {
		name:    "print",
		parse:   parsePrint,
		related: "to show several values, print a list: [a, b]",
		usage:   []string{"print E"},
		summary: "show one value",
		details: "At the prompt you can leave out `print`, unless the expression reads a component without saying of which " +
			"entity.",
		example: "print @orc.ai.target.health.hp",
		notes: []string{
			"What a system prints shows in the output of `step` and `tick`.",
			"While the world runs, up to ten lines a second from systems go to the inspector's Log and to the output of " +
				"`ecsctl serve`.",
		},
	}, {
		name:    "show",
		parse:   parseShow,
		usage:   []string{"show ENTITY [limit N]", "show RESOURCE"},
		summary: "show every component of an entity, and who refers to it",
		details: "Given a resource, it shows the resource's value.",
		example: "show @hero",
		notes: []string{
			"It lists up to 20 entities that refer to this one. `limit` changes that number, and `limit 0` skips the " +
				"search.",
			"A value is flagged if Go code has put it outside its range.",
		},
	}, {
		name:      "components",
		parse:     withoutArguments(listComponents),
		placement: outsideSystems,
		related:   "to see one, write describe NAME",
		usage:     []string{"components"},
		summary:   "list the components, with their counts, types and sizes",
		details: "`entities` is how many entities have the component, and `from` is where its type was defined. `bytes` " +
			"estimates the memory that its values take, with their text and lists.",
		notes: []string{
			"`bytes` leaves out history and unused space. A tag takes 0.",
			"Beyond 16 MiB of a component with text or lists, `bytes` is extrapolated from the rows measured so far.",
			"`bytes` is empty for a database, and for the own components of a game that is not written in Go. In a Go " +
				"game with its own ECS, it is empty for a component that holds text, lists or pointers.",
		},
	}, {
		name:        "archetypes",
		parse:       withoutArguments(listArchetypes),
		placement:   outsideSystems,
		softKeyword: true,
		usage:       []string{"archetypes"},
		summary:     "list each combination of components, with its count",
		details:     "The most common comes first. A rare one often shows an entity that lacks a component by mistake.",
	}, {
		name:      "resources",
		parse:     listing(listResources),
		placement: outsideSystems,
		related:   "to see one, write describe NAME",
		usage:     []string{"resources"},
		summary:   "list the resources, with their values",
	}, {
		name:      "describe",
		parse:     parseDescribe,
		placement: outsideSystems,
		usage:     []string{"describe [NAME]"},
		summary:   "show a definition, or every component with its default value",
		details: "NAME can be a component, a resource, a system, a function, a procedure or a prefab. A system that was " +
			"written with `system` is shown as its source.",
		example: "describe health\ndescribe heal",
	}, {
		name:      "systems",
		parse:     parseSystems,
		needs:     []capability.Capability{capability.ListSystems},
		placement: outsideSystems,
		related:   "to see one, write describe NAME",
		usage:     []string{"systems [all]"},
		summary:   "list the systems in order, with their components and timings",
		details: "`touched` is the number of entities that the system changed in its last run. It is empty if that run " +
			"was not fully recorded. The times cover its last 64 runs. `all` adds the systems of a game's engine.",
		example: "systems all",
	}, {
		name:      "info",
		parse:     listing(listInfo),
		placement: outsideSystems,
		usage:     []string{"info"},
		summary:   "describe the world, its clock and the reach of its history",
	}, {
		name:      "help",
		parse:     parseHelp,
		placement: outsideSystems,
		takes:     argHelpTopic,
		usage:     []string{"help [WORD]"},
		summary:   "show where to start, or explain a command or function",
		details: "`help commands` lists every command with a summary. `help expressions` and `help types` explain those. At " +
			"the prompt, `?` is short for `help`.",
		example: "help set",
	}, {
		name:      "explain",
		parse:     parseExplain,
		placement: outsideSystems,
		takes:     argCommand,
		usage:     []string{"explain COMMAND"},
		summary:   "show how a command would be run, without running it",
		details:   "Use it to find out why a query is slow. It lists the steps, and says which of three things does each one.",
		example:   `explain find health.hp < 10 && name(self) != "orc"`,
		notes: []string{
			"The backend is the world's storage, such as a database.",
			"A kernel computes 1,024 entities at a time.",
			"The VM computes one entity at a time, and is about fifty times slower.",
			"A query's columns are computed only for the rows that it returns.",
		},
	}, {
		name:    "time",
		parse:   parseTime,
		takes:   argCommand,
		usage:   []string{"time COMMAND"},
		summary: "run a command and say how long it took",
		example: "time count health",
	}}
	return group{
		title:    "Look",
		intro:    "These change nothing.",
		commands: commands,
	}
}
