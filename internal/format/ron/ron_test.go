package ron

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/testutil/fuzztest"
)

var scalars = map[string]any{
	"true":                 true,
	"-1_000":               int64(-1000),
	"010":                  int64(10),
	"0xffu8":               int64(255),
	"-0b11":                int64(-3),
	"18446744073709551615": uint64(math.MaxUint64),
	"1.":                   1.0,
	"-.5e1f32":             -5.0,
	"-inf":                 math.Inf(-1),
	`"a\n\"\u{e9}\x41"`:    "a\n\"éA",
	`r#"a\"b"#`:            `a\"b`,
	`'\''`:                 "'",
}

func TestScalars(t *testing.T) {
	for text, want := range scalars {
		if doc, err := Parse([]byte(text)); err != nil || doc.Root.Value != want {
			t.Errorf("%s gave %+v, %v; want %v", text, doc, err, want)
		}
	}
}

var compactForms = map[string]string{
	"#![enable(implicit_some)]\n( a : 1 , /* x /* y */ */ b: [ ] , ) // end": "(a: 1, b: [])",
	"{ A: Some (1), (1, 2): B(r#a-b: ()) }":                                  "{A: Some(1), (1, 2): B(r#a-b: ())}",
	`(inf: NaN, range: 0..=5, bytes: b"\xff")`:                               `(inf: NaN, range: 0..=5, bytes: b"\xff")`,
}

func TestCompact(t *testing.T) {
	for text, want := range compactForms {
		doc, err := Parse([]byte(text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := doc.Compact(doc.Root); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

var faults = map[string]string{
	"":                          "1:1: the file is empty",
	"(a: 1,\n":                  "1:7: the file is cut short",
	"() /* open":                "1:11: the file is cut short",
	"(a: 1\n b: 2)":             "2:2: bad RON: want ',' or ')', got 'b'",
	"(1, a: 2)":                 "1:6: bad RON: want ',' or ')', got ':'",
	`("a": 2)`:                  "1:2: bad RON: want the name of a field",
	"{1: 1, 0x1: 2}":            "1:8: the key 1 is given twice",
	`["a]`:                      "1:2: this quotation has no end",
	`"\q"`:                      `1:1: bad RON: "\\q" is not an escape that RON has`,
	`"\xff"`:                    "1:1: this text is not UTF-8",
	"'ab'":                      "1:1: bad RON: single quotes hold one character",
	"1x":                        `1:1: bad RON: "1x" is not a number or a name`,
	"() ()":                     "1:4: bad RON: want the end of the file, got '('",
	strings.Repeat("[", 100000): "1:101: values nest at most 100 deep",
}

func TestFaults(t *testing.T) {
	for text, want := range faults {
		if _, err := Parse([]byte(text)); err == nil || err.Error() != want {
			t.Errorf("%.40s gave %v, want %s", text, err, want)
		}
	}
}

func edited(t *testing.T, editor *Editor) string {
	t.Helper()
	write, err := editor.Result()
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Each case deletes the first child, if there is one, and appends a child.
func TestEditing(t *testing.T) {
	for _, test := range []struct{ text, child, want string }{
		{"[]", "3", "[3]"},
		{"[1]", "3", "[3]"},
		{"[1, 2]", "3", "[2, 3]"},
		{"[ 1, 2, ]", "3", "[ 2, 3 ]"},
		{"[\r\n\t1,\r\n\t2 // two\r\n]", Enclose("()", []string{"3"}, true), "[\r\n\t2, // two\r\n\t(\r\n\t\t3,\r\n\t),\r\n]"},
		{"{}", "a: " + Enclose("[]", []string{"3"}, true), "{\n  a: [\n    3,\n  ],\n}"},
		{"[\n  (/* why */ 1),\n]", "3", "the comment on line 2 would be lost"},
	} {
		doc, err := Parse([]byte(test.text))
		if err != nil {
			t.Fatal(err)
		}
		editor := doc.Edit()
		if doc.Root.Children != nil {
			editor.Delete(doc.Root.Children[0])
		}
		editor.Append(doc.Root, test.child)
		if got := edited(t, editor); got != test.want {
			t.Errorf("%q became %q, want %q", test.text, got, test.want)
		}
	}
}

// FuzzParse checks that a text is either refused with its place, or has a compact form that parses to
// itself. A list must also survive the deletion of any of its items, and a new one.
func FuzzParse(f *testing.F) {
	fuzztest.LimitMinimization(f)
	for text := range scalars {
		f.Add("[\n  "+text+", 1,\n  2\n]", uint8(len(text)))
	}
	for text := range compactForms {
		f.Add(text, uint8(0))
	}
	for text := range faults {
		f.Add(text[:min(len(text), 200)], uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, deletions uint8) {
		doc, err := Parse([]byte(text))
		if err != nil {
			if _, ok := errors.AsType[*textfile.PositionError](err); !ok {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		wantCompact(t, doc.Compact(doc.Root), doc.Compact(doc.Root))
		if doc.Root.Kind != List {
			return
		}

		editor := doc.Edit()
		var kept []string
		for i, child := range doc.Root.Children {
			if deletions>>i&1 == 1 {
				editor.Delete(child)
			} else {
				kept = append(kept, doc.Compact(child))
			}
		}
		editor.Append(doc.Root, Enclose("()", []string{"7"}, deletions > 127))
		if result := edited(t, editor); !strings.HasPrefix(result, "the comment on line") {
			wantCompact(t, result, Enclose("[]", append(kept, "(7)"), false))
		}
	})
}

func wantCompact(t *testing.T, text, want string) {
	t.Helper()
	doc, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%q does not parse: %v", text, err)
	}
	if got := doc.Compact(doc.Root); got != want {
		t.Fatalf("%q is %q, want %q", text, got, want)
	}
}
