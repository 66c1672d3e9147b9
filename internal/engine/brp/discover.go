package brp

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// minMinorVersion is the minor version of the oldest supported Bevy, 0.17.
const minMinorVersion = 17

// stepMethodPattern matches a method that a game has added to step its systems. Bevy itself has none.
var stepMethodPattern = regexp.MustCompile(`(^|[./])step(_system)?$`)

// serverInfo is the result of rpc.discover.
type serverInfo struct {
	Info    struct{ Version string }
	Methods []struct{ Name string }
}

// oldVersionError reports a version of Bevy that is too old to attach to.
type oldVersionError struct{ version string }

func (e oldVersionError) Error() string {
	return fmt.Sprintf("the game runs Bevy %s, and ecsctl needs 0.%d or later", e.version, minMinorVersion)
}

// discover asks the game for its version and methods, and checks that the version is supported.
func (c *client) discover(ctx context.Context) (serverInfo, error) {
	var server serverInfo
	r := c.call(ctx, newRequest("rpc.discover", nil))
	if r.hasCode(codeNoMethod) {
		// Only the first release with the protocol lacks rpc.discover.
		return server, oldVersionError{version: "0.15"}
	}
	if lost, ok := errors.AsType[*disconnectError](r.transportErr); ok {
		return server, fmt.Errorf("%w; is the game running, with RemotePlugin and RemoteHttpPlugin?", lost.cause)
	}
	if err := r.decode(&server); err != nil {
		return server, err
	}
	var major, minor int
	if _, err := fmt.Sscanf(server.Info.Version, "%d.%d", &major, &minor); err != nil {
		return server, errNotBevy
	}
	if major == 0 && minor < minMinorVersion {
		return server, oldVersionError{version: server.Info.Version}
	}
	return server, nil
}

// stepMethod returns the game's method for stepping, or "" if it has none. Of several, it returns
// the first in alphabetical order.
func (s serverInfo) stepMethod() string {
	first := ""
	for _, m := range s.Methods {
		if stepMethodPattern.MatchString(m.Name) && (first == "" || m.Name < first) {
			first = m.Name
		}
	}
	return first
}

func (s serverInfo) hasMethod(name string) bool {
	return slices.ContainsFunc(s.Methods, func(m struct{ Name string }) bool { return m.Name == name })
}

// Summary describes the game that [Probe] found.
type Summary struct {
	Version string
	// Supported is false if this version of Bevy is too old. Paused is then unknown.
	Supported bool
	Paused    bool
}

// Probe describes the game at HOST:PORT without attaching to it.
func Probe(ctx context.Context, address string) (Summary, error) {
	c := newClient(address)
	defer c.transport.CloseIdleConnections()
	server, err := c.discover(ctx)
	if old, ok := errors.AsType[oldVersionError](err); ok {
		return Summary{Version: old.version}, nil
	}
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Version: server.Info.Version, Supported: true}
	r := c.call(ctx, virtualTimeRequest())
	summary.Paused = virtualTimeOf(r).isPaused()
	if r.transportErr != nil || summary.Paused || !server.hasMethod(statusMethod) {
		return summary, r.transportErr
	}
	summary.Paused, err = c.isPausedByPlugin(ctx)
	return summary, err
}

// shortestPause is the length from which a hold counts as a pause. The plugin also holds a running
// game briefly, for each read.
const shortestPause = 200 * time.Millisecond

// isPausedByPlugin reports whether the plugin keeps the game held. It waits to see if a new hold lasts.
func (c *client) isPausedByPlugin(ctx context.Context) (bool, error) {
	heldFor := func() (time.Duration, error) {
		var status struct {
			Seconds float64 `json:"held_seconds"`
		}
		err := c.call(ctx, newRequest(statusMethod, jsonObject{})).decode(&status)
		return time.Duration(status.Seconds * float64(time.Second)), err
	}
	held, err := heldFor()
	if held > 0 && held < shortestPause {
		time.Sleep(shortestPause - held)
		held, err = heldFor()
	}
	return held >= shortestPause, err
}
