package proc

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

func childAttributes(Spec) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func ps(args ...string) (string, error) {
	cmd := exec.Command("/bin/ps", args...)
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"} // Start times must read the same to every caller.
	out, err := cmd.Output()
	return string(out), err
}

func processTable() (map[int]entry, error) {
	out, err := ps("-ax", "-o", "pid=", "-o", "pgid=", "-o", "state=", "-o", "lstart=")
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	table := map[int]entry{}
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		e := entry{zombie: strings.HasPrefix(fields[2], "Z"), born: strings.Join(fields[3:], " ")}
		e.pid, _ = strconv.Atoi(fields[0])
		e.group, _ = strconv.Atoi(fields[1])
		e.session, _ = syscall.Getsid(e.pid) // It fails for a process that has just ended.
		table[e.pid] = e
	}
	return table, nil
}

func hasVariable(pid int, variable string) bool {
	out, err := ps("-Eww", "-o", "command=", "-p", strconv.Itoa(pid))
	return err == nil && strings.Contains(strings.TrimSpace(out)+" ", " "+variable+" ")
}

// deafenThread does nothing: macOS has no such filter, so the listener stays open.
func deafenThread() error { return nil }
