package repl_test

import (
	"encoding/json"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

func TestStatusSaysWhatIsLacking(t *testing.T) {
	const sampled = "this game is only sampled, so its time can only be paused"
	for text, want := range map[string]string{
		`{}`:                                     "",
		`{"foreign":true}`:                       "",
		`{"foreign":true,"sampled":true}`:        sampled,
		`{"sampled":true,"lacks":{"seek":"no"}}`: "",
		`{"lacks":{"tick":"it is asleep","fly":"no wings"}}`: "it is asleep",
	} {
		var status, again repl.Status
		if err := json.Unmarshal([]byte(text), &status); err != nil {
			t.Fatal(err)
		}
		if got := status.Lacks("tick"); got != want {
			t.Errorf("%s lacks tick because %q, want %q", text, got, want)
		}
		encoded, _ := json.Marshal(status)
		if err := json.Unmarshal(encoded, &again); err != nil || again != status {
			t.Errorf("%s did not survive as %s: %v", text, encoded, err)
		}
	}
}
