package repl_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// indexedConditions lists conditions that an index answers. R stands for a radius.
var indexedConditions = []string{
	"distance(position, outer.position) < R",
	"distance(position, outer.position) <= R && self != outer",
	"R >= distance(outer.position, position) && marked && unit.team != 1",
	"length(position - outer.position) <= R",
	"distance(position, [outer.cell.x ?? 0, outer.cell.y ?? NaN]) <= R",
	"distance({y: outer.cell.y ?? 0, x: outer.cell.x ?? 0}, position) < R",
	"distance(cell, outer.position) <= outer.unit.team",
	"distance(unit.at, outer.unit.at) <= R",
	"(position.x - outer.position.x) ** 2 + (position.y - outer.position.y) ** 2 <= R * R",
	"position == outer.position",
	"position.x == outer.cell.x && marked",
	"unit.team == outer.unit.team && self != outer",
	"unit.leader == outer",
	"self == outer.unit.leader && marked",
}

// randomJoinWorld returns a script that fills a world. Most coordinates are small integers, so that
// many points lie exactly on a radius.
func randomJoinWorld(rng *rand.Rand, count int) string {
	odd := []string{"NaN", "Inf", "-Inf", "1e300", "-1e18", "1e-200", "-0.0", "0.1", "0.3"}
	number := func() string {
		if rng.IntN(10) == 0 {
			return odd[rng.IntN(len(odd))]
		}
		return fmt.Sprint(rng.IntN(13) - 6)
	}
	var script strings.Builder
	script.WriteString(`define position { x: float, y: float }; define cell { x: int, y: int }; define marked
		define unit { team: int, leader: entity?, at: { x: float32, y: float32, z: float32 }? }` + "\n")
	for i := range count {
		script.WriteString("spawn")
		for _, component := range []string{
			fmt.Sprintf("position{x: %s, y: %s}", number(), number()),
			fmt.Sprintf("cell{x: %d, y: %d}", rng.IntN(9)-4, rng.IntN(9)-4),
			fmt.Sprintf("unit{team: %d, leader: %s}", rng.IntN(6), map[bool]string{true: "nil", false: "spawned"}[i%3 == 0]),
			"marked",
		} {
			if rng.IntN(5) > 0 {
				script.WriteString(" " + component)
			}
		}
		script.WriteString("\n")
	}
	script.WriteString("set unit.at = {x: cell.x, y: unit.team / 10, z: cell.y} where cell\ndespawn where id(self) % 11 == 0")
	return script.String()
}

func TestIndexedAndPlainSearchesAgree(t *testing.T) {
	const nearby = "distance(position, outer.position) < 3"
	radii := []string{"0", "1", "2.5", "5", "5", "-1", "NaN", "Inf", "1e-300", "1e9", "sqrt(2)", "nil"}
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 1))
		conn := openOn(t, world.New(), repl.Options{})
		mustType(t, conn, randomJoinWorld(rng, 30+rng.IntN(30)))

		for _, template := range indexedConditions {
			cond := strings.ReplaceAll(template, "R", radii[rng.IntN(len(radii))])
			if plan := mustType(t, conn, "explain select count("+cond+")"); !strings.Contains(plan, "search") {
				t.Fatalf("%s uses no index:\n%s", cond, plan)
			}
			checkAgainstScan(t, conn, strings.ReplaceAll("select self, entities(C), count(C), avg(position where C), "+
				"sum(position where C), sum(cell where C), max(cell.x - outer.cell.x where C) where true", "C", cond))
			inLoop := strings.ReplaceAll(cond, "outer", "e")
			checkAgainstScan(t, conn, "for e in find { let found = find "+inLoop+"; print found }")
		}
		checkAgainstScan(t, conn, `atomic {
			set position = normalize(position - cell) * length(cell) + (avg(position where `+nearby+`) ?? -position)
			select position, dot(position, cell) where distance(cell, position) < 4 }; undo`)
		checkAgainstScan(t, conn, `select nearest(position, position), nearest(position, cell where self != outer && marked),
			nearest(unit.at, unit.at where unit.team == 5), nearest(cell, position where false) where true`)
	}
}

func checkAgainstScan(t *testing.T, conn repl.Conn, text string) {
	t.Helper()
	run := func(ctx context.Context) string {
		results, err := conn.Exec(ctx, repl.Request{Text: text})
		if err != nil {
			t.Fatal(render.Error(err))
		}
		var out strings.Builder
		for _, result := range results {
			out.WriteString(render.Text(result) + "\n")
			if rows, ok := result.(repl.Rows); ok { // A table shortens its cells.
				for _, row := range rows.Rows {
					out.WriteString(render.Text(repl.Value{Value: row}) + "\n")
				}
			}
		}
		return out.String()
	}
	indexed := run(t.Context())
	if plain := run(context.WithValue(t.Context(), query.VMOnly{}, true)); indexed != plain {
		t.Fatalf("%s\nwith an index:\n%s\nwith a scan:\n%s", text, indexed, plain)
	}
}

func TestAnIndexSeesWritesInALoop(t *testing.T) {
	mustType(t, openOn(t, world.New(), repl.Options{}), `
		define position { x: float, y: float }; define marked
		spawn 20 position{x: i * 10} marked
		proc expect(n) { let x = 0; repeat 6 { let found = find marked && distance(position, [x, 0]) < 5; assert len(found) == n } }
		repeat 1 {
			call expect(1)
			set @2.position.x = 1; call expect(2)
			undo; call expect(1)
			atomic { set @2.position.x = 1; call expect(2); set @3.position.x = 1; call expect(3) }
			set position.x = 0 where position.x < 35; call expect(4)
			remove marked from @1; call expect(3)
			despawn @2; call expect(2)
		}`)
}
