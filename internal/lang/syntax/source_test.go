package syntax

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// spanOf returns the span of the first occurrence of part in a file that starts at line 10.
func spanOf(text, part string) Span {
	src := &Source{File: "x.ecs", Line: 10, Text: text}
	src.indexLines()
	from := strings.Index(text, part)
	return Span{src, from, from + len(part)}
}

func TestPosition(t *testing.T) {
	type position struct {
		line, column, length int
		text                 string
	}
	const text = "one\n\ngröße two\nlast"
	for part, want := range map[string]position{
		"":          {10, 1, 1, "one"},
		"\n":        {10, 4, 1, "one"},
		"größe":     {12, 1, 5, "größe two"},
		"two\nlast": {12, 7, 3, "größe two"},
		"st":        {13, 3, 2, "last"},
	} {
		var got position
		got.line, got.column, got.length, got.text = spanOf(text, part).Position()
		if got != want {
			t.Errorf("%q is at %v, want %v", part, got, want)
		}
	}
}

func TestAloneKeepsPositions(t *testing.T) {
	alone := spanOf("first\né; a ~ b; last", "a ~ b").AsSource()
	_, err := Parse(&alone, readCommand)
	if want := "x.ecs:11:6: unexpected character '~'"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestWrapKeepsTheInnermostPosition(t *testing.T) {
	outer := spanOf("f(x)", "f(x)")
	inner := spanOf("f(x)", "x")
	err := Annotate(outer.Wrap(inner.Wrap(io.EOF)), "in f")
	if want := "x.ecs:10:3: EOF (in f)"; err.Error() != want || !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want %s wrapping io.EOF", err, want)
	}
	if err := outer.Wrap(nil); err != nil {
		t.Errorf("Wrap(nil) = %v", err)
	}
	if err := Annotate(io.EOF, "in f"); err.Error() != "EOF" {
		t.Errorf("an error with no position became %v", err)
	}
}
