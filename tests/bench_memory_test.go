package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// peakMegabytes waits for a command, and returns the most memory that it and its descendants held together. It reads
// Linux's /proc. The sandbox's servers count only for the command that started them.
func peakMegabytes(r *run) (peak float64) {
	for pause := 20 * time.Millisecond; ; pause = min(pause*11/10, 500*time.Millisecond) {
		select {
		case <-r.ended:
			return peak
		case <-time.After(pause):
			peak = max(peak, treeMegabytes(r.cmd.Process.Pid))
		}
	}
}

// treeMegabytes adds up each process's own memory, and counts the file of each program once.
func treeMegabytes(root int) float64 {
	var kilobytes int
	programs := map[string]int{}
	for queue := []string{strconv.Itoa(root)}; len(queue) > 0; queue = queue[1:] {
		dir := filepath.Join("/proc", queue[0])
		status, _ := os.ReadFile(filepath.Join(dir, "status")) // a process that has ended holds nothing
		program, _ := os.Readlink(filepath.Join(dir, "exe"))
		var own, mapped int
		_, memory, _ := strings.Cut(string(status), "RssAnon:")
		_, _ = fmt.Sscanf(memory, "%d kB\nRssFile: %d", &own, &mapped)
		kilobytes, programs[program] = kilobytes+own, max(programs[program], mapped)

		threads, _ := filepath.Glob(filepath.Join(dir, "task", "*", "children"))
		for _, thread := range threads {
			children, _ := os.ReadFile(thread)
			queue = append(queue, strings.Fields(string(children))...)
		}
	}
	for _, mapped := range programs {
		kilobytes += mapped
	}
	return float64(kilobytes) * 1024 / 1e6
}
