package escape

import "testing"

func TestOnlyUnsafeCharactersAreEscaped(t *testing.T) {
	const text = "龍\x1b[2J\u202e\xff\ufffd\nz"
	if got, want := Line(text), `龍\x1b[2J\u202e\xff`+"\ufffd"+`\nz`; got != want {
		t.Errorf("Line returned %q, want %q", got, want)
	}
	if got, want := Lines(text), `龍\x1b[2J\u202e\xff`+"\ufffd\nz"; got != want {
		t.Errorf("Lines returned %q, want %q", got, want)
	}
}
