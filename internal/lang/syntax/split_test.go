package syntax

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// splitCommands returns the text of each command in a script. A command here is a list of
// expressions, with an optional where clause.
func splitCommands(text string, continued bool) (commands []string, err error) {
	_, err = Parse(&Source{Text: text}, func(p *Parser) {
		p.Continued = continued
		p.SkipLines()
		for p.Peek().Kind != EOF {
			start := p.Here()
			p.Expr()
			for p.Comma() {
				p.Expr()
			}
			if p.Clause("where") {
				p.Expr()
			}
			p.End()
			commands = append(commands, p.Since(start).Text())
			p.Accept(";")
			p.SkipLines()
		}
	})
	return commands, err
}

func TestWhereCommandsEnd(t *testing.T) {
	for text, want := range map[string][]string{
		"a; b\nc":             {"a", "b", "c"},
		"a\r\n\r\nb\r\n":      {"a", "b"},
		"\"a;b\"; `c\nd`":     {`"a;b"`, "`c\nd`"},
		"a // b; c\n# d\ne":   {"a", "e"},
		"a /* ;\n */ + b":     {"a /* ;\n */ + b"},
		"a,\n\nb\nc":          {"a,\n\nb", "c"},
		"f(a,\nb\n)\n-c":      {"f(a,\nb\n)", "-c"},
		"a\n  where b\nc":     {"a\n  where b", "c"},
		"// only a comment\n": nil,
	} {
		got, err := splitCommands(text, true)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestErrorFlags(t *testing.T) {
	for _, c := range []struct {
		text       string
		incomplete bool
		misshapen  bool
	}{
		{"a,", true, false},
		{"a where", false, true},
		{"a b", false, true},
		{"a = b", false, false},
	} {
		_, err := splitCommands(c.text, false)
		got, ok := errors.AsType[*Error](err)
		if !ok || got.Incomplete != c.incomplete || got.Misshapen != c.misshapen {
			t.Errorf("%q: got %#v, want incomplete %v and misshapen %v", c.text, err, c.incomplete, c.misshapen)
		}
	}
}

func TestBlocksNestToTheLimit(t *testing.T) {
	var block func(p *Parser)
	block = func(p *Parser) {
		if p.Peek().Is("{") {
			p.Bracketed("{", "}", func() { block(p) })
		}
	}
	for depth, valid := range map[int]bool{MaxNesting: true, MaxNesting + 1: false} {
		text := strings.Repeat("{\n", depth) + strings.Repeat("}", depth)
		if _, err := Parse(&Source{Text: text}, block); (err == nil) != valid {
			t.Errorf("%d levels: the error is %v", depth, err)
		}
	}
}

func FuzzErrorsPointIntoTheText(f *testing.F) {
	for _, c := range scanCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := splitCommands(text, true)
		failure, ok := errors.AsType[*Error](err)
		if ok && (failure.From < 0 || failure.From > failure.To || failure.To > len(text)) {
			t.Errorf("the error %q is at %d:%d, in a text of %d bytes", failure.Err, failure.From, failure.To, len(text))
		}
	})
}
