package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// This file sends a world in pieces, as it is encoded. On the wire the world is still one JSON
// string, so a client of any version can read it.

// timeoutWriter writes a reply, and gives up on a client that stops reading.
type timeoutWriter struct{ http.ResponseWriter }

func (w timeoutWriter) Write(data []byte) (written int, err error) {
	for chunk := range slices.Chunk(data, 1<<20) {
		// Every kind of connection that the server accepts supports deadlines.
		_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(ioTimeout))
		n, err := w.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// stringWriter writes text as the inside of a JSON string.
type stringWriter struct {
	out     io.Writer
	escaped []byte
}

func (w *stringWriter) Write(text []byte) (int, error) {
	for chunk := range slices.Chunk(text, 1<<16) {
		w.escaped = w.escaped[:0]
		for _, c := range chunk {
			switch {
			case c == '"' || c == '\\':
				w.escaped = append(w.escaped, '\\', c)
			case c == '\n':
				w.escaped = append(w.escaped, '\\', 'n')
			case c < ' ':
				w.escaped = fmt.Appendf(w.escaped, `\u%04x`, c)
			default:
				w.escaped = append(w.escaped, c)
			}
		}
		if _, err := w.out.Write(w.escaped); err != nil {
			return 0, err
		}
	}
	return len(text), nil
}

// worldPointer matches the place of a snapshot's world in the reply to exec.
var worldPointer = regexp.MustCompile(`^/(result|error/data)/results/\d+/world$`)

// writeWithWorlds writes a reply whose snapshots have empty worlds, and fills in each from worlds.
func writeWithWorlds(ctx context.Context, out io.Writer, reply []byte, worlds []message.Encoder) error {
	decoder := jsontext.NewDecoder(bytes.NewReader(reply), jsontext.AllowInvalidUTF8(true))
	written := 0
	for len(worlds) > 0 {
		token, err := decoder.ReadToken()
		if err != nil {
			break // A reply that says only that the session has ended has no snapshots.
		}
		isEmptyString := token.Kind() == '"' && token.String() == ""
		if !isEmptyString || !worldPointer.MatchString(string(decoder.StackPointer())) {
			continue
		}

		closingQuote := int(decoder.InputOffset()) - 1
		if _, err := out.Write(reply[written:closingQuote]); err != nil {
			return err
		}
		if err := worlds[0].Encode(ctx, &stringWriter{out: out}); err != nil {
			return err
		}
		written = closingQuote
		worlds = worlds[1:]
	}
	_, err := out.Write(reply[written:])
	return err
}
