//go:build !linux

package storetest

import "syscall"

// diesWithTest has no means outside Linux.
func diesWithTest() *syscall.SysProcAttr { return nil }
