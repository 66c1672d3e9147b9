package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
)

// withTargetAdvice adds to the error for a target that cannot be opened the one that may have been meant.
func withTargetAdvice(ctx context.Context, cmd *cobra.Command, err error) error {
	if _, ran := errors.AsType[failed](err); err == nil || ran {
		return err
	}
	for _, name := range cmd.Flags().Args() {
		if meant := otherTarget(name); meant != "" && !exists(name) && !running(ctx, name) {
			return fmt.Errorf("%w; did you mean %s?", err, meant)
		}
	}
	return err
}

func otherTarget(name string) string {
	for _, ending := range []string{".json", ".json.gz", ".ecs"} {
		if exists(name + ending) {
			return name + ending
		}
	}
	if name == "demo" {
		return "demo:roguelike"
	}
	if slices.Contains(demoNames(), name) {
		return "demo:" + name
	}
	if _, port, err := net.SplitHostPort(name); err == nil {
		if _, err := strconv.Atoi(port); err == nil {
			return "http://" + name
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
