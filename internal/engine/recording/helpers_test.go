package recording_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/enginetest"
	"github.com/ecsctl/ecsctl/internal/engine/recording"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// standardGame is the game that package enginetest describes.
const standardGame = `
	rate 1000
	define health { hp: int }
	define position { x: int }
	spawn @a health{hp: 10} position
	spawn @b health{hp: 20} position
	spawn @c health{hp: 30}
	system move { set position.x += 1 }
	system heal { set @a.health.hp += 1 }`

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// play runs setup on a new world, forgets its history, and runs commands.
func play(tb testing.TB, setup, commands string) *core.World {
	tb.Helper()
	w := world.New()
	conn, err := repl.Open(tb.Context(), w, repl.Options{})
	must(tb, err)
	tb.Cleanup(func() { _ = conn.Close() })
	_, err = conn.Exec(tb.Context(), repl.Request{Text: setup})
	must(tb, err)
	(*core.World)(w).History().Clear()
	_, err = conn.Exec(tb.Context(), repl.Request{Text: commands})
	must(tb, err)
	return (*core.World)(w)
}

// encode returns a recording of w.
func encode(tb testing.TB, w *core.World) []byte {
	tb.Helper()
	var file bytes.Buffer
	must(tb, w.Do(tb.Context(), func() error {
		copied, err := recfile.TakeCopy(tb.Context(), w)
		if err != nil {
			return err
		}
		return copied.Encode(tb.Context(), &file)
	}))
	return file.Bytes()
}

// memorySource is a recording in memory.
type memorySource struct{ *bytes.Reader }

func (memorySource) Close() error { return nil }

func open(tb testing.TB, file []byte) (*recording.Session, error) {
	return recording.Open(tb.Context(), memorySource{bytes.NewReader(file)})
}

// attach returns a client of a recording, at its start.
func attach(t *testing.T, file []byte) *enginetest.Client {
	t.Helper()
	session, err := open(t, file)
	must(t, err)
	return enginetest.Attach(t, session)
}

// attachAtEnd returns a client of a recording, at its end.
func attachAtEnd(t *testing.T, file []byte) *enginetest.Client {
	t.Helper()
	c := attach(t, file)
	must(t, c.Driver.SeekEnd(t.Context()))
	return c
}

func compress(text string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = io.WriteString(w, text) // A buffer takes any write.
	_ = w.Close()
	return file.Bytes()
}

func decompress(tb testing.TB, file []byte) string {
	tb.Helper()
	r, err := gzip.NewReader(bytes.NewReader(file))
	must(tb, err)
	text, err := io.ReadAll(r)
	must(tb, err)
	return string(text)
}
