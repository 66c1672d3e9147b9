package journal_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
	"github.com/ecsctl/ecsctl/schema"
)

type health struct{ HP, Max int64 }

// The indexes of health's fields.
const (
	hpField = iota
	maxField
)

var user = journal.Author{Cause: journal.ByUser, Name: "a command"}

// initialState is what fixture.dump returns for a new fixture.
const initialState = "@hero health={hp: 10, max: 10}; @2 health={hp: 5, max: 8}"

const (
	hero schema.Entity = 1
	orc  schema.Entity = 2
)

// fixture is an in-memory store with a history. It starts with the component health and the
// entities hero and orc, and with nothing in its history.
type fixture struct {
	*testing.T
	store   *journal.Store
	history journal.History
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, store: journal.NewStore(paged.New())}
	f.history.SetLimit(1 << 30)
	f.commit(user, journal.Unrecorded, func(tx *journal.Tx) {
		f.must(tx.Define(column.NewLayout(f.component(reflect.TypeFor[health]()))))
		f.spawn(tx, 10, 10)
		f.spawn(tx, 5, 8)
		f.must(tx.SetName(hero, "hero"))
	})
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) component(goType reflect.Type) *schema.Component {
	f.Helper()
	c, err := schema.FromGo(goType)
	f.must(err)
	return c
}

func intLayout(name string) *column.Layout {
	return column.NewLayout(&schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindInt, Bits: 64}})
}

func (f *fixture) health() *journal.Table { return f.store.Table("health") }

func (f *fixture) spawn(tx *journal.Tx, hp, maxHP int64) schema.Entity {
	e := tx.Spawn()
	tx.Set(f.health(), e, hpField, hp)
	tx.Set(f.health(), e, maxField, maxHP)
	return e
}

// setHP returns a transaction body that sets e's hit points.
func (f *fixture) setHP(e schema.Entity, hp int64) func(*journal.Tx) {
	return func(tx *journal.Tx) { tx.Set(f.health(), e, hpField, hp) }
}

// begin starts a transaction. The in-memory backend needs no Begin of its own.
func (f *fixture) begin(mode journal.Mode) *journal.Tx { return f.store.Begin(f.Context(), user, mode) }

// commit runs body in a transaction, and does not add the entry to history.
func (f *fixture) commit(author journal.Author, mode journal.Mode, body func(*journal.Tx)) *journal.Entry {
	f.Helper()
	tx := f.store.Begin(f.Context(), author, mode)
	body(tx)
	f.must(tx.Seal())
	f.must(f.store.Backend.Commit())
	return tx.Commit()
}

// edit commits body as a user's command, and adds it to history.
func (f *fixture) edit(body func(*journal.Tx)) *journal.Entry {
	f.Helper()
	e := f.commit(user, journal.RecordBoth, body)
	f.history.Append(e)
	return e
}

// tick commits body as the only system of a tick, and adds it to history.
func (f *fixture) tick(system string, body func(*journal.Tx)) *journal.Entry {
	f.Helper()
	e := f.commit(journal.Author{Cause: journal.ByTick, Name: system}, journal.RecordOld, func(tx *journal.Tx) {
		body(tx)
		tx.Meta.Tick++
	})
	f.history.Append(e)
	return e
}

// revert takes the world back to before the history entry with the given index.
func (f *fixture) revert(index int) (err error) {
	f.commit(journal.Author{Cause: journal.ByRewind}, journal.RecordOld, func(tx *journal.Tx) {
		err = tx.Revert(f.history.Entries()[index:])
	})
	if err == nil {
		f.history.Truncate(index)
	}
	return err
}

// dump returns every living entity with its components.
func (f *fixture) dump() string {
	tx := f.begin(journal.ReadOnly)
	var entities []string
	for e := schema.Entity(1); e < tx.Meta.NextID; e++ {
		if !tx.Alive(e) {
			continue
		}
		text := tx.Label(e)
		for _, t := range tx.Components(e) {
			text += " " + t.Name + "=" + schema.Format(tx.Get(t, e, column.Whole))
		}
		entities = append(entities, text)
	}
	return strings.Join(entities, "; ")
}

func (f *fixture) checkState(want string) {
	f.Helper()
	if got := f.dump(); got != want {
		f.Errorf("the world is\n  %s\nwant\n  %s", got, want)
	}
}

func (f *fixture) checkLines(got []string, want ...string) {
	f.Helper()
	if !slices.Equal(got, want) {
		f.Errorf("got  %q\nwant %q", got, want)
	}
}

func (f *fixture) checkChanges(net journal.Net, want ...string) {
	f.Helper()
	var got []string
	for c := range net.Changes {
		line := fmt.Sprintf("%s @%d %s %s -> %s", c.Op, c.Entity, c.Path, schema.Format(c.Old), schema.Format(c.New))
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	f.checkLines(got, want...)
}

func (f *fixture) checkError(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got error %v, want one containing %q", err, want)
	}
}
