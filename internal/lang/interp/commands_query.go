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
		details: "Lists them by id, with the components that COND names, or else the names of all their components. " +
			"At the prompt, a condition alone means `find`.",
		example: "find health.hp < health.max && !ai",
	}, {
		name:    "select",
		parse:   parseSelect,
		usage:   []string{"select E [as NAME], … [where COND] [group by E, …] [having COND] [order by E [desc], …] [limit N] [offset N]"},
		summary: "make a table of values",
		details: "With no `where`, it covers the entities that have any component it reads, or all if it reads none. " +
			"Aggregates in the columns, `having` and `order by` cover the group, except one that reads `outer`. " +
			"A key can be a column's name or number. Nil sorts last.",
		example: "select name(self), health.hp where blocks order by health.hp desc limit 5\n" +
			"select ai.kind, count() as n, avg(health.hp) group by ai.kind order by n desc",
	}, {
		name:    "count",
		parse:   parseCount,
		related: "to join conditions, write && or ||",
		usage:   []string{"count [COND]"},
		summary: "count the entities that match",
		example: "count position && !ai",
	}, {
		name:    "print",
		parse:   parsePrint,
		related: "to show several values, print a list: [a, b]",
		usage:   []string{"print E"},
		summary: "show one value",
		details: "At the prompt, an expression that reads no current entity means `print`. In a system, what is printed " +
			"shows under `step` and `tick`. While the world runs, up to ten lines a second go to the Log and to the output " +
			"of `ecsctl serve`.",
		example: "print @orc.ai.target.health.hp",
	}, {
		name:    "show",
		parse:   parseShow,
		usage:   []string{"show ENTITY [limit N]", "show RESOURCE"},
		summary: "show every component of an entity, and who refers to it",
		details: "It lists 20 referrers unless `limit` says otherwise, and `limit 0` saves the search for them. " +
			"A value that Go code has put outside its range is flagged.",
		example: "show @hero",
	}, {
		name:      "components",
		parse:     listing(listComponents),
		placement: outsideSystems,
		related:   "to see one, write describe NAME",
		usage:     []string{"components"},
		summary:   "list the components, with types and counts",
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
		details:   "NAME is a component, a resource, a system, a function, a procedure or a prefab. A script system is shown as its source.",
		example:   "describe health\ndescribe heal",
	}, {
		name:      "systems",
		parse:     listing(listSystems),
		needs:     []capability.Capability{capability.ListSystems},
		placement: outsideSystems,
		related:   "to see one, write describe NAME",
		usage:     []string{"systems"},
		summary:   "list the systems in order, with access and timings",
		details:   "`touched` is the entities that the last run changed. The times cover the last 64 runs.",
	}, {
		name:      "info",
		parse:     listing(listInfo),
		placement: outsideSystems,
		usage:     []string{"info"},
		summary:   "describe the world, its clock and how far back history reaches",
	}, {
		name:      "help",
		parse:     parseHelp,
		placement: outsideSystems,
		takes:     argHelpTopic,
		usage:     []string{"help [WORD]"},
		summary:   "list the commands, or explain one",
		details:   "`help expressions` and `help types` explain those.",
		example:   "help set",
	}, {
		name:      "explain",
		parse:     parseExplain,
		placement: outsideSystems,
		takes:     argCommand,
		usage:     []string{"explain COMMAND"},
		summary:   "show how a command would go through the entities, without running it",
		details: "Each step is done by the backend, by kernels that take 1,024 entities at a time, or by the VM, which takes one " +
			"and is some fifty times slower. Columns are worked out only for the rows that are returned.",
		example: `explain find health.hp < 10 && name(self) != "orc"`,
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
