package syntax

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// mustParse calls read with a parser for text, and fails the test if the parse fails.
func mustParse(t *testing.T, text string, read func(*Parser)) (warnings []*Error) {
	t.Helper()
	warnings, err := Parse(&Source{Line: 1, Text: text}, read)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return warnings
}

// readCommand reads a command that consists of one expression.
func readCommand(p *Parser) {
	p.Expr()
	p.End()
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text       string
		at         string // the text that the error points at
		message    string // how the message starts
		incomplete bool
	}{
		{`a + "bc`, `"bc`, "this string is never closed", false},
		{`@"bc`, `"bc`, "this string is never closed", false},
		{"`bc\n", "`bc\n", "this string is never closed", true},
		{"a /* b", "/*", "this comment is never closed", true},
		{"f(a, [b", "[", "this [ is never closed", true},
		{"a +\n", "+", "the text ends too soon", true},
		{"a ~ b", "~", "unexpected character '~'", false},
		{"a + \xff", "\xff", "the text is not UTF-8", false},
		{"@ + 1", "@", "want an id or a name after @", false},
		{`@""`, `@""`, "a name cannot be empty", false},
		{"(a]", "]", "want ), not ]", false},
		{"a = 1", "=", "unexpected =; compare with ==", false},
		{"f(@1 @2)", "@2", "unexpected @2", false},
		{"a++\nb", "++", "unexpected ++", false},
		{"a + 5s", "5s", "want a number, not a duration", false},
		{"18446744073709551616", "18446744073709551616", "this integer does not fit in 64 bits", false},
		{strings.Repeat("(", MaxNesting+1), "(", "brackets nest more than 50 deep", false},
	} {
		_, err := Parse(&Source{Text: c.text}, readCommand)
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			t.Errorf("%q: got %v, want a syntax error", c.text, err)
			continue
		}
		if !strings.HasPrefix(failure.Error(), c.message) {
			t.Errorf("%q: the message is %q, want %q", c.text, failure, c.message)
		}
		if failure.Text() != c.at || failure.Incomplete != c.incomplete {
			t.Errorf("%q: at %q, incomplete %v; want %q, %v", c.text, failure.Text(), failure.Incomplete, c.at, c.incomplete)
		}
	}
}

func TestErrorPositionCountsCharacters(t *testing.T) {
	_, err := Parse(&Source{File: "x.ecs", Line: 10, Text: "a +\ngröße €"}, readCommand)
	if want := "x.ecs:11:7: unexpected character '€'"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestFloorDivisionWarnsOnce(t *testing.T) {
	for text, want := range map[string]int{"a // 2": 1, "a // 2 times": 0, "a +\n// 2\nb": 0} {
		if got := len(mustParse(t, text, readCommand)); got != want {
			t.Errorf("%q gives %d warnings, want %d", text, got, want)
		}
	}
}

func TestClause(t *testing.T) {
	for _, c := range []struct {
		text      string
		word      string
		continued bool
		want      bool
	}{
		{"WHERE a", "where", false, true},
		{"where.x", "where", false, false},
		{"\nwhere a", "where", false, false},
		{"\n# note\nwhere a", "where", true, true},
		{"\nelse {", "else", false, true},
	} {
		mustParse(t, c.text, func(p *Parser) {
			p.Continued = c.continued
			if got := p.Clause(c.word); got != c.want {
				t.Errorf("%q, continued %v: Clause(%q) = %v", c.text, c.continued, c.word, got)
			}
		})
	}
}

func TestArguments(t *testing.T) {
	mustParse(t, `hero "a\tb" @"Main Camera" ~/x-1.json; "my file" 42 (dir + "x")`, func(p *Parser) {
		got := []string{p.Name("a name").Value, p.Name("a name").Value, p.EntityName().Value, p.File().Path}
		p.Expect(";")
		got = append(got, p.File().Path)
		if want := []string{"hero", "a\tb", "Main Camera", "~/x-1.json", "my file"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if n, _ := p.Integer("a count"); n != 42 {
			t.Errorf("the integer is %d, want 42", n)
		}
		if got := p.File().Expr.Text(); got != `(dir + "x")` {
			t.Errorf("the file's expression is %q", got)
		}
	})
}
