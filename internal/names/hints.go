package names

import (
	"fmt"
	"strings"
)

// This file has advice for the words that people bring from other languages and tools. Where a word
// has advice, an error gives that, and never a word that is merely spelt like it.

// hint is the advice for a space-separated list of words.
type hint struct {
	words  string
	advice string
}

const groupByAdvice = "group by lists each value once, as in select team group by team"

// syntaxHints covers the words and symbols that can appear inside a command.
var syntaxHints = indexHints([]hint{
	{"and", "write &&"},
	{"or", "write ||"},
	{"not", "write !"},
	{"<>", "write !="},
	{"===", "write =="},
	{"is", "write == or !="},
	{"++", "write += 1"},
	{"--", "write -= 1"},
	{"#", "a comment after a command starts with //"},
	{"null none undefined", "write nil"},
	{"with", "name the components in the condition, as in find health && position"},
	{"without", "put ! before the component, as in find health && !ai"},
	{"between", "write two comparisons, as in health.hp >= 1 && health.hp <= 5"},
	{"distinct", groupByAdvice},
	{"breakpoint", "write break"},
})

var commandHints = indexHints([]hint{
	// Looking
	{"list ls", "write components, systems, or find for entities, as in find health.hp < 5"},
	{"query search filter entities", "write find, as in find health.hp < 5"},
	{"get inspect view cat dump display", "write show for an entity, as in show @player, or print for a value"},
	{"p echo eval log", "write print, as in print @player.health.hp"},
	{"from", "a query has no from, so name the component, as in select health.hp where health.hp < 5"},
	{"with", "write find, as in find health && position"},
	{"without", "write find and !, as in find health && !ai"},
	{`tables schema \d \dt`, "write components to list them, or describe for one, as in describe health"},
	{"desc", "write describe, as in describe health"},
	{"status", "write info"},
	{"locals vars", "write variables"},
	{`man \h \?`, "write help, as in help find"},

	// Editing
	{"create new make", "write spawn for an entity, as in spawn @goblin health{hp: 5}, or define for a component"},
	{"insert", "write spawn for an entity, as in spawn health{hp: 5}, or add for a component, as in add health to @orc"},
	{"clone copy cp duplicate", "write spawn like, as in spawn like @orc"},
	{"update edit modify assign", "write set, as in set health.hp = 10 where health.hp < 5"},
	{"kill destroy", "write despawn, as in despawn @orc"},
	{"delete del rm", "write despawn @orc for an entity, remove ai from @orc for a component, or drop break 1"},
	{"clear truncate", "ctrl+l clears the inspector's Log; to remove breakpoints, write drop break all"},
	{"alter", "write define with the new fields, as in define health { hp: int, max: int }"},
	{"begin commit", "put the commands in atomic { … } to make them one transaction"},
	{"rollback revert", "write undo for your last edit, or rewind for a tick"},

	// Time
	{"run", "write resume to let time run, tick 10 for ten ticks, step heal for one system, or source FILE for a script"},
	{"c cont play start unpause", "write resume"},
	{"stop halt", "write pause"},
	{"n s next", "write step to run one system, or tick to run them all"},
	{"b bp breakpoint", "write break, as in break when health.hp <= 0"},
	{"breakpoints", "write breaks to list them, or break to set one, as in break when health.hp <= 0"},
	{"unbreak", "write drop break N, as in drop break 1"},
	{"unwatch", "write drop watch N, as in drop watch 1"},
	{"bt backtrace blame", "write why, as in why @player.health.hp"},

	// Scripts and files
	{"var const", "write let, as in let limit = 5"},
	{"def func function", "write fn, as in fn wounded(e) = e.health.hp < 5"},
	{`import include require open \i`, "write source for a script, as in source setup.ecs, or load for a save, as in load save.json"},
	{"write", "write save, as in save world.json"},
	{`\x`, `alone on a line at a terminal's prompt, it shows each row of later tables as a record`},
	{`\timing`, "write time before a command, as in time count health"},
	{"exit quit", "alone on a line, it leaves the prompt"},
	{`q \q`, "write quit, or press ctrl+d"},
})

var functionHints = indexHints([]hint{
	{"pow power", "write a ** b"},
	{"mod", "write a % b"},
	{"hypot magnitude norm", "write length([x, y])"},
	{"dist", "write distance(a, b)"},
	{"ln", "write log(x)"},
	{"random", "write rand(), or randInt(1, 6)"},
	{"average", "write avg(health.hp)"},
	{"size strlen", "write len(v)"},
	{"str tostring", "write string(…)"},
	{"substr substring slice", "write text[from:to]"},
	{"coalesce ifnull", "write a ?? b"},
	{"exists", "write alive(e) for an entity, or has(e.health) for a component"},
	{"distinct", groupByAdvice},
	{"now", "the world's clock is tick, as in print tick"},
})

var typeHints = indexHints([]hint{
	{"integer long i64", "write int"},
	{"i32", "write int32"},
	{"u8 byte", "write uint8"},
	{"u32", "write uint32"},
	{"u64", "write uint64"},
	{"number", "write int or float"},
	{"double real f64", "write float"},
	{"f32", "write float32"},
	{"boolean", "write bool"},
	{"text str varchar", "write string"},
	{"list array", "write the item's type in brackets, as in [int]"},
	{"dict", "write map(int)"},
	{"vec2 vec3 vector", "write a struct of numbers, as in { x: float, y: float }"},
})

// subcommandHints covers the first argument of the ecsctl program.
var subcommandHints = indexHints([]hint{
	{"list ls", "ecsctl ps lists the running games"},
	{"open connect inspect debug", "write attach, as in ecsctl attach dungeon"},
	{"shell console prompt", "write repl, as in ecsctl repl dungeon"},
	{"logs follow", "write tail, as in ecsctl tail dungeon"},
	{"exec eval query find select get show set", "give commands to run, as in ecsctl run dungeon -c 'find health'"},
})

// Vocabulary is a kind of name for which there is advice on the words of other tools.
type Vocabulary struct {
	noun  string
	hints map[string]string
}

// These are the kinds of name that have advice.
var (
	Commands    = Vocabulary{"command", commandHints}
	Functions   = Vocabulary{"function", functionHints}
	Subcommands = Vocabulary{"subcommand", subcommandHints}
	Types       = Vocabulary{"type", typeHints}
)

func indexHints(hints []hint) map[string]string {
	index := map[string]string{}
	for _, h := range hints {
		for word := range strings.FieldsSeq(h.words) {
			index[word] = h.advice
		}
	}
	return index
}

// SyntaxHint returns advice for a word or symbol that users often try inside a command. It returns
// "" if there is none.
func SyntaxHint(typed string) string { return syntaxHints[strings.ToLower(typed)] }

// Hint returns advice for a word that users often try. It returns "" if there is none.
func (v Vocabulary) Hint(typed string) string { return v.hints[strings.ToLower(typed)] }

// Unknown is like the function [Unknown], but it gives the advice for typed if there is any.
func (v Vocabulary) Unknown(typed string, names []string) error {
	if advice := v.Hint(typed); advice != "" {
		return fmt.Errorf("unknown %s %s; %s", v.noun, typed, advice)
	}
	return Unknown(v.noun, typed, names)
}

// GameNamesHint tells the user of a game whose entities have no names how the game can supply them.
const GameNamesHint = "A game can name them all: set Name in Go, the name option in TypeScript, or a Name in Bevy"
