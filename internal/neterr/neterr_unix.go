//go:build unix

package neterr

import "syscall"

const errRefused = syscall.ECONNREFUSED
