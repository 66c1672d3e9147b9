package benchworld_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

// comparisonWorld is the script that builds the world for the comparison with DuckDB.
const comparisonWorld = `
define position { x: float, y: float }
define velocity { x: float, y: float }
define health { hp: int }
define ai { target: entity }
define label { text: string }
spawn 1000000 position
set position.x = rand() * 1000, position.y = rand() * 1000
add velocity{x: rand() * 2 - 1, y: rand() * 2 - 1} where rand() < 0.5
add health{hp: randInt(0, 399)} where rand() < 0.5
add ai{target: entity(randInt(1, 1000000))} where rand() < 0.5
add label{text: "orc" + string(randInt(0, 99))} where rand() < 0.5`

// comparisons lists the same work as a command and in SQL. The updates come last, so that both
// sides hold the same data for the queries, whose answers must agree.
var comparisons = []struct{ name, command, sql string }{
	{
		"Top20",
		"select self, position.x order by position.x desc limit 20",
		"select id, x from e order by x desc limit 20",
	},
	{
		"ValueFilter",
		"count health.hp < 10 && position.x > 500.0",
		"select count(*) from e where hp < 10 and x > 500.0",
	},
	{
		"GroupByString",
		"select label.text, count() group by label.text",
		"select text, count(*) from e where text is not null group by text order by text",
	},
	{
		"StringFunction",
		`count upper(label.text) == "ORC7"`,
		"select count(*) from e where upper(text) = 'ORC7'",
	},
	{
		"RegularExpression",
		`count label.text matches "c[12]7$"`,
		"select count(*) from e where regexp_matches(text, 'c[12]7$')",
	},
	{
		"DigitsOfID",
		`count string(id(self)) contains "777"`,
		"select count(*) from e where contains(id::varchar, '777')",
	},
	{
		"ThroughReference",
		"count ai.target.health.hp < 10",
		"select count(*) from e join e as other on e.target = other.id where other.hp < 10",
	},
	{
		"Update",
		"set position.x += velocity.x * 0.016",
		"update e set x = x + vx * 0.016 where vx is not null",
	},
	{
		"RandomUpdate",
		"set position.y += rand()",
		"update e set y = y + random()",
	},
}

// BenchmarkDuckDB compares commands with DuckDB on one thread. The script .ci/compare-duckdb runs it.
func BenchmarkDuckDB(b *testing.B) {
	python := os.Getenv("ECSCTL_DUCKDB_PYTHON")
	if python == "" {
		b.Skip("run .ci/compare-duckdb, which installs DuckDB")
	}
	w := world.New(world.KeepHistory())
	conn := open(b, w)
	exec(b, conn, repl.Request{Text: comparisonWorld})
	db := startDuckDB(b, python)
	db.load(b, w)

	for _, c := range comparisons {
		b.Run(c.name, func(b *testing.B) {
			var got repl.Result
			var want duckDBReply
			command := timed(func() { got = exec(b, conn, repl.Request{Text: c.command}) })
			// An edit is kept for undo. Until history is full, that takes memory which is new to the process.
			var whileGrowing []time.Duration
			for strings.HasPrefix(c.command, "set ") && len(whileGrowing) < 40 {
				whileGrowing = append(whileGrowing, command())
			}

			ms := mediansOf(b, command, func() time.Duration {
				want = db.run(b, c.sql)
				return time.Duration(want.Seconds * float64(time.Second))
			})
			if !want.agreesWith(got) {
				b.Fatalf("ecsctl answered %v, and DuckDB %+v", got, want)
			}
			reportRatio(b, ms[0], ms[1], 0.8)
			if whileGrowing != nil {
				b.ReportMetric(slices.Max(whileGrowing).Seconds()*1000, "ms-worst-while-history-grows")
			}
		})
	}
}

// duckDB is a Python process that runs statements in DuckDB.
type duckDB struct {
	statements io.Writer
	replies    *json.Decoder
}

type duckDBReply struct {
	Seconds float64
	Rows    int
	Value   float64 // the last value of the first row; for an update, the number of rows changed
}

func (r duckDBReply) agreesWith(result repl.Result) bool {
	switch result := result.(type) {
	case repl.Value:
		return result.Value == int64(r.Value)
	case repl.Rows:
		last := result.Rows[0][len(result.Rows[0])-1]
		return len(result.Rows) == r.Rows && (last == r.Value || last == int64(r.Value))
	}
	return strings.Contains(fmt.Sprint(result), fmt.Sprintf("changed %d ", int64(r.Value)))
}

func startDuckDB(b *testing.B, python string) *duckDB {
	b.Helper()
	cmd := osexec.Command(python, filepath.Join("testdata", "duckdb_server.py"))
	if usesProcessorTime {
		cmd.Args = append(cmd.Args, "--cputime")
	}
	cmd.Stderr = os.Stderr
	statements, err := cmd.StdinPipe()
	check(b, err)
	replies, err := cmd.StdoutPipe()
	check(b, err)
	check(b, cmd.Start())
	b.Cleanup(func() {
		check(b, statements.Close())
		check(b, cmd.Wait())
	})
	return &duckDB{statements, json.NewDecoder(replies)}
}

func (db *duckDB) run(b *testing.B, sql string) (reply duckDBReply) {
	b.Helper()
	_, err := fmt.Fprintln(db.statements, sql)
	check(b, err)
	check(b, db.replies.Decode(&reply))
	return reply
}

// load copies the world into one table in memory, with NULL where an entity lacks a component.
func (db *duckDB) load(b *testing.B, w *world.World) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "world.csv")
	file, err := os.Create(path)
	check(b, err)
	out := bufio.NewWriter(file)
	check(b, (*core.World)(w).GameView(func(tx *journal.Tx) error {
		writeCSV(out, tx)
		return nil
	}))
	check(b, out.Flush())
	check(b, file.Close())

	db.run(b, "create table e (id bigint, x double, y double, vx double, vy double, hp bigint, target bigint, text varchar)")
	db.run(b, "copy e from '"+path+"' (header false)")
}

func writeCSV(out *bufio.Writer, tx *journal.Tx) {
	var tables []*journal.Table
	for _, name := range []string{"position", "velocity", "health", "ai", "label"} {
		tables = append(tables, tx.Table(name))
	}
	var line []byte
	for e := schema.Entity(1); e <= million; e++ {
		line = fmt.Append(line[:0], uint64(e))
		for _, t := range tables {
			for field := range t.Type.Fields {
				line = append(line, ',')
				switch v := tx.Get(t, e, field).(type) {
				case nil:
				case schema.Entity:
					line = fmt.Append(line, uint64(v))
				default:
					line = fmt.Append(line, v)
				}
			}
		}
		_, _ = out.Write(append(line, '\n')) // Flush reports any error.
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
