package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const launcherArg = "-launcher"

// A step is one process.
type step struct {
	Args   []string
	Dir    string
	Env    []string
	Stdout string // a file, or "" for none
}

// A sample is the time of some steps, and the peak memory of the largest.
type sample struct {
	Time   time.Duration
	Memory int64 // 0 if the system does not say
}

// measure runs steps from a new, small process. A child's peak memory starts at
// its parent's, and this process holds a proxy and all generated files.
func measure(steps []step) (s sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return s, err
	}
	job, err := json.Marshal(steps)
	if err != nil {
		return s, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(self, launcherArg)
	cmd.Stdin = bytes.NewReader(job)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return s, fmt.Errorf("%w\n%.2000s", err, &stderr)
	}
	err = json.Unmarshal(out, &s)
	return s, err
}

func runLauncher() error {
	var steps []step
	if err := json.NewDecoder(os.Stdin).Decode(&steps); err != nil {
		return err
	}
	// On its first use, package os probes the kernel with a process of its own. That is no step's time.
	if _, err := os.FindProcess(os.Getpid()); err != nil {
		return err
	}
	var total sample
	for _, step := range steps {
		s, err := step.run()
		if err != nil {
			return fmt.Errorf("%v: %w", step.Args, err)
		}
		total = sample{total.Time + s.Time, max(total.Memory, s.Memory)}
	}
	return json.NewEncoder(os.Stdout).Encode(total)
}

func (s step) run() (sample, error) {
	cmd := exec.Command(s.Args[0], s.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.Dir, s.Env, os.Stderr
	if s.Stdout != "" {
		f, err := os.Create(s.Stdout)
		if err != nil {
			return sample{}, err
		}
		defer f.Close()
		cmd.Stdout = f
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, err
	}
	return sample{time.Since(start), peakMemory(cmd.ProcessState)}, nil
}
