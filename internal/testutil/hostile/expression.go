package hostile

import (
	"regexp"
	"strings"
)

// A kind is a type of expression. Its value is the hole that stands for it in a template.
type kind string

const (
	numberKind kind = "$n"
	textKind   kind = "$t"
	listKind   kind = "$l"
	boolKind   kind = "$b"
	anyKind    kind = "$a"
)

// leaves and templates hold the expressions of each kind, without and with subexpressions. The hole
// $s stands for a size, $f for a call of any function, and $T and $L for the variables text and list.
var (
	leaves = map[kind][]string{
		numberKind: {"$s", "$s", "x", "health.hp", "@hero.health.hp", "tick"},
		textKind:   {`"a"`, `""`, "$T", "label.text", `repeat("x", $s)`, `repeat("é", $s)`, `repeat("\u0001", $s)`, `repeat("[1,", $s)`},
		listKind:   {"[1, 2]", "$L", "(1..$s)", "label.items", "entities(position)"},
		boolKind:   {"true", "true", "health.hp > 50", "position.x < 0"},
	}
	templates = map[kind][]string{
		numberKind: {"len($t)", "len($l)", "sum($l)", "count($b)", "($n * $n)", "sum(1..$s, $n + #)", "len(string($f))", "often($n)"},
		textKind: {
			"($t + $t)", "often($t)", "repeat($t, $s)", "string($a)", "toJSON($a)", "upper($t)", "trim($t, $t)", "replace($t, $t, $t)",
			"join(map($l, string(#)), $t)", "$t[1:]", `reduce(1..$s, #acc + #acc, $t)`, "string($f)",
		},
		listKind: {
			"($l + $l)", "often($l)", "map($l, $n + #)", "map(1..$s, [#, $a])", "sort($l)", "uniq($l)", "flatten([$l, $l])", "split($t, $t)",
			"filter($l, # in $l)", "sortBy($l, -#)", "values(groupBy($l, #))", "reduce(1..$s, [#acc, #acc], $l)",
		},
		boolKind: {
			"($n < $n)", "($t == $t)", "($l == $l)", "($t contains $t)", "($t matches $t)", `($t matches "(.*){1000}y")`,
			"($n in $l)", "($b && $b)", "($b || $b)", "any($l, # < -$n)", "($f != nil)",
		},
	}
	hole = regexp.MustCompile(`\$[a-zA-Z]`)
)

// expression returns an expression of the given kind, nested at most depth deep.
func (g *Generator) expression(k kind, depth int) string {
	if k == anyKind {
		if depth > 0 && g.oneIn(3) {
			return g.call(depth)
		}
		k = kind(g.pick(string(numberKind), string(textKind), string(listKind)))
	}
	choices := templates[k]
	if depth <= 0 || g.oneIn(3) {
		choices = leaves[k]
	}
	return hole.ReplaceAllStringFunc(g.pick(choices...), func(name string) string {
		switch name {
		case "$s":
			return g.size()
		case "$T":
			return g.hugeOr("text", `"small"`)
		case "$L":
			return g.hugeOr("list", "[3, 1, 2]")
		case "$f":
			return g.call(depth)
		}
		return g.expression(kind(name), depth-1)
	})
}

func (g *Generator) hugeOr(huge, small string) string {
	if g.huge {
		return huge
	}
	return small
}

// call returns a call of any function. The generator does not know what the function takes, so the
// arguments often have the wrong type, which is a test too.
func (g *Generator) call(depth int) string {
	first := kind(g.pick(string(textKind), string(listKind), string(anyKind)))
	args := []string{g.expression(first, depth-1)}
	for len(args) < 3 && g.oneIn(2) {
		args = append(args, g.expression(kind(g.pick(string(first), string(anyKind))), depth-1))
	}
	return g.pick(g.functions...) + "(" + strings.Join(args, ", ") + ")"
}
