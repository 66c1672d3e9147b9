package sqldb

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/world"
)

const edgeSchema = `
define a { i: int, small: int8, u: uint64, f: float, g: float32, s: string, on: bool, to: entity }
define b { i: int?, f: float?, s: string?, kind: enum(x, b, a), at: { f: float }, list: [int]? }
define flag: bool
define tag
`

var (
	edgeIntegers = []string{"0", "1", "-1", "7", "9007199254740992", "9007199254740993", "9223372036854775807", "-9223372036854775807"}
	edgeUnsigned = []string{"0", "7", "9223372036854775807", "9223372036854775808", "18446744073709551615"}
	edgeFloats   = []string{"0.0", "-0.0", "0.1", "1.0", "7.5", "-1.0", "9007199254740992.0", "(0.0 / 0.0)", "(1.0 / 0.0)", "(-1.0 / 0.0)", "1e30"}
	edgeStrings  = []string{`""`, `"a"`, `"B"`, `"b"`, `"é"`, `"NaN"`, `"7"`, `"a\x00b"`, `"\uFFFD"`, `"'?"`, `fromBase64("/w==")`}

	numberFields = []string{"a.i", "a.small", "a.u", "a.f", "a.g", "b.i", "b.f", "b.at.f", "(b.i ?? 7)", "(b.f ?? 0)", "(b.f ?? a.f)"}
	textFields   = []string{"a.s", "b.s", `(b.s ?? "b")`}
	operators    = []string{"==", "!=", "<", "<=", ">", ">="}
)

// generator makes random worlds and queries from edge-case values.
type generator struct{ *rand.Rand }

// pickFrom picks one of the lists, and then one of its items.
func (g generator) pickFrom(lists ...[]string) string {
	list := lists[g.IntN(len(lists))]
	return list[g.IntN(len(list))]
}

func (g generator) pick(items ...string) string { return g.pickFrom(items) }

// script spawns entities with awkward values, on several pages.
func (g generator) script() string {
	script, none := edgeSchema+"atomic {\n", []string{"nil"}
	for i := range 150 {
		if i%50 == 49 {
			script += "spawn 1100 tag\ndespawn where tag && !a && !b && id(self) % 90 != 0\n"
		}
		script += "spawn " + g.pick("tag", "flag(true)", "flag(false)", "tag flag(true)")
		if g.IntN(4) > 0 {
			script += fmt.Sprintf(" a{i: %s, small: %s, u: %s, f: %s, g: %s, s: %s, on: %s, to: %s}", g.pickFrom(edgeIntegers), g.pickFrom(edgeIntegers[:4]),
				g.pickFrom(edgeUnsigned), g.pickFrom(edgeFloats), g.pickFrom(edgeFloats), g.pickFrom(edgeStrings), g.pick("true", "false"), g.pick("nil", "first", "last"))
		}
		if g.IntN(3) > 0 {
			script += fmt.Sprintf(" b{i: %s, f: %s, s: %s, kind: %s, at: {f: %s}, list: %s}", g.pickFrom(edgeIntegers, edgeIntegers, none),
				g.pickFrom(edgeFloats, edgeFloats, none), g.pickFrom(edgeStrings, edgeStrings, none), g.pick(`"x"`, `"a"`, `"b"`), g.pickFrom(edgeFloats), g.pick("nil", "[1]"))
		}
		script += "\n"
	}
	return "spawn @first\nspawn @last\nlet first = @first\nlet last = @last\n" + script + "}\nadd a{to: first} to first\ndespawn last"
}

func (g generator) number() string {
	return g.pickFrom(edgeIntegers, edgeUnsigned, edgeFloats, edgeFloats)
}

