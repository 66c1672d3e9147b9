package repl_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func openEmpty(t *testing.T) repl.Conn {
	w := world.New()
	w.Pause()
	return transcript.Open(t, w, repl.Options{})
}

func TestTranscripts(t *testing.T) { transcript.Files(t, "testdata/*.txt", openEmpty) }

// A plan depends on the backend, so these are not among the transcripts that run on all.
func TestPlans(t *testing.T) { transcript.Files(t, "testdata/memory/*.txt", openEmpty) }
