package sqldb

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/pgtest"
	"github.com/ecsctl/ecsctl/world"
)

// copyOfVersion1 returns a copy of a version 1 database, cut to the fraction keep of its size.
// Every release must open these files, so they are never regenerated.
func copyOfVersion1(t *testing.T, name string, keep float64) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	path := filepath.Join(t.TempDir(), "world")
	must(t, os.WriteFile(path, data[:int(keep*float64(len(data)))], 0o600))
	return path
}

func TestVersion1OpensForGood(t *testing.T) {
	for _, name := range []string{"version1", "odd", "generations"} {
		path := copyOfVersion1(t, name+".db", 1)
		wantEqual(t, name, stored(t, path), fileOf(t, loaded(t, world.New(), samples(t)[name+".json"])))
	}
}

// TestVersion1OnPostgreSQL loads what pg_dump made of the same worlds.
func TestVersion1OnPostgreSQL(t *testing.T) {
	for _, name := range []string{"version1", "odd"} {
		dump, err := os.ReadFile(filepath.Join("testdata", name+".sql"))
		must(t, err)
		target := pgtest.Target(t)
		execSQL(t, target, string(dump))
		wantEqual(t, name, stored(t, target), fileOf(t, loaded(t, world.New(), samples(t)[name+".json"])))
	}
}

func TestAnyClientReadsTheTables(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		c := attach(t, create(t, target).World())
		c.do(`define body { at: { x: float }, hp: int, tags: [string] }; define label: string; define resource score { n: int = 4 }
			spawn @orc body{at: {x: 1.5}, hp: 3, tags: ["a"]} label("it's")`)
		wantEqual(t, "the join", querySQL(t, target, `SELECT name, "at.x" * 2, hp + 1, tags, value, (SELECT n FROM score)
			FROM body JOIN label USING (entity) JOIN ecsctl_names USING (entity)`), `orc|3|4|["a"]|it's|4`)

		c.do("rename body to form; rename form.hp to life; drop component label force")
		wantEqual(t, "the tables", querySQL(t, target, "SELECT sql_table FROM ecsctl_components ORDER BY 1"), "form\nscore")
		execSQL(t, target, "UPDATE form SET life = 9; UPDATE ecsctl_world SET revision = revision + 1")
		c.want("print @orc.form.life", "9")
		execSQL(t, target, `UPDATE form SET tags = '[1]'; UPDATE ecsctl_world SET revision = revision + 1`)
		c.refused("print @orc.form.life", `table "form", entity 1, column "tags"`)
	})
}

func TestANameThatIsTakenByAnotherProgram(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		execSQL(t, target, `CREATE TABLE score (n int); INSERT INTO score VALUES (5); CREATE VIEW "Rank" AS SELECT n FROM score; CREATE INDEX age ON score (n)`)
		w := create(t, target).World()
		attach(t, w).do("define score: int; define rank; define age; spawn score(3) rank age; define score: float")
		must(t, Import(t.Context(), target, strings.NewReader(fileOf(t, w)), true))
		wantEqual(t, "the tables", querySQL(t, target, "SELECT sql_table FROM ecsctl_components ORDER BY 1"), "age_2\nrank_2\nscore_2")
		wantEqual(t, "theirs and ours", querySQL(t, target, "SELECT n, value FROM score, score_2"), "5|3")
	})
}

func TestAWideComponent(t *testing.T) {
	var fields []string
	for i := range 2100 {
		fields = append(fields, fmt.Sprintf("f%d: int = %[1]d", i))
	}
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		attach(t, create(t, target).World()).do(fmt.Sprintf("define wide { %s }; define most { %s }; spawn 70 wide most",
			strings.Join(fields, ", "), strings.Join(fields[:maxColumns], ", ")))
		attach(t, create(t, target).World()).want("count wide.f2099 == 2099 && most.f399 == 399", "70")
	})
}

func TestAFailedCommitLeavesNothing(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		w := create(t, target).World()
		c := attach(t, w)
		c.do("define health { hp: int }; spawn @orc health{hp: 1}; index health.hp")
		execSQL(t, target, "CREATE TABLE theirs (n int); INSERT INTO theirs VALUES (5); CREATE UNIQUE INDEX only_one ON ecsctl_components (resource)")
		before := fileOf(t, w)
		c.refused("atomic { spawn @rat health; define health { hp: float }; set health.hp = 2.5; name @orc grunt; define second }", " constraint")
		wantEqual(t, "in memory", fileOf(t, w), before)
		wantEqual(t, "in the database", stored(t, target), before)
		c.do("set @orc.health.hp = 2; drop index health.hp")
		wantEqual(t, "afterwards", stored(t, target), fileOf(t, w))

		before = fileOf(t, w)
		if err := Import(t.Context(), target, strings.NewReader(before), false); !errors.Is(err, ErrExists) {
			t.Errorf("got %v", err)
		}
		wantError(t, Import(t.Context(), target, strings.NewReader(strings.Replace(before, `"hp":2`, `"hp":"x"`, 1)), true), "want int")
		wantEqual(t, "after a bad import", stored(t, target), before)
		must(t, Import(t.Context(), target, strings.NewReader(fileOf(t, world.New())+"// this takes a second reading"), true))
		c.want("count", "0")
		wantEqual(t, "their table", querySQL(t, target, "SELECT n FROM theirs"), "5")
	})
}

func TestWhatDoesNotOpen(t *testing.T) {
	refused := func(t *testing.T, target, part string) {
		t.Helper()
		_, err := Open(t.Context(), target)
		wantError(t, err, part)
	}
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		wantError(t, Import(t.Context(), target, strings.NewReader(`{"format":"ecsctl-world","version":1,"entities":[{"id":7}]}`), false), "1:")
		execSQL(t, target, "CREATE TABLE theirs (n int)")
		refused(t, target, "holds no ecsctl world")
		db := create(t, target)
		must(t, db.Close())
		wantError(t, db.World().Tick(0), "the database is closed")
		execSQL(t, target, "UPDATE ecsctl_world SET version = 99")
		refused(t, target, "format version 99, and this ecsctl reads up to 2")
		wantError(t, Import(t.Context(), target, strings.NewReader(fileOf(t, world.New())), true), "format version 99")
	})
	refused(t, copyOfVersion1(t, "version1.db", 0.5), "cut short or damaged")
	wantError(t, Import(t.Context(), filepath.Join(t.TempDir(), "no", "world.db"), strings.NewReader("[]"), false), "its folder is missing")
	refused(t, copyOfVersion1(t, "odd.json", 1), "not a database")
}

func TestErrorsHaveNoPassword(t *testing.T) {
	// These name a socket in an empty folder, or do not get as far as connecting.
	nowhere := "host=" + t.TempDir()
	for _, target := range []string{
		"postgres://me:hunter2@/db?" + nowhere,
		"postgresql:///db?password=hunter2&" + nowhere,
		"postgres://me:hunter2@/db?sslmode=odd&" + nowhere,
		"POSTGRES://me:hunter2@/db?" + nowhere,
		"postgresql+psycopg://me:hunter2@/db?" + nowhere,
		"postgres:///db?pass%77ord=hunter2&" + nowhere,
		nowhere + " password = hunter2",
		"postgres://me:hunter2%zz@/db?" + nowhere,
		"postgres://me:1/hunter2@/db?" + nowhere,
		"postgres://me:a@b/hunter2 #@/db?" + nowhere,
	} {
		if _, err := Open(t.Context(), target); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
