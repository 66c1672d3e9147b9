package repl_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/repl"
)

var grammarRounds = flag.Int("rounds", 10, "how many worlds TestGeneratedCommands goes through")

// grammar makes commands that parse, and so reach further than mutated bytes do. <X> stands for any of X's.
var grammar = map[string][]string{
	"C": {
		"print <E>", "print <E>", "print <E>", "find <E>", "count <E>", "assert <E>, <E>", "show <E>", "find <A> order by <E> limit <A>",
		"select <E>, <E> as n order by <E> desc", "select <P>, <F>(<E>) group by <P> having <E>", "select <E> group by 1",
		"set <P> <=> <E>", "set <P> <=> <A>", "set <P> <=> <A>, <P> <=> <A> where <E>", "let n = <E>", "let e = <A>", "let xs = select <E>",
		"spawn 2 like <A> <L>", "spawn @twin <L>", "add <L> to <A>", "add <L> where <E>", "remove <N> from <A>", "despawn <A>", "name <A> hero",
		"define <N> { hp: <T> from <E>, items: <T> } force", "define <N>: <T> = <A> force", "define resource score { points: <T> } force",
		"rename <N> to <N>", "rename bag.items to junk", "drop component <N> force", "drop system s", "undo", "undo", "redo",
		"system s { <C> }", "system t parallel { <C>; <C> }", "step", "tick", "back", "rewind", "changes since 0", "why <P>",
		"break on <P>", "break on <P> where old != <A>", "break when <E>", "watch <E>", "watches", "breaks", "systems", "describe",
		"atomic { <C>; <C> }", "for e in <E> { <C> }", "if <E> { <C> } else { <C> }", "repeat 2 { <C> }", "time <C>",
	},
	"E": {
		"<A>", "<A>", "<A>", "<A>", "<A>", "<P>", "<P>", "(<E> <O> <E>)", "(<A> <O> <A>)", "!<E>", "-<A>", "(<E> ? <E> : <A>)",
		"<F>(<E>)", "<F>(<A>)", "<F>(<A>, <A>)", "<F>(<A>, <A>, <A>)", "<F>(<A>, # <O> <E>)", "<F>()", "entities(<E>)", "count(<E>)",
		"[<E>, <A>]", "{k: <E>}", "(<E>)[<A>]", "(<E>)[<A>:]", "(<E>).health", "(let v = <E>; [v, <A>])",
	},
	"A": {
		"0", "1", "-1", "2.5", "NaN", "Inf", "18446744073709551615", "nil", "true", `""`, `"a"`, `"chase"`, `"health"`, "[]", `["a", "b"]`,
		"[1, nil]", "[[1, 2]]", "{}", "{hp: 1}", "(1..3)", "@hero", "@orc", "@99", "[@orc, @door]", "self", "outer", "spawned", "tick", "rand()", "<P>", "<P>",
	},
	"P": {
		"<N>", "@hero.<N>", "e.<N>", "n", "e", "xs", "xs[1].k", "xs[<A>]", "self[<A>]", "health.hp", "@orc.health.hp", "ai.kind", "ai.target", "ai.target.<N>",
		"bag.items", "bag.items[<A>]", "bag.friends[0].health.hp", "bag.coins", "bag.coins[<A>]", "bag.slot.n", "bag.junk", "bag.junk.a[0]",
		"@hero.bag.junk[<A>]", "@hero.bag.friends", "score", "score.points",
	},
	"N": {"health", "ai", "blocks", "bag", "label", "lit"},
	"L": {"<N>", "<N>(<E>)", "health{hp: <E>}", "bag{junk: <E>}", "bag{friends: <A>, slot: <A>}", "ai{target: <A>}"},
	"T": {"int", "uint8", "float32", "string", "entity", "any", "bool", "enum(a, chase)", "[<T>]", "map(<T>)", "{ hp: <T> }", "int?"},
	"O": {"+", "-", "*", "/", "%", "**", "==", "!=", "<", "&&", "||", "??", "in", "not in", "..", "contains", "matches"},
	"=": {"=", "=", "=", "+=", "-=", "*=", "/="},
	"F": query.FunctionNames(),
}

var symbol = regexp.MustCompile(`<[A-Z=]>`)

func expand(random *rand.Rand, text string) string {
	return symbol.ReplaceAllStringFunc(text, func(s string) string {
		choices := grammar[s[1:2]]
		return expand(random, choices[random.IntN(len(choices))])
	})
}

func TestGeneratedCommands(t *testing.T) {
	for seed := range uint64(*grammarRounds) {
		random := rand.New(rand.NewPCG(seed, 0))
		w, conn := openExample(t, repl.Options{})
		mustType(t, conn, fuzzWorld)
		for range 150 {
			if text := expand(random, "<C>"); !survives(t, w, conn, text) {
				t.Errorf("with seed %d: %s", seed, text)
				break
			}
		}
	}
}
