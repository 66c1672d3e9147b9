package repl_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

// modelRow is one entity of the naive model: the components a and b, and the tag c.
type modelRow struct {
	id               int64
	hasA, hasB, hasC bool
	n                int64  // a.n, an int16
	text             string // a.text
	pair             [2]int64
}

func (r modelRow) columns() []any {
	out := []any{r.id, nil, nil, nil, r.hasC}
	if r.hasA {
		out[1], out[2] = r.n, r.text
	}
	if r.hasB {
		out[3] = []any{r.pair[0], r.pair[1]}
	}
	return out
}

// modelState is all that undo puts back.
type modelState struct {
	rows  []modelRow
	extra bool // a has been defined again, with one more field
}

// truth is ordered so that && is min, || is max and ! is negation.
type truth int

const (
	untrue truth = iota - 1
	unknownTruth
	isTrue
)

func truthOf(known, holds bool) truth {
	switch {
	case !known:
		return unknownTruth
	case holds:
		return isTrue
	}
	return untrue
}

type modelCondition struct {
	text string
	eval func(modelRow) truth
}

func drawCondition(t *rapid.T, depth int) modelCondition {
	k := rapid.Int64Range(1, 9).Draw(t, "k")
	leaves := []modelCondition{
		{fmt.Sprintf("id(self) %% %d == 0", k), func(r modelRow) truth { return truthOf(true, r.id%k == 0) }},
		{fmt.Sprintf("id(self) < %d", k*350), func(r modelRow) truth { return truthOf(true, r.id < k*350) }},
		{fmt.Sprintf("a.n > %d", k), func(r modelRow) truth { return truthOf(r.hasA, r.n > k) }},
		{fmt.Sprintf("b.pair[0] < %d", k), func(r modelRow) truth { return truthOf(r.hasB, r.pair[0] < k) }},
		{`a.text == "x"`, func(r modelRow) truth { return truthOf(r.hasA, r.text == "x") }},
		{"a", func(r modelRow) truth { return truthOf(true, r.hasA) }},
		{"b", func(r modelRow) truth { return truthOf(true, r.hasB) }},
		{"c", func(r modelRow) truth { return truthOf(true, r.hasC) }},
	}
	op := drawOne(t, "operator", "", "!", "&&", "||")
	if depth == 0 || op == "" {
		return leaves[rapid.IntRange(0, len(leaves)-1).Draw(t, "leaf")]
	}
	x := drawCondition(t, depth-1)
	if op == "!" {
		return modelCondition{"!(" + x.text + ")", func(r modelRow) truth { return -x.eval(r) }}
	}
	y := drawCondition(t, depth-1)
	return modelCondition{"(" + x.text + " " + op + " " + y.text + ")", func(r modelRow) truth {
		if op == "&&" {
			return min(x.eval(r), y.eval(r))
		}
		return max(x.eval(r), y.eval(r))
	}}
}

// modelMachine applies each command to a world and to the model.
type modelMachine struct {
	*subject
	modelState
	lastID       int64
	done, undone []modelState
}

const modelColumns = "select id(self), a.n, a.text, b.pair, c"

func (m *modelMachine) edit(text string, next modelState) {
	m.run(text)
	m.done, m.undone, m.modelState = append(m.done, m.modelState), nil, next
}

func (m *modelMachine) spawn(t *rapid.T) {
	n := drawOne(t, "count", 1, 30, 250, 1100)
	if len(m.rows)+n > 2500 {
		t.Skip("the world is large enough")
	}
	withA, rows := rapid.Bool().Draw(t, "with a"), slices.Clone(m.rows)
	text := fmt.Sprintf("spawn %d b{pair: [i %% 7, i]} c", n)
	for i := range int64(n) {
		m.lastID++
		row := modelRow{id: m.lastID, hasB: true, hasC: true, pair: [2]int64{i % 7, i}}
		if withA {
			text, row = fmt.Sprintf("spawn %d a{n: i %% 11}", n), modelRow{id: m.lastID, hasA: true, n: i % 11, text: "new"}
		}
		rows = append(rows, row)
	}
	m.edit(text, modelState{rows, m.extra})
}

