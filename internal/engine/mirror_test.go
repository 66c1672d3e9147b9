package engine

import (
	"reflect"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

var byGame = journal.Author{Cause: journal.ByGame}

func numberLayout(name string, kind schema.Kind) *column.Layout {
	return column.NewLayout(&schema.Component{Name: name, Type: &schema.Type{Kind: kind, Bits: 64}})
}

func mustApply(t testing.TB, m *Mirror, d Delta) *journal.Entry {
	t.Helper()
	entry, err := m.Apply(t.Context(), &d)
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

// wantHP checks the hp of each living entity.
func wantHP(t *testing.T, m *Mirror, want map[schema.Entity]any) {
	t.Helper()
	const name = "hp"
	got := map[schema.Entity]any{}
	err := m.World().View(t.Context(), func(tx *journal.Tx) error {
		for e := range tx.Horizon() {
			if tx.Alive(e) || tx.Has(tx.Table(name), e) {
				got[e] = tx.Get(tx.Table(name), e, column.Whole)
			}
		}
		return nil
	})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %v, %v; want %v", name, got, err, want)
	}
}

func newTestMirror(t *testing.T, history bool) (*Mirror, *column.Layout) {
	m := NewMirror(MirrorOptions{History: history})
	hp := numberLayout("hp", schema.KindInt)
	mustApply(t, m, Delta{
		Author: byGame,
		Define: []*column.Layout{hp},
		Spawns: []schema.Entity{1, 2, 2000},
		Rows:   []Row{{Component: "hp", Entity: 1, Value: int64(5)}, {Component: "hp", Entity: 2000, Value: int64(7)}},
	})
	return m, hp
}

func TestMirrorCreditsAuthorAndTick(t *testing.T) {
	m, _ := newTestMirror(t, true)
	mustApply(t, m, Delta{Author: byGame, Tick: 40})
	mustApply(t, m, Delta{
		Author:   journal.Author{Cause: journal.ByTick, Name: "heal"},
		Tick:     41,
		Despawns: []schema.Entity{2000},
		Rows:     []Row{{Component: "hp", Entity: 1, Value: int64(6)}},
	})
	wantHP(t, m, map[schema.Entity]any{1: int64(6), 2: nil})
	entries := m.World().History().Entries()
	if last := entries[len(entries)-1]; last.Name != "heal" || last.Tick() != 41 || last.Touched() != 2 {
		t.Errorf("the entry is by %q in tick %d, and touched %d", last.Name, last.Tick(), last.Touched())
	}
}

func TestMirrorWithoutHistoryKeepsNothing(t *testing.T) {
	m, _ := newTestMirror(t, false)
	m.World().Attach(2, true)
	entry := mustApply(t, m, Delta{Author: byGame, Despawns: []schema.Entity{1}})
	if len(entry.Records) > 0 || len(m.World().History().Entries()) > 0 {
		t.Error("old values were kept")
	}
}

func TestMirrorAppliesSnapshots(t *testing.T) {
	m, hp := newTestMirror(t, true)
	alive := column.NewPage(backend.Alive, 0)
	alive.Expand()
	alive.Present.Add(1)
	alive.Present.Add(3)
	values := column.NewPage(hp, 0)
	values.Expand()
	values.Set(3, column.Whole, int64(9))
	mustApply(t, m, Delta{
		Author:   byGame,
		Complete: []*column.Layout{backend.Alive},
		Chunks:   []Chunk{WholePage(alive), WholePage(values)},
	})
	wantHP(t, m, map[schema.Entity]any{1: nil, 3: int64(9)})
}

func TestMirrorWidensTypes(t *testing.T) {
	m, _ := newTestMirror(t, true)
	mustApply(t, m, Delta{
		Author: byGame,
		Define: []*column.Layout{numberLayout("hp", schema.KindFloat)},
		Rows:   []Row{{Component: "hp", Entity: 2, Value: 0.5}},
	})
	wantHP(t, m, map[schema.Entity]any{1: 5.0, 2: 0.5, 2000: 7.0})
}

func TestMirrorRefusesBadDeltasWhole(t *testing.T) {
	stranger := column.NewPage(numberLayout("hp", schema.KindInt), 0)
	for want, d := range map[string]Delta{
		"has not defined": {Rows: []Row{{Component: "mana", Entity: 1, Value: int64(1)}}},
		"does not fit":    {Rows: []Row{{Component: "hp", Entity: 1, Value: "five"}}},
		"in a layout":     {Chunks: []Chunk{WholePage(stranger)}},
		"invalid handle":  {Spawns: []schema.Entity{0}},
	} {
		m, _ := newTestMirror(t, false)
		d.Despawns = []schema.Entity{2}
		if _, err := m.Apply(t.Context(), &d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantHP(t, m, map[schema.Entity]any{1: int64(5), 2: nil, 2000: int64(7)})
	}
}

// BenchmarkChunks compares applying 100 full pages of two floats with copying the same bytes.
func BenchmarkChunks(b *testing.B) {
	const pageCount = 100
	float := &schema.Type{Kind: schema.KindFloat, Bits: 64}
	fields := []schema.Field{{Name: "x", Type: float}, {Name: "y", Type: float}}
	l := column.NewLayout(&schema.Component{Name: "pos", Type: &schema.Type{Kind: schema.KindStruct, Fields: fields}})
	d := Delta{Author: byGame, Define: []*column.Layout{l}}
	for n := range uint64(pageCount) {
		p := column.NewPage(l, n)
		p.Expand()
		p.Present = column.First(column.PageSize)
		d.Chunks = append(d.Chunks, WholePage(p))
	}

	b.Run("mirror", func(b *testing.B) {
		m := NewMirror(MirrorOptions{})
		for b.Loop() {
			mustApply(b, m, d)
		}
	})
	b.Run("memcpy", func(b *testing.B) {
		from := []byte(strings.Repeat("x", pageCount*column.PageSize*16))
		to := make([]byte, len(from))
		for b.Loop() {
			copy(to, from)
		}
	})
}
