package brp

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
)

func TestRepeatedReadsAreSentAhead(t *testing.T) {
	var frame atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `[{"result":%d}]`, frame.Load())
	}))
	defer server.Close()
	c := newClient(server.Listener.Addr().String())
	frameOf := func(ctx context.Context) string { return string(c.call(ctx, virtualTimeRequest()).Result) }

	// The first two snapshots learn the request. The later ones have its reply from their start.
	for _, want := range []string{"1", "2", "2", "3"} {
		err := core.New(core.DefaultOptions()).Visit(t.Context(), func(ctx context.Context) error {
			c.sendAhead(ctx, nil)
			frame.Add(1)
			if got := frameOf(ctx); got != want {
				t.Errorf("a visit read frame %s, want %s", got, want)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if got := frameOf(t.Context()); got != "4" {
		t.Errorf("a command read frame %s, want 4", got)
	}
}
