package worldfile

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
	"github.com/ecsctl/ecsctl/internal/testutil/fuzztest"
)

const plainFile = `{
"format":"ecsctl-world",
"version":1,
"ids":"sequential",
"clock":{"tick":0,"time":0,"rate":60,"seed":0,"draws":0,"nextId":"@3000"},
"components":[
{"name":"at","type":{"kind":"struct","fields":[{"name":"x","type":"float"},{"name":"n","type":"int8"},{"name":"on","type":"bool"}]}},
{"name":"kind","type":{"kind":"enum","fields":[{"name":"a"},{"name":"b"}]}},
{"name":"says","type":"string"},
{"name":"tag","type":"struct"},
{"name":"to","type":{"kind":"list","of":"entity"}}
],
"resources":[],
"systems":[],
"entities":[
{"id":"@1","components":{"at":{"x":-0.0,"n":-128,"on":true},"kind":"b","says":"é","tag":{}}},
{"id":"@2","name":"two","components":{"says":"a\nb"}},
{"id":"@3","components":{}},
{"id":"@2000","components":{"at":{"x":"NaN","n":0,"on":false},"kind":"other","says":"\"","to":["@1",null]}},
{"id":"@7","name":"gone","dead":true}
]
}
`

// resave loads a file and returns it as it would be saved, or "" if it is refused.
func resave(t *testing.T, load func(*journal.Tx) error) string {
	t.Helper()
	tx := journal.NewStore(paged.New()).Begin(t.Context(), journal.Author{}, journal.RecordOld)
	var saved strings.Builder
	if journal.Catch(func() error { return load(tx) }) != nil {
		return ""
	}
	if err := Write(&saved, tx); err != nil {
		t.Fatal(err)
	}
	return saved.String()
}

func streamed(t *testing.T, file string) string {
	t.Helper()
	return resave(t, func(tx *journal.Tx) error { return Stream(tx, strings.NewReader(file)) })
}

func version1(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("../../../world/save/testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(bytes.ReplaceAll(text, []byte("\r"), nil))
}

func TestWhatWeWriteIsStreamed(t *testing.T) {
	for _, file := range []string{plainFile, version1(t)} {
		if got := streamed(t, file); got != file {
			t.Errorf("got\n%s\nwant\n%s", got, file)
		}
	}
}

// FuzzStreamAgreesWithRead checks that any file that Stream accepts gives the same world as with
// Read. Stream is free to refuse any file.
func FuzzStreamAgreesWithRead(f *testing.F) {
	fuzztest.LimitMinimization(f)
	f.Add(version1(f))
	for old, others := range map[string][]string{
		`-0.0`: {
			`01`, `01.5`, `-.5`, `1.e1`, `1.5e`, `1.5.2`, `+1`,
			`.5`, `1.`, `1e`, `1e999`, `0x10`, `Inf`, `1_0`, `-`, `1E+2`, `"1"`, `null`,
		},
		`-128`:     {`128`, `1.0`, `1.5`, `-0`, `007`, `"5"`},
		`true`:     {`truer`, `1`},
		`"é"`:      {"\"\xff\"", "\"\t\"", `"\ud800"`, `"`},
		`"tag":{}`: {`"tag":{},"tag":{}`, `"tag":{"a":1}`, `"tag":{},`, `"gat":{}`},
		`"@3"`:     {`"@1"`, `"@0"`, `"@"`, `"@03"`, `"@99999999999999999999"`, `"@7"`},
		`,"n":0`:   {``, `,"n":0,"n":1`},
		`{}},`:     {`{}} ,`, `{}}{},`, `{}}`, `{}}}},`},
		"true}\n":  {"true},\n", "true}\n\n"},
		"]\n}\n":   {"]\n}\nx", "]\n", "],\n\"more\":1}\n"},
	} {
		for _, other := range others {
			f.Add(strings.Replace(plainFile, old, other, 1))
		}
	}
	f.Fuzz(func(t *testing.T, file string) {
		want := resave(t, func(tx *journal.Tx) error { return Read(tx, []byte(file)) })
		if got := streamed(t, file); got != "" && got != want {
			t.Errorf("streamed:\n%s\nread whole:\n%s", got, want)
		}
	})
}
