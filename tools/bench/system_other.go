//go:build !linux

package main

import (
	"errors"
	"time"
)

var errNotLinux = errors.New("the CPU time of other processes is read as Linux gives it; run this on Linux")

func cpuTime(int) (time.Duration, error) { return 0, errNotLinux }
func residentKiB(int) (float64, error)   { return 0, errNotLinux }
func describeMachine() (string, error)   { return "", errNotLinux }
