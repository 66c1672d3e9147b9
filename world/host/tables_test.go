package host_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

type (
	Hull struct {
		Armor  int16
		HP     int64
		Class  string
		Shield *int
	}
	Orbit  struct{ Radius float64 }
	Docked struct{}
)

// fleet keeps the entities that have the same components in one table.
type fleet struct {
	squadrons []*squadron
	gets      [3]int // gets counts the calls of Get for each component.
}

type squadron struct {
	ids    []uint64
	hulls  []Hull
	orbits []Orbit
	docked []Docked
}

// newFleet returns four tables, with over two pages of rows, exactly one page, a few rows and none.
// Their ids interleave: id%4 is the table, and id/4 is the row.
func newFleet() *fleet {
	f := &fleet{}
	for i, n := range []int{2100, 1024, 7, 0} {
		s := &squadron{}
		for row := range n {
			s.ids = append(s.ids, uint64(row*4+i))
			s.hulls = append(s.hulls, Hull{
				Armor:  int16(row % 7),
				HP:     int64(row % 100),
				Class:  []string{"scout", "tug"}[row%2],
				Shield: []*int{nil, &row, nil}[row%3],
			})
			if i != 1 {
				s.orbits = append(s.orbits, Orbit{[]float64{1, 600, math.NaN()}[row%3]})
			}
			if i == 1 {
				s.docked = append(s.docked, Docked{})
			}
		}
		f.squadrons = append(f.squadrons, s)
	}
	return f
}

func (s *squadron) values(c int) any { return []any{s.hulls, s.orbits, s.docked}[c] }

func (f *fleet) tables(yield func(int, func(int) uint64, func(int) any) bool) {
	for _, s := range f.squadrons {
		if !yield(len(s.ids), func(row int) uint64 { return s.ids[row] }, s.values) {
			return
		}
	}
}

func (*fleet) Types() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[Hull](), reflect.TypeFor[Orbit](), reflect.TypeFor[Docked]()}
}

func (f *fleet) Entities(yield func(uint64) bool) {
	for _, s := range f.squadrons {
		for _, id := range s.ids {
			if !yield(id) {
				return
			}
		}
	}
}

func (f *fleet) Get(id uint64, c int) any {
	f.gets[c]++
	if values := reflect.ValueOf(f.squadrons[id%4].values(c)); !values.IsNil() {
		return values.Index(int(id / 4)).Addr().Interface()
	}
	return nil
}

func (f *fleet) Set(id uint64, c int, ptr any) error {
	reflect.ValueOf(f.Get(id, c)).Elem().Set(reflect.ValueOf(ptr).Elem())
	return nil
}

func (f *fleet) Alive(id uint64) bool   { return int(id/4) < len(f.squadrons[id%4].ids) }
func (*fleet) Remove(uint64, int) error { return errors.ErrUnsupported }
func (*fleet) Spawn() (uint64, error)   { return 0, errors.ErrUnsupported }
func (*fleet) Despawn(uint64) error     { return errors.ErrUnsupported }

func (f *fleet) connect(t *testing.T, options ...host.Option) repl.Conn {
	conn := transcript.Open(t, host.New(f, append(options, host.Lock(new(sync.Mutex)))...).World(), repl.Options{})
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// execText returns the results of commands, or their error, as text.
func execText(ctx context.Context, conn repl.Conn, text string) string {
	results, err := conn.Exec(ctx, repl.Request{Text: text})
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(results)
}

func TestConditionsOnAGamesDataAgreeWithTheVM(t *testing.T) {
	commands := []string{"define marked; add marked where hull.hp == 3"}
	for _, cond := range []string{
		"true", "docked", "!orbit", "hull.hp < 10 && orbit.radius > 500.0", "orbit.radius != 1 || hull.armor == 6", `hull.class == "tug" && !docked`,
		"hull.armor > 2 && hull.hp * hull.armor == 60", "hull.shield > 1000", "hull.shield == nil && orbit", "hull.hp > avg(hull.hp)",
		"self > @4000 && hull.hp == 1", "marked && orbit.radius < 2", "orbit.radius > 2 && 100 % hull.hp == 0", "hull.hp * 4611686018427387904 > 0",
	} {
		commands = append(commands, "count "+cond, "select self, hull.hp where "+cond, "select sum(hull.hp) where "+cond)
	}
	commands = append(commands,
		"set hull.hp += 1 where orbit.radius > 500; select self where hull.hp == 100",
		"atomic { set hull.hp = 777 where hull.armor == 3; count hull.hp == 777 }",
	)
	for _, mode := range []string{"gathered", "tables"} {
		t.Run(mode, func(t *testing.T) {
			f := newFleet()
			conn := f.connect(t)
			reference := newFleet().connect(t)
			if mode == "tables" {
				conn = f.connect(t, host.Tables(f.tables))
			}
			if plan := execText(t.Context(), conn, "explain count hull.hp < 10"); !strings.Contains(plan, mode) {
				t.Fatalf("the plan is %s", plan)
			}
			for _, text := range commands {
				got := execText(t.Context(), conn, text)
				want := execText(context.WithValue(t.Context(), query.VMOnly{}, true), reference, text)
				// One condition divides by zero, and another overflows.
				mustFail := strings.Contains(text, "%") || strings.Contains(text, "4611")
				if got != want || strings.HasPrefix(got, "error") != mustFail {
					t.Errorf("%s:\ngot  %.300s\nwant %.300s", text, got, want)
				}
			}
		})
	}
}

func TestAConditionReadsNoMoreThanItNeeds(t *testing.T) {
	const (
		q     = "count hull.hp < 10 && orbit.radius > 500.0"
		ships = 2100 + 1024 + 7
		weak  = 210 + 110 + 7 // These ships pass the first condition.
	)
	f := newFleet()
	want := execText(t.Context(), f.connect(t), q)
	if f.gets != [3]int{ships, weak, 0} {
		t.Errorf("entity by entity, the components were asked for %v times", f.gets)
	}
	f = newFleet()
	if got := execText(t.Context(), f.connect(t, host.Tables(f.tables)), q); got != want || f.gets != [3]int{} {
		t.Errorf("with tables it counted %s, not %s, and the components were asked for %v times", got, want, f.gets)
	}
}

func TestFaultyTablesAreTheClientsError(t *testing.T) {
	for want, values := range map[string]func(int) any{
		"gave a []host_test.Orbit, not a []host_test.Hull":      func(int) any { return make([]Orbit, 5) },
		"gave 2 values of host_test.Hull for a table of 5 rows": func(int) any { return make([]Hull, 2) },
		"the game's glue panicked: no such column":              func(int) any { panic("no such column") },
	} {
		conn := newFleet().connect(t, host.Tables(func(yield func(int, func(int) uint64, func(int) any) bool) {
			yield(5, func(row int) uint64 { return uint64(row) }, values)
		}))
		if got := execText(t.Context(), conn, "count hull.hp < 10"); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
