package inspector

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world"
)

// open connects a journey to its world. TestJourneysOverTheWire replaces it.
var open = func(tb testing.TB, w *world.World, o repl.Options) repl.Conn { return transcript.Open(tb, w, o) }

func overTheWire(tb testing.TB, w *world.World, o repl.Options) repl.Conn {
	tb.Helper()
	dir, err := os.MkdirTemp("", "ecs") //nolint:usetesting // the path of TempDir is too long for a socket
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	tb.Setenv("ECSCTL_DIR", filepath.Join(dir, "s"))
	server, err := remote.Serve(w, "game")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = server.Close() })
	conn, err := remote.Dial(tb.Context(), "game", o)
	if err != nil {
		tb.Fatal(err)
	}
	return conn
}

// Values, types and errors must mean the same to each pane after crossing a socket.
func TestJourneysOverTheWire(t *testing.T) {
	local := open
	defer func() { open = local }()
	open = overTheWire
	for _, journey := range []func(*testing.T){
		TestFilterUnderlinesItsError, TestTree, TestPinning, TestBulkEdit, TestEditingNumbers, TestEditorsFitTheType,
		TestListsAndMaps, TestValuesFromGo, TestMapMovesAnEntity, TestMapOfAnyTwoNumbers, TestChangingByForm,
		TestBreakpointJumpsToItsEntity, TestSystems, TestTimeline, TestWatches, TestWhy, TestPromptCompletes,
		TestAFilteredTreeKeepsTheAncestorsOfItsMatches, TestMapDrawsRareGlyphsInACrowdedView, TestMapHidesEntities,
		TestMapDrawsChildrenAtTheirWorldPosition, TestMapOfAPositionThatIsAList,
	} {
		t.Run(filepath.Ext(runtime.FuncForPC(reflect.ValueOf(journey).Pointer()).Name())[1:], journey)
	}
}
