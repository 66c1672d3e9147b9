//go:build !unix && !windows

package socketdir

import "errors"

// errNoPrivateDirectory is the error on a port that has no Unix sockets. A game that links this
// package still builds there.
var errNoPrivateDirectory = errors.New("this system has no private directory for sockets")

func defaultDirectory() string  { return "" }
func makePrivate(string) error  { return errNoPrivateDirectory }
func checkPrivate(string) error { return errNoPrivateDirectory }
