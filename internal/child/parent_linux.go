package child

import "syscall"

// endWithParent keeps a child from outliving a harness that was killed.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
