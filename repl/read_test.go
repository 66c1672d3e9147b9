package repl_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
)

func TestReadNamesTheRowOfAnError(t *testing.T) {
	writeFiles(t, map[string]string{
		"sub/hp.csv":    "\ufeffBalance;\r\n\r\nName;HP\r\norc;5\r\ndor;6\r\n",
		"sub/apply.ecs": `let rows = read("hp.csv")` + "\natomic { for row in rows { set @(row.name).health.hp = row.hp } }",
	})
	_, conn := openExample(t, repl.Options{})
	shell := &repl.Shell{Conn: conn}
	err := shell.RunFile(t.Context(), "sub/apply.ecs", func(repl.Result) {})
	wantFailure(t, err, "no entity is named @dor; did you mean @door? (for the row on line 5 of sub")

	transcript.Check(t, conn, `> print @orc.health.hp
3
> for row in read("sub/hp.csv") { set health.hp = row.hp where name(self) == row.name }
line 5 of sub/hp.csv: an edit matched or changed nothing
made 2 edits, of which 1 had nothing to change
> for row in read("sub/hp.csv") { ensure @(row.name) health{hp: row.hp} }; print @dor.health.hp
line 4 of sub/hp.csv: an edit matched or changed nothing
made 2 edits, of which 1 had nothing to change
6
`)
}
