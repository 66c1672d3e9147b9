package agent_test

import (
	"net/http"
	"testing"

	"github.com/coder/websocket"

	"github.com/ecsctl/ecsctl/internal/engine/agent"
)

func TestListenerChecksOriginHostAndToken(t *testing.T) {
	const token = "0123456789abcdef"
	if _, err := agent.Listen(0, "short"); err == nil {
		t.Error("it listened with a short token")
	}
	listener, err := agent.Listen(0, token)
	must(t, err)
	defer listener.Close()

	for _, tc := range []struct {
		origin, host, token string
		accepted            bool
	}{
		{"http://localhost:5173", "", token, true},
		{"http://localhost:5173", "", "fedcba9876543210", false},
		{"http://localhost:5173", "game.example", token, false},
		{"http://localhost.example", "", token, false},
		{"null", "", token, false},
		{"", "", token, true},
		{"", "", "fedcba9876543210", false},
	} {
		header := http.Header{}
		if tc.origin != "" {
			header.Set("Origin", tc.origin)
		}
		socket, _, err := websocket.Dial(t.Context(), "ws://"+listener.Address(), &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
			Host:         tc.host,
			HTTPHeader:   header,
			Subprotocols: []string{"ecsctl", "token." + tc.token},
		})
		if (err == nil) != tc.accepted {
			t.Errorf("%+v: %v", tc, err)
		}
		if err == nil {
			_ = socket.CloseNow()
		}
	}
}
