package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world/bevy"
	"github.com/ecsctl/ecsctl/world/feed"
)

const (
	bevyScheme = "bevy://"
	// bevyVariable replaces Bevy's default address. Set but empty, it stops ecsctl from looking there.
	bevyVariable = "ECSCTL_BEVY"
	bevyPatience = time.Second
)

func isBevy(name string) bool { return strings.HasPrefix(name, bevyScheme) }

func defaultBevy() string {
	if address, set := os.LookupEnv(bevyVariable); set {
		return address
	}
	return bevy.DefaultAddress
}

// bevyAddress returns the HOST:PORT of a target, which may leave out either.
func bevyAddress(name string) (string, error) {
	address := cmp.Or(strings.TrimSuffix(strings.TrimPrefix(name, bevyScheme), "/"), defaultBevy())
	if address == "" {
		return "", fmt.Errorf("%s is empty, so give the address: bevy://HOST:PORT", bevyVariable)
	}
	usualHost, usualPort, _ := net.SplitHostPort(bevy.DefaultAddress)
	if !strings.Contains(address[strings.LastIndex(address, "]")+1:], ":") {
		address += ":" + usualPort
	}
	host, port, err := net.SplitHostPort(address)
	if n, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || n == 0 || strings.ContainsAny(host, "/?#@ ") {
		return "", fmt.Errorf("%s is not of the form bevy://HOST:PORT", name)
	}
	return net.JoinHostPort(cmp.Or(host, usualHost), port), nil
}

func openBevy(ctx context.Context, name string) (*bevy.Game, error) {
	address, err := bevyAddress(name)
	if err != nil {
		return nil, err
	}
	return bevy.Dial(ctx, address)
}

// sample keeps sampling what is followed in the game, until stop is called.
func sample(game *bevy.Game, report func(error)) (stop func()) {
	return (&target{world: game.World()}).drive(false, report)
}

// dial connects to a running game of any kind.
func dial(ctx context.Context, name string, options repl.Options) (repl.Conn, error) {
	if !isBevy(name) {
		return remote.Dial(ctx, name, options)
	}
	game, err := openBevy(ctx, name)
	if err != nil {
		return nil, err
	}
	conn, err := repl.Open(ctx, game.World(), options)
	if err != nil {
		game.Close()
		return nil, err
	}
	return bevyConn{conn, game, sample(game, func(error) {})}, nil // the next command meets the error too
}

// bevyConn is a connection with the interpreter on this side, which samples the game until it is closed.
type bevyConn struct {
	repl.Conn
	game *bevy.Game
	stop func()
}

func (c bevyConn) Close() error {
	defer c.game.Close()
	c.stop()
	return c.Conn.Close()
}

// followBevy starts a feed of samples, which ends with the first that fails.
func followBevy(ctx context.Context, name string, start io.Writer) (changeFeed, error) {
	game, err := openBevy(ctx, name)
	if err != nil {
		return nil, err
	}
	f, err := feed.Follow(ctx, game.World(), start)
	if err != nil {
		game.Close()
		return nil, err
	}
	failed, fail := context.WithCancelCause(context.Background())
	return bevyFeed{f, game, sample(game, fail), failed}, nil
}

type bevyFeed struct {
	changeFeed
	game   *bevy.Game
	stop   func()
	failed context.Context
}

func (f bevyFeed) Next(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.failed, cancel)()
	line, err := f.changeFeed.Next(ctx)
	if err != nil {
		err = cmp.Or(context.Cause(f.failed), err)
	}
	return line, err
}

func (f bevyFeed) Close() error {
	defer f.game.Close()
	f.stop()
	return f.changeFeed.Close()
}

// localBevy looks for a game at the default address. If there is none, target is "".
func localBevy(ctx context.Context) (target string, found bevy.Summary) {
	address, err := bevyAddress(bevyScheme)
	if err != nil {
		return "", found
	}
	ctx, cancel := context.WithTimeout(ctx, bevyPatience)
	defer cancel()
	if found, err = bevy.Probe(ctx, address); err != nil {
		return "", found
	}
	return bevyScheme + address, found
}

// bevyRow is a row of ps.
func bevyRow(target string, found bevy.Summary) []any {
	state := "running"
	if !found.Supported {
		state = "too old"
	} else if found.Paused {
		state = "paused"
	}
	return []any{"Bevy " + found.Version, nil, state, nil, nil, target}
}
