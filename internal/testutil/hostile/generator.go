package hostile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/query"
)

// Setup defines what the generated commands refer to, beyond the game's components position{x, y},
// health{hp, max} and label{text, items}. A command may drop any of it, so run Setup now and then.
var Setup = []string{
	"if count() > 10000 { repeat 16 { despawn where id(self) > 5000 && id(self) % 16 == i } }",
	"define extra { n: int, text: string, cells: [int] }",
	"define resource score { n: int, text: string }",
	"ensure @hero position health label extra",
	"if count(position) < 1000 { spawn 2000 position health label extra }",
	"system small { set @hero.health.hp += 1 }",
	`let text = repeat("é", 100000)`,
	"let list = 1..50000",
	"let x = 3",
	"fn twice(v) = v + v",
	"fn often(v) = twice(twice(twice(twice(v))))",
	"proc fresh(v) { set label.text = string(v) }",
	"prefab fresh position label{text: text}",
}

// Generator makes a reproducible sequence of commands.
type Generator struct {
	rng       *rand.Rand
	usages    []string
	functions []string
	// depth counts the enclosing blocks and commands.
	depth int
	// huge is set while the command under way may use huge sizes. Such a command often takes a whole
	// budget, so only some are huge. The others still meet the large world that those leave behind.
	huge bool
}

// New returns the generator for a seed.
func New(seed uint64) *Generator {
	return &Generator{rng: rand.New(rand.NewPCG(seed, 0)), usages: interp.Usages(), functions: query.FunctionNames()}
}

// Command returns the next command.
func (g *Generator) Command() string {
	if g.depth == 0 {
		g.huge = g.oneIn(5)
	}
	if g.depth == 0 && g.huge && g.oneIn(2) {
		// Most commands take a name or nothing, so those that do real work get extra turns.
		return g.FromUsage(g.pick(
			"print E",
			"count COND",
			"set PATH = E [where COND]",
			"spawn N COMPONENT…",
			"add COMPONENT where COND",
		))
	}
	return g.FromUsage(g.pick(g.usages...))
}

// FromUsage returns a command of the form that a usage line gives.
func (g *Generator) FromUsage(usage string) string {
	g.depth++
	defer func() { g.depth-- }()
	return g.sequence(parseUsage(usage))
}

func (g *Generator) sequence(patterns []pattern) string {
	var parts []string
	for _, p := range patterns {
		if text := g.expand(p); text != "" {
			parts = append(parts, text)
		}
	}
	return punctuation.Replace(strings.Join(parts, " "))
}

var punctuation = strings.NewReplacer(" . ", ".", " "+literalOpen+" ", "(", " "+literalClose, ")")

func (g *Generator) expand(p pattern) string {
	switch {
	case p.word != "":
		return g.placeholder(p.word)
	case p.optional && !g.oneIn(3):
		return ""
	}
	text := g.sequence(p.choices[g.rng.IntN(len(p.choices))])
	if p.repeats && g.oneIn(3) {
		text += p.separator + " " + g.expand(p)
	}
	return text
}

// placeholder returns text for a word of a usage line. A keyword or a symbol stands for itself.
func (g *Generator) placeholder(word string) string {
	switch word {
	case "{ commands }":
		return g.block()
	case "COMMAND":
		return g.innerCommand()
	case "E", "MESSAGE":
		return g.expression(anyKind, 3)
	case "COND":
		return g.expression(boolKind, 3)
	case "N", "TICK":
		return g.size()
	case "PATH":
		return g.pick("", "", "@hero.") + g.pick("position.x", "health.hp", "label.text", "label.items", "extra.text", "extra.cells")
	case "ENTITY":
		return g.pick("@hero", "@1", "@2", "@999999999")
	case "@NAME":
		return g.pick("@hero", "@other")
	case "COMPONENT":
		return g.component()
	case "FIELD":
		return g.pick("n", "text", "cells")
	case "TYPE":
		return g.pick("int", "string", "[int]", "[int; "+g.size()+"]", "{ n: int }")
	case "DURATION":
		return g.pick("1", "1ms", "1000h")
	case "SIZE":
		return g.pick("1KiB", "16MiB", "1000GiB")
	case "FILE":
		return `"never-written.json"`
	case "NAME", "NEW", "OTHER", "SYSTEM", "RESOURCE", "A", "B", "WORD":
		return g.name()
	}
	if word == strings.ToLower(word) {
		return word
	}
	// The placeholder is a new one, so any kind of argument may be right.
	return g.placeholder(g.pick("NAME", "NAME", "E", "N", "COMPONENT", "ENTITY"))
}

func (g *Generator) name() string {
	return g.pick("position", "health", "label", "extra", "extra", "score", "small", "move", "x", "fresh", "fresh")
}

func (g *Generator) component() string {
	switch g.rng.IntN(6) {
	case 0:
		return "label{text: " + g.expression(textKind, 2) + "}"
	case 1:
		return "label{items: " + g.expression(listKind, 2) + "}"
	case 2:
		return "extra{cells: " + g.expression(listKind, 2) + "}"
	}
	return g.pick("position", "health", "label", "extra")
}

func (g *Generator) innerCommand() string {
	const maxDepth = 3
	if g.depth >= maxDepth {
		return "print " + g.expression(anyKind, 2)
	}
	if g.oneIn(2) {
		return g.FromUsage(g.pick("set PATH = E", "set PATH += E", "spawn N COMPONENT…", "count COND"))
	}
	return g.Command()
}

// block returns commands in braces. Now and then one command stands there a great many times.
func (g *Generator) block() string {
	const longestBlock = 4 << 20
	line := g.innerCommand() + "\n"
	if g.depth == 1 && g.oneIn(8) {
		line = strings.Repeat(line, min(g.number(), longestBlock/len(line)))
	}
	return "{\n" + line + "}"
}

// number returns a size.
func (g *Generator) number() int {
	sizes := []int{0, 1, 2, 3, 10, 100, 1000, 20_000, 100_000, 1_000_000, 4_000_000, 1_000_000_000}
	if !g.huge {
		sizes = sizes[:slices.Index(sizes, 1000)]
	}
	return sizes[g.rng.IntN(len(sizes))]
}

func (g *Generator) size() string { return fmt.Sprint(g.number()) }

func (g *Generator) oneIn(n int) bool { return g.rng.IntN(n) == 0 }

func (g *Generator) pick(choices ...string) string { return choices[g.rng.IntN(len(choices))] }
