package target

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine/brp"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/bevy"
)

// BevyVariable is the environment variable that replaces Bevy's default address. If it is set but
// empty, ecsctl does not look for a Bevy game unless it is given an address.
const BevyVariable = "ECSCTL_BEVY"

const (
	bevyScheme       = "bevy://"
	bevyProbeTimeout = time.Second
)

// bevyKind is a Bevy game, reached through the Bevy Remote Protocol. The interpreter runs in this
// process. It samples the game, unless that has the plugin in agents/bevy.
var bevyKind = kind{
	forms: []Form{{bevyScheme + "[HOST:PORT]", "a Bevy game"}},
	recognize: func(_ context.Context, name string) match {
		return matchIf(strings.HasPrefix(name, bevyScheme), matchCertain)
	},
	open: func(_ context.Context, name string) (*Target, error) {
		return newGame(name, bevySource(name)), nil
	},
	probe:    probeBevy,
	complete: func(context.Context) []string { return []string{bevyScheme} },
	profiles: []profile{
		{"[Bevy](bevy.md)", brp.Capabilities(brp.Features{VirtualTime: true, ScheduleGraph: true})},
		{"[Bevy with the plugin](bevy-plugin.md)", brp.PluginCapabilities()},
	},
}

// probeBevy looks for a game at the default address. Any failure means that there is none.
func probeBevy(ctx context.Context) ([]Game, error) {
	address, err := bevyAddress(bevyScheme)
	if err != nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, bevyProbeTimeout)
	defer cancel()
	summary, err := bevy.Probe(ctx, address)
	if err != nil {
		return nil, nil
	}

	game := Game{
		Name:   "Bevy " + summary.Version,
		Target: bevyScheme + address,
		State:  "running",
	}
	if !summary.Supported {
		game.State = "too old"
	} else if summary.Paused {
		game.State = "paused"
	}
	return []Game{game}, nil
}

// bevyAddress returns the HOST:PORT of a bevy:// target, which may leave out either or both.
func bevyAddress(name string) (string, error) {
	given := strings.TrimSuffix(strings.TrimPrefix(name, bevyScheme), "/")
	address := cmp.Or(given, defaultBevyAddress())
	if address == "" {
		return "", fmt.Errorf("%s is empty, so give the address: bevy://HOST:PORT", BevyVariable)
	}

	defaultHost, defaultPort, _ := net.SplitHostPort(bevy.DefaultAddress)
	// The colons inside the brackets of an IPv6 host do not introduce a port.
	afterBrackets := address[strings.LastIndex(address, "]")+1:]
	if !strings.Contains(afterBrackets, ":") {
		address += ":" + defaultPort
	}

	host, port, err := net.SplitHostPort(address)
	if err != nil || !isPort(port) || strings.ContainsAny(host, "/?#@ ") {
		return "", fmt.Errorf("%s is not of the form bevy://HOST:PORT", name)
	}
	return net.JoinHostPort(cmp.Or(host, defaultHost), port), nil
}

func defaultBevyAddress() string {
	if address, isSet := os.LookupEnv(BevyVariable); isSet {
		return address
	}
	return bevy.DefaultAddress
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port != 0
}

// bevySource returns the source of the Bevy game that a target names.
func bevySource(name string) engineSource {
	return func(ctx context.Context) (*world.World, func(), error) {
		address, err := bevyAddress(name)
		if err != nil {
			return nil, nil, err
		}
		game, err := bevy.Dial(ctx, address)
		if err != nil {
			return nil, nil, err
		}
		return game.World(), game.Close, nil
	}
}
