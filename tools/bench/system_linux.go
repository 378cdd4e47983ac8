package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of times in /proc.
const tick = 10 * time.Millisecond

// cpuTime is the user and system time of a process and of all its descendants, living or ended.
func cpuTime(pid int) (time.Duration, error) {
	// This is the id that clock_getcpuclockid(3) gives. The clock counts nanoseconds, where /proc counts ticks.
	var own unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|2), &own); err != nil {
		return 0, fmt.Errorf("read the CPU clock of process %d: %w", pid, err)
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	if err != nil {
		return 0, err
	}

	total := time.Duration(own.Nano())
	afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	for _, ofEndedChildren := range afterName[13:15] { // cutime and cstime
		ticks, _ := strconv.Atoi(ofEndedChildren)
		total += time.Duration(ticks) * tick
	}
	for field := range strings.FieldsSeq(string(children)) {
		child, _ := strconv.Atoi(field)
		used, _ := cpuTime(child) // A child may end at any moment, and then counts in the next reading.
		total += used
	}
	return total, nil
}

// residentKiB is the memory that a process holds in RAM.
func residentKiB(pid int) (float64, error) {
	sizes, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return 0, err
	}
	var mapped, resident int
	_, err = fmt.Sscan(string(sizes), &mapped, &resident)
	return float64(resident*os.Getpagesize()) / 1024, err
}

func describeMachine() (string, error) {
	var system unix.Utsname
	if err := unix.Uname(&system); err != nil {
		return "", err
	}
	var info unix.Sysinfo_t
	if err := unix.Sysinfo(&info); err != nil {
		return "", err
	}
	cpus, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return "", err
	}
	processor := runtime.GOARCH
	if name := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(cpus); name != nil {
		processor = string(name[1])
	}
	return fmt.Sprintf("%d cores of %s, %.0f GiB, Linux %s, %s; load average %.2f at the start",
		runtime.NumCPU(), processor, float64(info.Totalram)*float64(info.Unit)/(1<<30),
		unix.ByteSliceToString(system.Release[:]), runtime.Version(), float64(info.Loads[0])/(1<<unix.SI_LOAD_SHIFT)), nil
}
