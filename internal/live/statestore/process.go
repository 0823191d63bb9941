package statestore

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// What is known of a lock's process.
const (
	Running = "running"
	Ended   = "ended"
	Unknown = "unknown"
)

// process looks for the holder on this machine. Without /proc, it takes any process with that id for it.
func (f lockFile) process() string {
	if host, err := os.Hostname(); err != nil || host != f.Hostname || f.PID <= 0 {
		return Unknown
	}
	if errors.Is(syscall.Kill(f.PID, 0), syscall.ESRCH) {
		return Ended
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", f.PID)) // PID (NAME) STATE ..., with at most 15 bytes of the name
	if err != nil {
		return Running
	}
	_, rest, _ := strings.Cut(string(stat), "(")
	name, state, _ := strings.Cut(rest, ") ")
	program := cmp.Or(f.Program, "pulumi")
	if strings.HasPrefix(state, "Z") || !strings.Contains(name, program[:min(15, len(program))]) {
		return Ended
	}
	return Running
}
