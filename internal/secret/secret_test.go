package secret

import (
	"strings"
	"testing"
)

func TestHide(t *testing.T) {
	// In each text, < and > mark the password that Hide must mask.
	for _, text := range []string{
		`save "POSTGRES://u:<se kret>@/db" force`,
		"save `postgres://u:<se kret>@/db` force",
		`would save postgresql+psycopg://u:<a/b@c>@h/db`,
		`mysql://u:<sekret>@h/db`,
		`postgres:///db?pass%77ord=<sekret>&host=h`,
		`postgres:///db?host=h&SSL%50assword=<sekret>`,
		`there is no file host=h user=u password=<sekret> port=1`,
		`there is no file password=<'se kret'> port=1`,
		`save "host=h password = <sekret> port=1" force`,
		`save "password=<sekret>" force`,
		`PGPASSWORD=<sekret> ecsctl`,
		`find login.password==1 || password == "a"`,
		`set login.password = other`,
		`print "password==1"`,
		`http://localhost:7000/a@b`,
	} {
		want := text
		from, to := strings.Index(text, "<"), strings.Index(text, ">")
		if from >= 0 {
			want = text[:from] + mask + text[to+1:]
			text = text[:from] + text[from+1:to] + text[to+1:]
		}
		if got := Hide(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
