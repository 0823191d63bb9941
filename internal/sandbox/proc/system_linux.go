package proc

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

func childAttributes(spec Spec) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if spec.Namespaced {
		attributes.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET | syscall.CLONE_NEWUTS
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return attributes
}

func processTable() (map[int]entry, error) {
	dirs, err := os.ReadDir("/proc")
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Without it, the start time alone has to do.
	table := map[int]entry{}
	for _, dir := range dirs {
		pid, err := strconv.Atoi(dir.Name())
		if err != nil {
			continue
		}
		// The fields that follow the command's name are numbered from 3 in proc(5).
		stat, err := os.ReadFile("/proc/" + dir.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if err != nil || len(fields) < 20 {
			continue
		}
		// A process shows as a zombie as soon as its first thread ends, while the others may still be running.
		e := entry{pid: pid, zombie: fields[0] == "Z" && fields[17] == "1", born: string(bytes.TrimSpace(boot)) + "/" + fields[19]}
		e.group, _ = strconv.Atoi(fields[2])
		e.session, _ = strconv.Atoi(fields[3])
		table[pid] = e
	}
	return table, nil
}

func hasVariable(pid int, variable string) bool {
	environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return err == nil && slices.Contains(strings.Split(string(environ), "\x00"), variable)
}

// deafenThread installs a seccomp filter on the calling thread, which the processes that it starts inherit.
// Under it, listen succeeds without opening the port and accept4 never has a connection, so a Go server waits idle.
func deafenThread() error {
	const (
		setNoNewPrivs = 38
		modeFilter    = 2
		returnErrno   = 0x00050000
		returnAllow   = 0x7fff0000
		loadWord      = syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS
		skipUnless    = syscall.BPF_JMP | syscall.BPF_JEQ | syscall.BPF_K
		answer        = syscall.BPF_RET | syscall.BPF_K
	)
	filter := []syscall.SockFilter{
		{Code: loadWord, K: 0}, // The system call's number.
		{Code: skipUnless, K: syscall.SYS_LISTEN, Jf: 1},
		{Code: answer, K: returnErrno},
		{Code: skipUnless, K: syscall.SYS_ACCEPT4, Jf: 1},
		{Code: answer, K: returnErrno | uint32(syscall.EAGAIN)},
		{Code: answer, K: returnAllow},
	}
	program := syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivs, 1, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, modeFilter, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
