package sqldb

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ecsctl/ecsctl/internal/testutil/pgtest"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func TestMain(m *testing.M) {
	if why := pgtest.Missing(); why != "" {
		fmt.Println(why)
	}
	os.Exit(m.Run())
}

// sqliteTarget returns a new path whose name needs escaping in a URL.
func sqliteTarget(t testing.TB) string { return filepath.Join(t.TempDir(), "odd ?#% name.db") }

// onBothDatabases runs a test on each database. fresh returns a target that holds no world.
func onBothDatabases(t *testing.T, test func(t *testing.T, fresh func(testing.TB) string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, sqliteTarget) })
	t.Run("postgres", func(t *testing.T) {
		if why := pgtest.Missing(); why != "" {
			t.Skip(why)
		}
		test(t, pgtest.Target)
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func wantEqual(t testing.TB, what, got, want string) {
	t.Helper()
	if d := diff.Diff("want", []byte(want), "got", []byte(got)); d != nil {
		t.Fatalf("%s:\n%s", what, d)
	}
}

// create opens or creates a world, and closes it when the test ends.
func create(t testing.TB, target string, options ...world.Option) *DB {
	t.Helper()
	db, err := OpenOrCreate(t.Context(), target, options...)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

// fileOf returns w as a world file.
func fileOf(t testing.TB, w *world.World) string {
	t.Helper()
	var file strings.Builder
	must(t, save.Write(&file, w))
	return file.String()
}

// loaded loads a world file into w, and returns w.
func loaded(t testing.TB, w *world.World, file string) *world.World {
	t.Helper()
	must(t, save.Load(w, strings.NewReader(file)))
	return w
}

// stored opens the target afresh, and returns its contents as a world file.
func stored(t testing.TB, target string) string {
	t.Helper()
	db, err := Open(t.Context(), target)
	must(t, err)
	defer db.Close()
	return fileOf(t, db.World())
}

// client is a user at the prompt of a paused world.
type client struct {
	t testing.TB
	repl.Conn
}

func attach(t testing.TB, w *world.World) client {
	w.Pause()
	return client{t, transcript.Open(t, w, repl.Options{})}
}

// try runs commands, and returns their output.
func (c client) try(text string) (string, error) {
	var out strings.Builder
	printer := &render.Printer{Out: &out, Err: &out}
	err := (&repl.Shell{Conn: c.Conn}).Run(c.t.Context(), text, printer.Print)
	return strings.TrimSpace(out.String()), err
}

// do runs commands that must succeed, and returns their output.
func (c client) do(text string) string {
	c.t.Helper()
	out, err := c.try(text)
	must(c.t, err)
	return out
}

func (c client) want(text, want string) {
	c.t.Helper()
	if got := c.do(text); got != want {
		c.t.Fatalf("%s\ngot  %s\nwant %s", text, got, want)
	}
}

// refused runs commands that must fail with an error that contains part.
func (c client) refused(text, part string) {
	c.t.Helper()
	_, err := c.try(text)
	wantError(c.t, err, part)
}

// openDirectly connects as another program would.
func openDirectly(target string) (*sql.DB, error) {
	if dialectOf(target) == postgres {
		return sql.Open("pgx", target)
	}
	pool, _, err := openSQLite(target, true)
	return pool, err
}

// execSQL runs statements on a separate connection, as another program would.
func execSQL(t testing.TB, target, statements string) {
	t.Helper()
	pool, err := openDirectly(target)
	must(t, err)
	defer pool.Close()
	_, err = pool.ExecContext(t.Context(), statements)
	must(t, err)
}

// querySQL runs a query on a separate connection, and returns the rows with | between their columns.
func querySQL(t testing.TB, target, query string) string {
	t.Helper()
	pool, err := openDirectly(target)
	must(t, err)
	defer pool.Close()
	rows, err := pool.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	var lines []string
	for rows.Next() {
		cells, into := make([]string, len(columns)), make([]any, len(columns))
		for i := range cells {
			into[i] = &cells[i]
		}
		must(t, rows.Scan(into...))
		lines = append(lines, strings.Join(cells, "|"))
	}
	must(t, rows.Err())
	return strings.Join(lines, "\n")
}
