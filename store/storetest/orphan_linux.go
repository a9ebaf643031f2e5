package storetest

import "syscall"

// diesWithTest ends a server even if the test panics or times out, when no clean-up runs.
func diesWithTest() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
