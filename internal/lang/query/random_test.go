package query_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
)

// generator makes random worlds and commands.
type generator struct{ *rand.Rand }

func pick[T any](gen generator, from ...T) T { return from[gen.IntN(len(from))] }

// pool returns the values that one field may take: the ordinary ones, and up to two edge cases. A
// single edge case makes a kernel decline a whole page, so many pools have none.
func pool[T any](gen generator, ordinary []T, edge ...T) []T {
	for range gen.IntN(4) - 1 {
		ordinary = append(ordinary, pick(gen, edge...))
	}
	return ordinary
}

func (gen generator) ints() []int64 {
	return pool(gen, []int64{1, 2, 3, -1, -7, 10, 200}, 0, 0, math.MaxInt64, math.MinInt64, 1<<53+1, -1<<53, 1<<32, 3037000500)
}

func (gen generator) floats() []float64 {
	return pool(gen, []float64{1, 2.5, -0.5, 0.1, 3, -7, 1e3},
		0, math.Copysign(0, -1), math.NaN(), math.NaN(), math.Inf(1), math.Inf(-1), 1<<53, 1<<63, math.MaxFloat64, 5e-324)
}

var texts = []string{"", "a", "ab", "Ab", "b", "idle", "é", "12", " a ", "a longer text", "a longer test"}

