package sqldb

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/world"
)

// hookReader is an empty reader that calls a hook when it is first read.
type hookReader struct{ hook func() }

func (r *hookReader) Read([]byte) (int, error) {
	if r.hook != nil {
		r.hook()
	}
	r.hook = nil
	return 0, io.EOF
}

func TestAnImportRacesWithAnotherProcess(t *testing.T) {
	empty := fileOf(t, world.New())
	for name, c := range map[string]struct {
		file    string
		replace bool
		fails   bool
		count   string
	}{
		"and fails":      {empty[:len(empty)/2], true, true, "3"},
		"and is refused": {empty, false, true, "3"},
		"and replaces":   {empty, true, false, "0"},
	} {
		t.Run(name, func(t *testing.T) {
			target := sqliteTarget(t)
			other := &hookReader{func() { attach(t, create(t, target).World()).do("spawn 3") }}
			if err := Import(t.Context(), target, io.MultiReader(other, strings.NewReader(c.file)), c.replace); (err != nil) != c.fails {
				t.Fatalf("got %v", err)
			} else if !c.replace && !errors.Is(err, ErrExists) {
				t.Fatalf("got %v", err)
			}
			attach(t, create(t, target).World()).want("count", c.count)
		})
	}
}

func TestAnImportLeavesOnlyAWholeDatabase(t *testing.T) {
	target := sqliteTarget(t)
	files := func() (names string) {
		entries, err := os.ReadDir(filepath.Dir(target))
		must(t, err)
		for _, e := range entries {
			names += e.Name()
		}
		return names
	}
	wantError(t, Import(t.Context(), target, strings.NewReader("{"), false), "")
	wantEqual(t, "after a failure", files(), "")
	must(t, Import(t.Context(), target, strings.NewReader(fileOf(t, world.New())), false))
	wantEqual(t, "after a success", files(), filepath.Base(target))
	wantEqual(t, "the mode", querySQL(t, target, "PRAGMA journal_mode"), "wal")
}

func TestSavingADatabaseToItself(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target, other := fresh(t), fresh(t)
		respelled := filepath.Dir(target) + "/./" + filepath.Base(target)
		if database.IsURL(target) {
			respelled = "POSTGRESQL" + strings.TrimPrefix(target, "postgres") + "&connect_timeout=9"
		}
		c := attach(t, create(t, target).World())
		c.do("define health { hp: int }; spawn health; index health.hp")
		for _, to := range []string{"", strconv.Quote(target), strconv.Quote(respelled) + " force"} {
			c.want("save "+to, "every change is in the database already")
		}
		wantEqual(t, "the indexes", querySQL(t, target, "SELECT indexes FROM ecsctl_components"), `["hp"]`)
		create(t, other)
		c.do("save " + strconv.Quote(other) + " force")
		wantEqual(t, "a copy", stored(t, other), stored(t, target))
	})
}

func TestALargeImport(t *testing.T) {
	w := world.New()
	attach(t, w).do(`define link { to: entity?, n: int }; define odd; define resource total: int = 4
		spawn @first link; spawn 5000 link{to: @first, n: i}; spawn @last odd; set @first.link.to = @last; despawn where link.n in 1000..3000`)
	file := fileOf(t, w)
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		attach(t, create(t, target).World()).do("define link: string; spawn @first link")
		before := stored(t, target)
		calls, broken := 0, errors.New("the source broke")
		store := func(text string, end error) error {
			calls = 0
			return saveDriver{}.Import(t.Context(), target, func(out io.Writer) error {
				calls++
				_, err := io.WriteString(out, text)
				return errors.Join(err, end)
			}, true)
		}
		wantError(t, store(file, broken), broken.Error())
		wantError(t, store(strings.Replace(file, `"last"`, `"first"`, 1), nil), "first")
		wantError(t, store(strings.Replace(file, `"n":4999`, `"n":"x"`, 1), nil), "want int")
		wantEqual(t, "after bad imports", stored(t, target), before)
		must(t, store(file, nil))
		wantEqual(t, "the copy", stored(t, target), file)
		if calls != 1 {
			t.Error("the file was not streamed")
		}
	})
}
