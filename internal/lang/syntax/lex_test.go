package syntax

import (
	"slices"
	"strings"
	"testing"
)

var kindNames = map[Kind]string{
	Newline: "newline",
	Word:    "word",
	Number:  "number",
	String:  "string",
	Entity:  "entity",
	Punct:   "punct",
	Comment: "comment",
	Invalid: "invalid",
}

// describe returns each token as its kind and its text.
func describe(tokens []Token) []string {
	var out []string
	for _, t := range tokens {
		text := kindNames[t.Kind] + " " + t.Text()
		if t.Unfinished {
			text = "unfinished " + text
		}
		out = append(out, text)
	}
	return out
}

var scanCases = []struct {
	text string
	want []string
}{
	{" \t", nil},
	{"set größe.hp+=1", []string{"word set", "word größe", "punct .", "word hp", "punct +=", "number 1"}},
	{"1_000 0xFF 1.5e-3 1m2.5s", []string{"number 1_000", "number 0xFF", "number 1.5e-3", "number 1m2.5s"}},
	{"1..3", []string{"number 1", "punct ..", "number 3"}},
	{`"a\"b" 'c'`, []string{`string "a\"b"`, "string 'c'"}},
	{"`a``\nb`", []string{"string `a``\nb`"}},
	{`@12 @hero @"Main Camera"`, []string{"entity @12", "entity @hero", `entity @"Main Camera"`}},
	{"a // b\r\n/* c\n */d", []string{"word a", "comment // b\r", "newline \n", "comment /* c\n */", "word d"}},
	{" # note\na #", []string{"comment # note", "newline \n", "word a", "punct #"}},
	{"(\n# a)\n# b", []string{"punct (", "newline \n", "punct #", "word a", "punct )", "newline \n", "comment # b"}},
	{"\"ab\nc", []string{`unfinished string "ab`, "newline \n", "word c"}},
	{`"ab\`, []string{`unfinished string "ab\`}},
	{"`ab\nc", []string{"unfinished string `ab\nc"}},
	{`@ @"Main C`, []string{"unfinished entity @", `unfinished entity @"Main C`}},
	{"/*/ a", []string{"unfinished comment /*/ a"}},
	{"a ~€\xff b", []string{"word a", "invalid ~", "invalid €", "invalid \xff", "word b"}},
}

func TestScan(t *testing.T) {
	for _, c := range scanCases {
		if got := describe(Scan(c.text)); !slices.Equal(got, c.want) {
			t.Errorf("Scan(%q) = %q, want %q", c.text, got, c.want)
		}
	}
}

func FuzzScanCoversText(f *testing.F) {
	for _, c := range scanCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, token := range Scan(text) {
			if token.From < end || token.To <= token.From {
				t.Fatalf("the token at %d:%d is empty, or overlaps the one that ends at %d", token.From, token.To, end)
			}
			if gap := text[end:token.From]; strings.TrimSpace(gap) != "" {
				t.Fatalf("%q is in no token", gap)
			}
			end = token.To
		}
		if rest := text[end:]; strings.TrimSpace(rest) != "" {
			t.Fatalf("%q is in no token", rest)
		}
	})
}
