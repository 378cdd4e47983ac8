package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json"
)

// runScript runs one of the browser benchmarks in sdk/js, and reads the JSON that it prints into result.
func runScript(ctx context.Context, o options, result any, script string, counts ...int) error {
	binary, err := filepath.Abs(o.binary)
	if err != nil {
		return err
	}
	args := []string{"--import", "tsx", script}
	for _, count := range counts {
		args = append(args, strconv.Itoa(count))
	}
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = "sdk/js", append(os.Environ(), "SAYSO_BIN="+binary), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%w; it needs tools/scripts/browser.sh, and `npm ci` in sdk/js", err)
	}
	return json.Unmarshal(output, result)
}
