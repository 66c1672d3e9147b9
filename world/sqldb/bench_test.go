//go:build unix

package sqldb

import (
	"database/sql"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// targetRatio is the most time that a query should take, as a multiple of hand-written SQL's.
const targetRatio = 1.5

// BenchmarkQuery runs commands on a million entities in SQLite, with no page cached. It alternates
// each command with equivalent hand-written SQL. Both use the same connection, because with two,
// either could take all of the cache that they share.
func BenchmarkQuery(b *testing.B) {
	target := sqliteTarget(b)
	must(b, Import(b.Context(), target, strings.NewReader(fileOf(b, benchworld.World(1_000_000, 0))), false))
	db := create(b, target)
	c := attach(b, db.World())

	const matches = " FROM health h JOIN position p USING (entity) WHERE h.hp < 10 AND p.x > 500.0"
	queries := []struct{ name, command, sql string }{
		{"count", "count " + benchworld.Q, "SELECT count(*)" + matches},
		{"select", "select health.hp, position.x, position.y where " + benchworld.Q, "SELECT h.hp, p.x, p.y" + matches + " ORDER BY h.entity"},
		{"find", "find " + benchworld.Q, "SELECT h.entity, h.hp, h.max, p.x, p.y" + matches + " ORDER BY h.entity"},
		{"top", "select position.x, position.y where position order by position.x desc limit 10", "SELECT x, y FROM position ORDER BY x DESC, entity LIMIT 10"},
	}
	for _, setup := range []struct{ name, command string }{{"plain", ""}, {"indexed", "index health.hp"}} {
		c.do(setup.command)
		for _, q := range queries {
			b.Run(setup.name+"/"+q.name, func(b *testing.B) {
				var ours, theirs stopwatch
				var results []repl.Result
				var rows [][]any
				var err error
				for b.Loop() {
					db.store.clearCaches()
					ours.time(func() { results, err = c.Exec(b.Context(), repl.Request{Text: q.command}) })
					must(b, err)
					theirs.time(func() { rows = querySQLRows(b, db.store.active, q.sql) })
					if got := columnsOf(b, results[0]); len(rows) == 0 || !slices.EqualFunc(got, rows, slices.Equal) {
						b.Fatalf("the answers differ: %d rows from %v, and by hand %d from %v", len(got), got[:min(len(got), 1)], len(rows), rows[:min(len(rows), 1)])
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(ours.wall.Seconds()*1000/float64(b.N), "ms")
				b.ReportMetric(theirs.wall.Seconds()*1000/float64(b.N), "sql-ms")
				b.ReportMetric(float64(ours.wall)/float64(theirs.wall), "x")
				b.ReportMetric(targetRatio, "target-x")
				b.ReportMetric(float64(ours.cpu)/float64(theirs.cpu), "cpu-x")
			})
		}
	}
}

// columnsOf returns a result as SQL gives it: an entity as its key, with no name, and a struct as its fields.
func columnsOf(b *testing.B, result repl.Result) (all [][]any) {
	if v, ok := result.(repl.Value); ok {
		return [][]any{{v.Value}}
	}
	rows := result.(repl.Rows)
	for _, cells := range rows.Rows {
		var row []any
		for i, cell := range cells {
			switch cell := cell.(type) {
			case schema.Ref:
				key, err := strconv.ParseInt(strings.TrimPrefix(cell.ID, "@"), 10, 64)
				must(b, err)
				row = append(row, key)
			case *schema.Object:
				row = append(row, cell.Values...)
			default:
				if rows.Columns[i] != "name" {
					row = append(row, cell)
				}
			}
		}
		all = append(all, row)
	}
	return all
}

type stopwatch struct{ wall, cpu time.Duration }

func (s *stopwatch) time(fn func()) {
	runtime.GC() // Earlier garbage must not count against fn.
	start, used := time.Now(), cpuTime()
	fn()
	s.wall += time.Since(start)
	s.cpu += cpuTime() - used
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // Getrusage fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func querySQLRows(b *testing.B, conn *sql.Conn, query string) (all [][]any) {
	rows, err := conn.QueryContext(b.Context(), query)
	must(b, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(b, err)
	into := make([]any, len(columns))
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		if err := rows.Scan(into...); err != nil {
			b.Fatal(err)
		}
		all = append(all, row)
	}
	must(b, rows.Err())
	return all
}
