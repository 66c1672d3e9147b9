package render_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

var (
	door  = schema.Ref{ID: "@3", Name: "door"}
	point = &schema.Object{Keys: []any{"x"}, Values: []any{1.5}}
	table = repl.Rows{Columns: []string{"e", "=n", "text"}, Total: 5, Rows: [][]any{
		{door, int64(-5), `日本, "x"`},
		{nil, uint64(math.MaxUint64), "=1+1"},
		{point, math.NaN(), "a\nb"},
	}}
	changes = repl.Changes{
		Title:   "heal",
		Summary: "in all: 9",
		Changes: []repl.Change{{Op: "set", Entity: door, Path: "hp", Old: int64(1), New: int64(2)}},
	}
)

func printed(format render.Format, result repl.Result) (out, notes string) {
	var stdout, stderr strings.Builder
	(&render.Printer{Out: &stdout, Err: &stderr, Format: format}).Print(result)
	return stdout.String(), stderr.String()
}

func TestFormats(t *testing.T) {
	const rowsWarning = "warning: only 3 of 5 rows; use limit and offset\n"
	const changesWarning = "warning: not every change is listed; in all: 9\n"
	for _, c := range []struct {
		format     render.Format
		result     repl.Result
		out, notes string
	}{
		{render.Table, table, `e                           =n  text
@door                       -5  日本, "x"
          18446744073709551615  =1+1
{x: 1.5}                   NaN  a\nb
(3 of 5 rows)
`, ""},
		{render.JSON, table, `{"e":"@3","=n":-5,"text":"日本, \"x\""}
{"e":null,"=n":"18446744073709551615","text":"=1+1"}
{"e":{"x":1.5},"=n":"NaN","text":"a\nb"}
`, rowsWarning},
		{render.CSV, table, `e,'=n,text
3,-5,"日本, ""x"""
,18446744073709551615,'=1+1
"{""x"":1.5}",NaN,"a
b"
`, rowsWarning},
		{render.JSON, repl.Value{Value: "a"}, "\"a\"\n", ""},
		{render.CSV, repl.Value{Value: " @SUM(1)"}, "' @SUM(1)\n", ""},
		{render.JSON, repl.Rows{Columns: []string{"a"}}, "", ""},
		{render.JSON, changes, `{"op":"set","entity":"@3","name":"door","path":"hp","old":1,"new":2}` + "\n", changesWarning},
		{render.CSV, changes, "op,entity,name,path,old,new\nset,3,door,hp,1,2\n", changesWarning},
		{render.JSON, repl.Entity{Ref: door, Components: []repl.Component{{Name: "at", Type: &schema.Type{}, Value: point}}},
			`{"id":"@3","name":"door","dead":false,"components":{"at":{"x":1.5}},"referrers":[]}` + "\n", ""},
		{render.JSON, repl.Stop{Break: 1, Message: "m"}, `{"break":1,"system":null,"entity":null,"message":"m"}` + "\n", ""},
		{render.JSON, repl.Note{Text: "saved"}, "", "saved\n"},
	} {
		if out, notes := printed(c.format, c.result); out != c.out || notes != c.notes {
			t.Errorf("%s of %T:\n%s%s\nwant:\n%s%s", c.format, c.result, out, notes, c.out, c.notes)
		}
	}
}

func TestNoControlCodeReachesATerminal(t *testing.T) {
	const bad = "a\x1b[2J\r\u009b\x7f\u202e\xffz"
	ref := schema.Ref{ID: "@1", Name: bad}
	object := &schema.Object{Keys: []any{bad}, Values: []any{bad}}
	outputs := []string{
		render.Error(errors.New(bad)),
		render.Error(&repl.Error{Message: bad, File: bad, Text: bad, Column: 2, Length: 3}),
	}
	for _, result := range []repl.Result{
		repl.Value{Value: bad}, repl.Value{Value: []any{ref, object, schema.Opaque{Text: bad}}},
		repl.Rows{Columns: []string{bad, "b"}, Rows: [][]any{{bad, object}}},
		repl.Rows{Columns: []string{bad}, Rows: [][]any{{bad}}, Record: true},
		repl.Entity{
			Ref: ref, Components: []repl.Component{{Name: bad, Type: &schema.Type{}, Value: bad, Problem: bad}},
			Referrers: []repl.Referrer{{Entity: ref, Path: bad}}, ReferrerCount: 1,
		},
		repl.Changes{
			Title:   bad,
			Summary: bad,
			Changes: []repl.Change{{Op: "spawn", Entity: ref, New: object}, {Op: "add", Path: bad}},
		},
		repl.Stop{Message: bad}, repl.Note{Text: bad}, repl.Text{Text: bad},
	} {
		for _, format := range []render.Format{render.Table, render.JSON, render.CSV} {
			out, notes := printed(format, result)
			outputs = append(outputs, out+notes)
		}
	}
	for _, out := range outputs {
		if strings.ContainsAny(out, "\x1b\r\u009b\x7f\u202e") || strings.ToValidUTF8(out, "") != out {
			t.Errorf("%+q is not safe", out)
		}
	}
}

func TestALongLineIsCutAroundTheError(t *testing.T) {
	side := strings.Repeat("x", 100)
	got := render.Error(&repl.Error{Message: "no", Line: 1, Column: 101, Length: 3, Text: side + "bad" + side})
	want := "1:101: no\n  …" + side[:60] + "bad" + side[:60] + "…\n  " + strings.Repeat(" ", 61) + "^^^"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("full") }

func TestAFailedWriteIsKept(t *testing.T) {
	p := &render.Printer{Out: fullDisk{}}
	p.Print(repl.Value{})
	if p.Failure() == nil {
		t.Error("the failure was lost")
	}
}
