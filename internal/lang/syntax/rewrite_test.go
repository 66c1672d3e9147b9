package syntax

import (
	"strings"
	"testing"
)

func TestSubstituteReplacesOnlyVariables(t *testing.T) {
	got := Substitute(`set a.x = f(x, {x: x}, "x") ~ x`, map[string]string{"x": "7"})
	if want := `set a.x = f(7, {x: 7}, "x") ~ x`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRewriteKeepsSpacesAndComments(t *testing.T) {
	got := Rewrite("a  + b // c", func(t Token) string { return strings.ToUpper(t.Text()) })
	if want := "A  + B // c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRespace(t *testing.T) {
	const text = "f(a,  /* b */\n\"c  d\")"
	for always, want := range map[bool]string{false: `f(a, "c  d")`, true: `f ( a , "c  d" )`} {
		if got := Respace(text, always); got != want {
			t.Errorf("always %v: got %q, want %q", always, got, want)
		}
	}
}
