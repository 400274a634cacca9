package program

import "time"

// CPUTime waits for the process to end, and returns the time that it ran for, in user and kernel mode.
func (p *Process) CPUTime() time.Duration {
	<-p.exited
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}