func (m *modelMachine) change(t *rapid.T) {
	k := drawOne[int64](t, "amount", 1, -3, 32760)
	edits := []struct {
		text  string
		apply func(*modelRow)
	}{
		{fmt.Sprintf("set a.n += %d", k), func(r *modelRow) {
			if r.hasA {
				r.n += k
			}
		}},
		{"set a.n = b.pair[0], b.pair[0] = a.n", func(r *modelRow) {
			if r.hasA && r.hasB {
				r.n, r.pair[0] = r.pair[0], r.n
			}
		}},
		{`add a{text: "x"}`, func(r *modelRow) { r.hasA, r.text = true, "x" }},
		{"add b{pair: [2, id(self)]} c", func(r *modelRow) { r.hasB, r.hasC, r.pair = true, true, [2]int64{2, r.id} }},
		{"remove a", func(r *modelRow) { r.hasA, r.n, r.text = false, 0, "" }},
		{"remove b, c", func(r *modelRow) { r.hasB, r.hasC, r.pair = false, false, [2]int64{} }},
		{"despawn", func(r *modelRow) { r.id = 0 }},
	}
	edit, where := edits[rapid.IntRange(0, len(edits)-1).Draw(t, "edit")], drawCondition(t, 2)
	text, rows := edit.text+" where "+where.text, slices.Clone(m.rows)
	for i := range rows {
		if where.eval(rows[i]) == isTrue {
			edit.apply(&rows[i])
		}
	}
	if !slices.ContainsFunc(rows, func(r modelRow) bool { return r.n > math.MaxInt16 }) {
		m.edit(text, modelState{slices.DeleteFunc(rows, func(r modelRow) bool { return r.id == 0 }), m.extra})
	} else if _, err := m.try(text); err == nil {
		t.Fatal("an overflow was let through")
	}
}

func (m *modelMachine) migrate(*rapid.T) {
	fields := `n: int16, text: string = "new"`
	if !m.extra {
		fields = "extra: float = 1, " + fields
	}
	m.edit("define a { "+fields+" } force", modelState{m.rows, !m.extra})
}

func (m *modelMachine) reverse(verb string, from, to *[]modelState) {
	if _, err := m.try(verb); (err == nil) != (len(*from) > 0) {
		m.t.Fatalf("with %d edits to %s, got error %v", len(*from), verb, err)
	}
	if last := len(*from) - 1; last >= 0 {
		*to, m.modelState, *from = append(*to, m.modelState), (*from)[last], (*from)[:last]
	}
}

func (m *modelMachine) reload(*rapid.T) {
	file := m.saved()
	m.subject, m.done, m.undone = m.reopened(world.New()), nil, nil
	m.wantSaved(file)
}

func (m *modelMachine) query(t *rapid.T) {
	where := drawCondition(t, 3)
	rows := slices.DeleteFunc(slices.Clone(m.rows), func(r modelRow) bool { return where.eval(r) != isTrue })
	if got := m.run("count " + where.text)[0].(repl.Value).Value; got != int64(len(rows)) {
		t.Fatalf("counted %v, want %d", got, len(rows))
	}
	slices.SortStableFunc(rows, func(x, y modelRow) int {
		return cmp.Or(cmp.Compare(truthOf(true, y.hasA), truthOf(true, x.hasA)), cmp.Compare(y.n, x.n))
	})
	m.wantRows(modelColumns+" where "+where.text+" order by a.n desc limit 20", rows[:min(20, len(rows))])
}

func (m *modelMachine) wantRows(query string, want []modelRow) {
	got := m.run(query)[0].(repl.Rows).Rows
	if len(got) != len(want) {
		m.t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i, row := range want {
		if !schema.Equal(got[i], row.columns()) {
			m.t.Fatalf("got the row %v, want %v", got[i], row.columns())
		}
	}
}

func TestPropertyEditsMatchANaiveModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &modelMachine{subject: newSubject(t, world.New())}
		m.run(`define a { n: int16, text: string = "new" }; define b { pair: [int] }; define c`)
		m.reload(t)
		m.spawn(t)
		undo := func(*rapid.T) { m.reverse("undo", &m.done, &m.undone) }
		t.Repeat(map[string]func(*rapid.T){
			"spawn": m.spawn, "change": m.change, "change again": m.change, "change once more": m.change,
			"migrate": m.migrate, "query": m.query, "reload": m.reload,
			"undo": undo, "undo again": undo,
			"redo": func(*rapid.T) { m.reverse("redo", &m.undone, &m.done) },
			"":     func(*rapid.T) { m.wantRows(modelColumns+" where true", m.rows) },
		})
	})
}