func (g generator) condition(depth int) string {
	op := " " + g.pickFrom(operators) + " "
	switch n := g.IntN(16); {
	case depth > 0 && n < 9:
		return g.pick("(", "(", "!(") + g.condition(depth-1) + g.pick(" && ", " && ", " || ") + g.condition(depth-1) + ")"
	case n < 3:
		return g.pickFrom(numberFields) + op + g.number()
	case n < 4:
		return g.number() + op + g.pickFrom(numberFields)
	case n < 7:
		return g.pick("(", "!(") + g.pickFrom(numberFields) + op + g.pickFrom(numberFields) + ")"
	case n < 9:
		return g.pickFrom(textFields) + op + g.pickFrom(edgeStrings, textFields)
	case n < 10:
		return g.pickFrom(numberFields) + g.pick(" in ", " not in ") + g.pick("["+g.number()+", "+g.number()+"]", "[]", "[7, nil]", "0..7")
	case n < 11:
		return g.pickFrom(numberFields, textFields, []string{"a.to", "b.list", "b.at", "a"}) + g.pick(" == nil", " != nil")
	case n < 12:
		return g.pick("a.i + 1 > 0", "a.i % a.small == 0", "a.f / b.f < 1", "7 / a.small > 1", "a.small > 7 % 0", `a.s contains "b"`)
	case n < 14:
		return g.pick("a.to == first", "a.to != last", "a.to == self", `b.kind == "x"`, `b.kind in ["a", "b"]`, `b.kind < "b"`, "a.on == flag", "a.to.a.i == 0")
	}
	return g.pick("", "!") + g.pick("a", "b", "tag", "flag", "a.on", "has(flag)")
}

func (g generator) query() string {
	key := func() string {
		return g.pickFrom(numberFields, textFields, []string{"b.kind", "a.on", "a.to", "self", "flag", "b.list"}) + g.pick("", " desc")
	}
	where, window := g.condition(g.IntN(3)), g.pick("", " limit 5", " limit 7 offset 3", " offset 20", " limit 0")
	switch g.IntN(6) {
	case 0:
		return "count " + where
	case 1:
		return "find " + where + window
	case 2:
		return "select count(), max(a.f), min(b.i), sum(a.small) where " + where
	case 3:
		return "select a.u, b.s order by " + key() + window
	}
	return "select self, a.f, b, a.to.a.i where " + where + " order by " + key() + g.pick("", ", "+key()) + window
}

// TestSQLAnswersAsMemoryDoes compares results and errors, with and without indexes, on a store that has nothing cached.
func TestSQLAnswersAsMemoryDoes(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		g := generator{rand.New(rand.NewPCG(7, 1))}
		db, script := create(t, fresh(t)), g.script()
		memory, database := attach(t, world.New()), attach(t, db.World())
		memory.do(script)
		database.do(script)
		const queries = 600
		pushed, failed := 0, 0
		for i := range queries {
			if i == queries/2 {
				database.do("index a.i; index a.u; index a.f; index a.s; index b.f; index b.at.f; index b.kind; index flag")
			}
			query := g.query()
			if i%20 == 0 {
				query = "atomic { set a.small = 1 where " + g.condition(1) + "\n" + query + "\nset a.small = -1 where " + g.condition(1) + " }"
			} else if plan, _ := database.try("explain " + query); strings.Contains(plan, " WHERE ") {
				pushed++
			}
			db.store.clearCaches()
			want, wantErr := memory.try(query)
			got, err := database.try(query)
			wantEqual(t, query, fmt.Sprintln(got, err), fmt.Sprintln(want, wantErr))
			if err != nil {
				failed++
			}
		}
		if pushed < queries/3 || failed == 0 || failed > queries/5 {
			t.Errorf("of %d queries, %d had a condition in SQL and %d were errors", queries, pushed, failed)
		}
	})
}

func TestAFewMatchesLoadNoPage(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		db := create(t, fresh(t))
		c := attach(t, db.World())
		c.do("define a { n: int }; define b { n: int }; spawn 5000 a{n: i % 1000} b{n: i}")
		db.store.clearCaches()
		c.want("select b.n where a.n == 7 order by b.n desc limit 2", "b.n\n4007\n3007")
		c.want("select sum(b.n) as n where a.n == 7", "n\n10035")
		c.want("let total = 0; for e in find a.n == 7 { set total += 1 }; print total", "5")
		if n := len(db.store.pageCache.queue); n > 0 {
			t.Errorf("%d pages were loaded", n)
		}
	})
}

