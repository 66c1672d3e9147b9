package target

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/engine/agent"
	"github.com/ecsctl/ecsctl/repl/remote"
)

const listenScheme = "listen:"

// listenKind is a page with an agent that dials ecsctl, because its bundler has no relay.
var listenKind = kind{
	forms: []Form{{listenScheme + "PORT", "a game in a web page, with the token in " + remote.TokenVariable}},
	recognize: func(_ context.Context, name string) match {
		return matchIf(strings.HasPrefix(name, listenScheme), matchCertain)
	},
	open: openListener,
}

func openListener(_ context.Context, name string) (*Target, error) {
	port, err := strconv.ParseUint(strings.TrimPrefix(name, listenScheme), 10, 16)
	if err != nil || port == 0 {
		return nil, fmt.Errorf("%s needs a port from 1 to 65535, as in %s7878", name, listenScheme)
	}
	listener, err := agent.Listen(uint16(port), os.Getenv(remote.TokenVariable))
	if err != nil {
		return nil, fmt.Errorf("cannot listen with the token in %s: %w", remote.TokenVariable, err)
	}
	t := newAgentGame(name, listener.Dial)
	t.onClose(func() { _ = listener.Close() }) // Nothing more is expected from the port.
	return t, nil
}
