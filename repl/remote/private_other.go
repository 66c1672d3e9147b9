//go:build !unix && !windows

package remote

import "errors"

// A game still builds for a browser, say, and Serve then fails.
var errRefused = errors.New("this system has no private directory for sockets")

func defaultDirectory() string  { return "" }
func makePrivate(string) error  { return errRefused }
func checkPrivate(string) error { return errRefused }