func TestSQLiteScansTheCheapestTable(t *testing.T) {
	db := create(t, sqliteTarget(t))
	c := attach(t, db.World())
	c.do(`define every { f: float }; define twin { n: int }; define some { n: int }; define rare
		spawn 8000 every twin{n: i}; add some where twin.n % 4 == 0; add rare where twin.n % 1000 == 0`)
	leads := func(condition, table, how string) {
		t.Helper()
		db.store.clearCaches()
		plan := c.do("explain count " + condition)
		if lines := strings.Split(plan, "\n"); !strings.Contains(lines[1], "FROM "+quote(table)) || !strings.Contains(lines[3], how) {
			t.Errorf("want %s first, and %s:\n%s", table, how, plan)
		}
		if big := db.store.tables[0]; big.rowCount >= 0 {
			t.Errorf("%s counted the rows of %s", condition, big.layout.Name)
		}
	}
	leads("every.f > 1.0 && some.n < 5", "some", "SCAN t0")
	leads("every && twin.n > 5", "twin", "SCAN t0")
	c.do("index twin.n")
	leads("some.n < 5 && twin.n == 4", "some", "SEARCH t1 USING COVERING INDEX")
	leads("twin.n > 5 && rare", "rare", "SCAN t0")
}

func TestIndexes(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		c := attach(t, create(t, target).World())
		uses := func(c client, condition string, want bool) {
			t.Helper()
			if plan := c.do("explain count " + condition); strings.Contains(plan, "ecsctl_index_") != want || !strings.Contains(plan, "SELECT count(*)") {
				t.Fatalf("want an index in use to be %t:\n%s", want, plan)
			}
		}
		c.do("define health { hp: int, tags: [string] }; spawn 3000 health{hp: i}")
		uses(c, "health.hp == 5", false)
		c.want("index health.HP", "indexed health.hp")
		c.want("index health.hp", "health.hp has an index already")
		c.refused("index health.tags", "which health.tags is not")
		c.refused("index health.hp.x", "health.hp is not a struct")
		c.refused("atomic { drop index health.hp; assert false }", "assertion failed")
		uses(c, "health.hp == 5", true)

		c.do("rename health.hp to points; rename health to life; define life { extra: int, points: int, tags: [string] }")
		other := attach(t, create(t, target).World())
		uses(other, "life.points == 5", true)
		if info := other.do("info"); !strings.Contains(info, "life.points") {
			t.Errorf("info lists no index:\n%s", info)
		}
		other.want("drop index life.points", "dropped the index on life.points")
		c.want("drop index life.points", "life.points has no index")
		uses(c, "life.points == 5", false)
	})
}

func TestASelectFetchesOnlyWhatItReads(t *testing.T) {
	const setup = `define body { hp: int, max: int, at: { x: float, y: float }, tags: [string] }; define label: string; define boss
		spawn @orc body{hp: 1, max: 7, at: {x: 2, y: 3}, tags: ["a"]} label("o") boss
		spawn 100 body{hp: i % 3, max: i, at: {x: i, y: -i}}`
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		db := create(t, fresh(t))
		c, memory := attach(t, db.World()), attach(t, world.New())
		c.do(setup)
		memory.do(setup)
		const few, many = " where body.hp == 1 && body.max < 9", " where body.hp == 1"
		for columns, fetched := range map[string]string{
			"body.max":                  `t0."max"`,
			"body.at.y, body.hp + 1":    `t0."hp", t0."at.x", t0."at.y"`,
			"body.hp, @orc.body.max":    `t0."hp"`,
			"body.hp, label, boss":      `t0."hp", t1.entity, t1."value", t2.entity`,
			"body.hp, components(self)": "",
			"body":                      `t0."hp", t0."max", t0."at.x", t0."at.y", t0."tags"`,
			"name(self)":                "",
		} {
			if plan := c.do("explain select " + columns + few); fetched != "" && !strings.Contains(plan, "SELECT t0.entity, "+fetched+" FROM") {
				t.Errorf("%s: want %s in\n%s", columns, fetched, plan)
			}
			for _, where := range []string{few, many} {
				// Fields that the select did not fetch must read correctly while its matches are cached.
				text := "if true { select " + columns + where + "; print @orc.body; show @orc }"
				db.store.clearCaches()
				c.want(text, memory.do(text))
			}
		}
	})
}