// grammar lists the forms of each nonterminal. The forms before the empty string are leaves, and
// those after it are used only while there is depth left.
var grammar = map[string][]string{
	"NUM": {
		"a.i", "a.j", "a.x", "a.y", "a.i", "a.x", "b.small", "b.ratio", "b.maybe", "b.inner.n", "level",
		"g.i", "g.x", "g.big", "g.short", "g.ratio",
		"g.inner.n", "0", "1", "2", "-3", "0.5", "2.0", "10", "edgeInt", "edgeFloat", "nothing", "",
		"(NUM + NUM)", "(NUM - NUM)", "(NUM * NUM)", "(NUM / NUM)", "(NUM % NUM)", "(NUM ** NUM)",
		"(NUM + NUM * NUM)", "(FLOAT + FLOAT * FLOAT)",
		"-(NUM)", "abs(NUM)", "floor(NUM)", "ceil(NUM)", "round(NUM)", "int(NUM)", "float(NUM)",
		"sqrt(NUM)", "sin(NUM)", "cos(NUM)", "log2(NUM)",
		"tan(NUM)", "asin(NUM)", "acos(NUM)", "atan(NUM)", "exp(NUM)", "log(NUM)", "sign(NUM)",
		"atan2(NUM, NUM)", "min(NUM, NUM)", "max(NUM, NUM, NUM)", "clamp(NUM, -2, NUM)", "(NUM ?? NUM)", "(COND ? NUM : NUM)",
		"len(TEXT)", "id(REF)", "b.to.a.i", "(let v = NUM; v)", "entities(level > 2)[0].level",
		"REF.a.x", "REF.b.small", "REF.b.maybe", "REF.b.inner.n", "REF.g.big", "REF.g.ratio", "REF.level",
		"int(DIGITS)", "float(DIGITS)", "rand()", "randInt(-2, 5)", "randInt(0, NUM)", "(FLOAT + rand() * FLOAT)",
		"length(VECTOR)", "distance(VECTOR, VECTOR)", "dot(VECTOR, VECTOR)",
	},
	"VECTOR": {
		"pos", "vel", "cell", "",
		"(VECTOR + VECTOR)", "(VECTOR - VECTOR)", "(VECTOR * NUM)", "(VECTOR / NUM)", "-(VECTOR)",
		"normalize(VECTOR)", "(VECTOR ?? VECTOR)", "(COND ? VECTOR : VECTOR)",
	},
	"FLOAT":  {"a.x", "a.y", "g.x", "0.1", "edgeFloat", ""},
	"DIGITS": {"string(a.i)", `" 12 "`, "string(b.small)", "a.text", ""},
	"TEXT": {
		"a.text", "b.kind", "g.text", "g.mood", `"a"`, `"idle"`, "",
		"(TEXT + TEXT)", "(TEXT ?? TEXT)", "(COND ? TEXT : TEXT)",
		"lower(TEXT)", "toJSON(TEXT)", "string(NUM)", "string(REF)", "name(REF)", "trimPrefix(TEXT, TEXT)",
		"upper(TEXT)", "trim(TEXT)", "trimSuffix(TEXT, TEXT)", "string(TEXT)", "REF.a.text", "REF.g.mood", "name(self)",
	},
	"REF": {"self", "b.to", "g.to", "@1", "", "(REF ?? REF)", "REF.b.to", "REF.g.to", "(COND ? REF : REF)"},
	"COND": {
		"a", "b", "g", "tag", "lit", "has(lit)", "a.on", "g.on", "true", "a.i < 3", "0.5 <= g.x", "",
		"(NUM < NUM)", "(NUM <= NUM)", "(NUM > NUM)", "(NUM >= NUM)", "(NUM == NUM)", "(NUM != NUM)",
		"(COND && COND)", "(COND || COND)",
		"(COND && COND)", "!(COND)", "(NUM == nil)", "(TEXT != nil)", "(b == nil)", "(a.on == (COND))",
		"(REF == REF)", "(REF < REF)",
		"(NUM in [1, 2.5, -7, edgeInt, edgeFloat])", "(NUM in -1..3)", `(b.kind in ["idle", "flee"])`, `(g.mood == "flee")`,
		"(TEXT == TEXT)", "(TEXT < TEXT)",
		"(TEXT startsWith TEXT)", "(TEXT endsWith TEXT)", "(TEXT contains TEXT)", "alive(REF)",
		`(TEXT matches "^[aA]b?$")`, "(TEXT matches TEXT)", "hasPrefix(TEXT, TEXT)", "hasSuffix(TEXT, TEXT)",
		"REF.tag", "REF.lit", "has(REF.g)", "REF.a.on", "(rand() < 0.5)",
	},
	"KEY":       {"NUM", "NUM", "NUM", "TEXT", "REF", "(COND)", "(COND ? NUM : nil)", ""},
	"DIRECTION": {"asc", "desc", ""},
	"WRITE": {
		"a.i = NUM", "a.x = NUM", "a.x += FLOAT * FLOAT", "a.j -= NUM", "a.y /= NUM", "a.on = COND", "a.text = TEXT",
		"b.small = NUM", "b.ratio *= NUM",
		"b.kind = TEXT", "b.to = REF", "b.maybe = NUM", "level = NUM",
		"g.x = NUM", "g.big += NUM", "g.short = NUM", "g.ratio = NUM",
		"g.inner.n = NUM", "g.mood = TEXT", "g.text = TEXT", "g.to = REF", "g.on = COND",
		"pos = VECTOR", "pos += VECTOR * FLOAT", "pos *= NUM", "cell -= VECTOR", "",
	},
	"ADDED": {"a{i: NUM, text: TEXT}", "a{x: FLOAT, y: rand()}", "b{small: NUM, to: REF}", "g{ratio: NUM}", "level(NUM)", "lit", ""},
	"COMMAND": {
		"count COND", "select self where COND", "select self where COND && COND limit 30 offset 300",
		"select KEY, count(), min(self), max(self) where true group by 1",
		"select KEY, KEY, sum(NUM), count(COND) where COND group by 1, 2",
		"select sum(NUM), avg(NUM)", "select min(NUM), max(NUM), min(TEXT), max(TEXT) where COND", "print sum(a.i + NUM)",
		"select self where true order by KEY DIRECTION limit 5",
		"select self where true order by KEY DIRECTION limit 40 offset 200",
		"select self where COND order by KEY DIRECTION, KEY DIRECTION limit 9",
		"select self where COND order by KEY DIRECTION",
		"set WRITE", "set WRITE where COND", "set WRITE, WRITE where COND",
		"set a.x += FLOAT * FLOAT, a.y += FLOAT * FLOAT", "set a.x = rand(), a.j = randInt(0, 9), a.y = rand() - NUM",
		"set pos += VECTOR * FLOAT", "set pos = VECTOR where COND",
		"add ADDED where COND", "add ADDED, tag where true", "",
	},
}

var nonterminal = regexp.MustCompile(`\b[A-Z]{3,}\b`)

// expand returns a random expansion of the named nonterminal, nested no deeper than depth.
func (gen generator) expand(name string, depth int) string {
	forms := grammar[name]
	leaves := 0
	for forms[leaves] != "" {
		leaves++
	}
	if rest := forms[leaves+1:]; len(rest) > 0 && depth > 0 && gen.IntN(4) > 0 {
		forms = rest
		depth--
	} else {
		forms = forms[:leaves]
	}
	return nonterminal.ReplaceAllStringFunc(pick(gen, forms...), func(name string) string { return gen.expand(name, depth) })
}

func (gen generator) command() string {
	edge := fmt.Sprintf("let edgeInt = %s; let edgeFloat = %s\n",
		pick(gen, "9223372036854775807", "-9223372036854775807 - 1", "9007199254740993", "18446744073709551615", "0"),
		pick(gen, `float("NaN")`, `float("Inf")`, "-0.0", "9007199254740992.0", "1e308"))
	return edge + gen.expand("COMMAND", 1+gen.IntN(3))
}
