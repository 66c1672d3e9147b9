package sheet

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/schema"
)

func TestUntidySheetsGiveTheSameRows(t *testing.T) {
	const want = `[{name: "orc", hp: 7, speed: 1.5}, {name: "bat", hp: nil, speed: 2}]`
	for name, text := range map[string]string{
		"clean.csv":      "name,hp,speed\norc,7,1.5\nbat,,2\n",
		"european.csv":   "name;hp;speed\norc;7;1,5\nbat;;2",
		"quoted.csv":     "\"name\",\"hp\",\"speed\"\n\"orc\",\"7\",\"1,5\"\n\"bat\",\"\",\"2\"\n",
		"declared.csv":   "sep=;\nname;hp;speed\norc;7;1,5\nbat;;2\n",
		"blank rows.csv": "\nname,hp,speed,,\n,,,,\norc,7,1.5,,\n\nbat,,2,,\n,,,,\n",
		"title.csv":      "Monsters, second pass\n\nname,hp,speed\norc,7,1.5\nbat,,2\n",
		"margin.csv":     ";Monsters;;\n;name;hp;speed\n;orc;7;1,5\n;bat;;2\n",
		"pasted.csv":     "```csv\nname,hp,speed\norc,7,1.5\nbat,,2\n```\n",
		"case.csv":       "Name, HP, SPEED\norc, 7, 1.5\nbat, , 2\n",
		"tabs.tsv":       "name\thp\tspeed\norc\t7\t1,5\nbat\t\t2\n",
		"list.json":      `[{"name":"orc","hp":7,"speed":1.5}, {"name":"bat","hp":null,"speed":2}]`,
		"lines.jsonl":    `{"name":"orc","hp":7,"speed":1.5}` + "\n\n" + `{"name":"bat","hp":null,"speed":2}`,
	} {
		s, err := Parse(name, text, nil)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := schema.Format(s.Rows); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestBadSheetsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "empty",
		"PK\x03\x04":                          "workbook",
		"name\ncaf\xe9\n":                     "not UTF-8",
		"orc,7\nbat,2\n":                      "line 1 holds a number where the headings should be",
		"name,hp\norc,1,5\nbat,2\nrat,3\n":    "line 2 has 3 cells",
		"name,HP,hp\norc,1,2\n":               "two columns are called hp",
		"name,,hp\norc,1,2\n":                 "column 2 has a value, but no heading",
		"name,hp\norc,\"1,200\"\n":            "line 2: in 1,200",
		"hp\tspeed\n1.240\t1,5\n":             "line 2: in 1.240",
		"name,hp\norc,\"7\n":                  "line 2: extraneous or missing",
		"name,hp\norc,7\nname,hp\n":           "line 3 repeats the header",
		"[{\"a\": 1},\n{\"a\": 1, \"a\": 2}]": "line 2: bad JSON",
		"[{\"a\": 1}":                         "bad JSON",
	} {
		if _, err := Parse("sheet", text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestATypoInAColumnOfNumbersIsPointedOut(t *testing.T) {
	s, err := Parse("hp.csv", "name,hp\norc,7\nbat,1O\nrat,2\n", nil)
	if err != nil || len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], `line 3 holds "1O"`) {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestATotalIsPointedOut(t *testing.T) {
	s, err := Parse("hp.csv", "name,hp\norc,7\nbat,1\nTotal,8\n", nil)
	if err != nil || len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "line 4 looks like a total") {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestWarningsAboutColumnsOfText(t *testing.T) {
	for text, want := range map[string]string{
		"name,crit\norc,10%\nbat,5%\n":           `the column crit is text, because line 2 holds "10%"`,
		"Monster,Stats\nName,HP\norc,7\nbat,1\n": "if that line is the header, remove the title above it",
		"name,hp\nOrc,7\n007,1\n":                "",
	} {
		s, err := Parse("m.csv", text, nil)
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(s.Warnings, "\n")
		if !strings.Contains(got, want) || (want == "" && got != "") {
			t.Errorf("%q: got the warnings %q, want %q", text, got, want)
		}
	}
}

func TestAHeadingOfSeveralWordsIsOneName(t *testing.T) {
	s, err := Parse("m.csv", "Max HP,move speed,CRIT RATE\n1,2,3\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := schema.Format(s.Rows), "[{maxHP: 1, moveSpeed: 2, critRate: 3}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
