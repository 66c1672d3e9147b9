package sqldb

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/pgtest"
	"github.com/ecsctl/ecsctl/world"
)

// joinNumbered formats each of the numbers from 0 to n-1, and joins the results.
func joinNumbered(n int, format, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

// The pooler has fewer servers than there are clients, so they must share.
func TestPgBouncerInTransactionMode(t *testing.T) {
	const clients, edits = 4, 15
	target := pgtest.PooledTarget(t)
	first := attach(t, create(t, target).World())
	first.do(`define all { hp: int, x: float, u: uint64, s: string, l: [int], b: bool }; spawn @a all; index all.hp`)

	var writers sync.WaitGroup
	for range clients {
		c := attach(t, create(t, target).World())
		writers.Go(func() {
			for range edits {
				if _, err := c.try(`set all.hp += 1, all.x += 0.5, all.l = [1], all.u = 7 where all.s == ""`); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	first.do(fmt.Sprintf("rename all to every; assert count(every.hp == %d && every.l == [1]) == 1", clients*edits))
}

func TestOptionsOfLibpq(t *testing.T) {
	target := pgtest.Target(t)
	for _, options := range []string{
		"fallback_application_name=me@corp",
		"keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3",
		"keepalives=0&tcp_user_timeout=1000",
		"gssencmode=disable&sslcompression=0&hostaddr=127.0.0.1",
	} {
		attach(t, create(t, target+"&"+options).World()).do("spawn")
	}
	for options, want := range map[string]string{
		"gssencmode=require": "the option gssencmode",
		"sslcrl=revoked.pem": "the option sslcrl",
		"keepalives=often":   "keepalives must be a whole number",
	} {
		_, err := Open(t.Context(), target+"&"+options)
		wantError(t, err, want)
	}
}

func TestAnAtSignInAnOptionIsNotAPassword(t *testing.T) {
	for url, want := range map[string]bool{
		"host:5432/db?application_name=me@corp":                false,
		"me:pw@host/db?sslmode=disable&application_name=a@b.c": false,
		"me:pw@[::1]:5432,other:5433/db?user=me@corp":          false,
		"me:pass?a=b@host/db":                                  true,
		"me:1/pass@host/db?sslmode=disable":                    true,
	} {
		if got := hasUnescapedPassword(url); got != want {
			t.Errorf("%s: got %v", url, got)
		}
	}
}

func TestWideComponentsFitInARow(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		for _, fields := range []int{336, 337, 350, 400} {
			target := fresh(t)
			db := create(t, target)
			definition := joinNumbered(fields, `f%d: string = "`+strings.Repeat("x", 23)+`"`, ", ")
			attach(t, db.World()).do("define wide { " + definition + " }; spawn wide")
			wantEqual(t, "the stored world", stored(t, target), fileOf(t, db.World()))
		}
	})
}

func TestAWideTableOfAnEarlierVersionOpens(t *testing.T) {
	target := pgtest.Target(t)
	old := create(t, target)
	unlimited := *postgres
	unlimited.maxRowBytes = 0
	old.store.dialect = &unlimited
	attach(t, old.World()).do("define wide { " + joinNumbered(350, "f%d: string", ", ") + ` }; spawn @a wide{f349: "z"}`)

	c := attach(t, create(t, target).World())
	c.refused("atomic { drop component wide force; assert false }", "assert")
	c.do(`set @a.wide.f349 += "z"`)
	wantEqual(t, "the column", strings.TrimSpace(querySQL(t, target, "SELECT f349 FROM wide")), "zz")
}

func TestConditionsBeyondTheLimitsOfSQL(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		c := attach(t, create(t, fresh(t)).World())
		c.do("define hp: int; spawn hp(5); spawn hp(5000); let low = map(0..999, #)")
		for _, terms := range []int{145, 999} {
			c.want("count "+joinNumbered(terms, "hp == %d", " || "), "1")
			c.want("count "+joinNumbered(terms, "hp != %d", " && "), "1")
		}
		for _, lists := range []int{29, 33, 70} {
			c.want("count hp in low"+strings.Repeat(" || hp in low", lists-1), "1")
			c.want("count hp in low"+strings.Repeat(" && hp in low", lists-1), "1")
		}
	})
}

func TestACopyGetsWALModeAtItsFirstWrite(t *testing.T) {
	original := sqliteTarget(t)
	attach(t, create(t, original).World()).do("spawn")
	copied := filepath.Join(t.TempDir(), "copy.db")
	execSQL(t, original, "VACUUM INTO '"+copied+"'")

	c := attach(t, create(t, copied).World())
	c.want("count", "1")
	wantEqual(t, "the mode after a read", strings.TrimSpace(querySQL(t, copied, "PRAGMA journal_mode")), "delete")
	c.do("spawn")
	wantEqual(t, "the mode after a write", strings.TrimSpace(querySQL(t, copied, "PRAGMA journal_mode")), "wal")
}

func TestADeletedFileRefusesEditsAndCanBeSavedAgain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	target := filepath.Join(t.TempDir(), "world.db")
	db := create(t, target)
	c := attach(t, db.World())
	c.do("define hp: int; spawn @a hp(5)")
	want := fileOf(t, db.World())
	must(t, os.Remove(target))

	c.refused("set @a.hp = 6", "has been deleted")
	c.refused("save", "say where to save it")
	c.do(fmt.Sprintf("save %q", target))
	c.refused("set @a.hp = 6", "has been deleted")
	must(t, db.Close())
	wantEqual(t, "the saved world", stored(t, target), want)
}

func TestAMovedFileHasEveryCommit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be moved")
	}
	target := sqliteTarget(t)
	c := attach(t, create(t, target).World())
	c.do("spawn @a")
	moved := sqliteTarget(t)
	must(t, os.Rename(target, moved))
	c.refused("spawn", "moved")
	attach(t, loaded(t, world.New(), stored(t, moved))).want("count", "1")
}
