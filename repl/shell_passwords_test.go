package repl_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

// tapped notes each request as it would cross the wire.
type tapped struct {
	repl.Conn
	sent *strings.Builder
}

func (c tapped) Exec(ctx context.Context, req repl.Request) ([]repl.Result, error) {
	if err := json.NewEncoder(c.sent).Encode(req); err != nil {
		return nil, err
	}
	return c.Conn.Exec(ctx, req)
}

func TestAGameIsSentNoPassword(t *testing.T) {
	const url, refused = `"postgres://u:sekret@/db"`, "this would send the game a database password"
	const saved = "would save postgres://u:xxxxx@/db"
	for _, c := range []struct {
		script, want string
		reload       bool
	}{
		{script: "save " + url, want: saved},
		{script: `save "POSTGRES://u:s\x65kret@/db" force`, want: "would save POSTGRES://u:xxxxx@/db"},
		{script: "source backup.ecs", want: saved},
		{script: "if true { source noted.ecs }\nsource backup.ecs", want: saved},
		{script: "print 1\nlet u = " + url + "; save (u)", want: "main.ecs:2:9: " + refused},
		{script: "save (" + url + " + \"2\")", want: refused},
		{script: "if true { source let.ecs }", want: "let.ecs:1:9: " + refused},
		{script: `save "postgresql+psycopg://u:sekret@/db"`, want: "u:xxxxx@/db is neither a file nor a URL"},
		{script: `save "host=h password = sekret"`, want: "password = xxxxx is neither a file nor a URL"},
		{script: "# save " + url + "\nsource noted.ecs", want: "loaded main.ecs", reload: true},
		{script: "source let.ecs", want: refused, reload: true},
		{script: "source backup.ecs", want: "cannot be used inside a block", reload: true},
	} {
		t.Run(c.script, func(t *testing.T) {
			writeFiles(t, map[string]string{"main.ecs": c.script, "backup.ecs": "save " + url, "noted.ecs": "// save " + url + "\ncount", "let.ecs": "let u = " + url})
			_, conn := openExample(t, repl.Options{})
			var sent, shown strings.Builder
			var err error
			shell, show := repl.Shell{Conn: tapped{conn, &sent}, DryRun: true}, func(r repl.Result) { fmt.Fprintln(&shown, r) }
			if c.reload {
				_, err = shell.Reload(t.Context(), "main.ecs", show)
			} else {
				err = shell.RunFile(t.Context(), "main.ecs", show)
			}
			fmt.Fprintf(&shown, "%v %#[1]v", err)
			if !strings.Contains(shown.String(), c.want) || strings.Contains(shown.String()+sent.String(), "kret") {
				t.Errorf("sent %s\nshown %s\nwant %s", &sent, &shown, c.want)
			}
		})
	}
}
