// Bench times moddiff against what users run without it, as whole processes,
// and shows how its time and memory grow. It checks every answer, and fails if
// one is wrong. All traffic goes to a proxy of its own on loopback.
//
// It uses the reference release if MODDIFF_CORPUS is set, and otherwise a
// generated release of the same size. For --imports it uses Helm if MODDIFF_HELM
// names a clone, at whose v3.16.4 and v3.17.0 "go mod download" has been run,
// also for both versions of a module that is built on only one side,
// and otherwise a generated project of that size.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

const (
	referenceCase  = "cloud-provider-azure-v1.29.11-as-published"
	referenceFiles = 314
)

func main() {
	run := runBench
	if len(os.Args) == 2 && os.Args[1] == launcherArg {
		run = runLauncher
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A bench is the setting of one run of this program.
type bench struct {
	moddiff, git, goCommand string // the programs
	dir                     string // for all files
	made                    int    // names given out in dir
	rounds                  int
	release                 *synth.Release
}

func runBench() (err error) {
	b := new(bench)
	flag.StringVar(&b.moddiff, "moddiff", "bin/moddiff", "the `program` to measure")
	flag.IntVar(&b.rounds, "rounds", 21, "runs of each quick case; a slow one gets a quarter")
	only := flag.String("only", "baseline,explain,imports,inspect,releases,plan,audit,growth,extremes", "the `tables` to print")
	flag.Parse()
	tables := map[string]func() error{
		"baseline": b.againstBaseline,
		"explain":  b.explain,
		"imports":  func() error { return b.withProject((*codeBench).importsTable) },
		"inspect":  func() error { return b.withProject((*codeBench).inspectTable) },
		"releases": b.acrossReleases,
		"plan":     b.plan,
		"audit":    b.audit,
		"growth":   b.growth,
		"extremes": b.extremes,
	}
	names := strings.Split(*only, ",")
	if flag.NArg() > 0 || b.rounds < 1 || slices.ContainsFunc(names, func(name string) bool { return tables[name] == nil }) {
		flag.Usage()
		return errors.New("wrong usage")
	}
	if b.moddiff, err = filepath.Abs(b.moddiff); err != nil {
		return err
	}
	for name, program := range map[string]*string{b.moddiff: &b.moddiff, "git": &b.git, "go": &b.goCommand} {
		if *program, err = exec.LookPath(name); err != nil {
			return err
		}
	}
	if b.dir, err = os.MkdirTemp("", "moddiff-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	// In a new home directory, the go command would also start its telemetry process.
	if _, err := measure([]step{{Args: []string{b.goCommand, "telemetry", "off"}, Env: b.environ("off", "", "")}}); err != nil {
		return err
	}

	name := "a generated release"
	b.release = synth.Wide(referenceFiles)
	if os.Getenv("MODDIFF_CORPUS") != "" {
		name = referenceCase
		if b.release, err = reference(os.Getenv("MODDIFF_CORPUS")); err != nil {
			return err
		}
	}
	fmt.Printf("%s, %d rows; %s/%s, %d cores, %s\n", name, strings.Count(synth.Section(b.release.From, b.release.To), "\n- "),
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, name := range names {
		fmt.Println()
		if err := tables[name](); err != nil {
			return err
		}
	}
	return nil
}

func reference(corpus string) (*synth.Release, error) {
	var failed error
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(corpus, "corpus", referenceCase, name))
		failed = errors.Join(failed, err)
		return string(data)
	}
	side := func(name string) synth.Side {
		return synth.Side{GoMod: read(name + "/go.mod"), GoSum: read(name + "/go.sum"), List: read(name + ".list")}
	}
	release := &synth.Release{From: side("from"), To: side("to"), Proxy: os.DirFS(filepath.Join(corpus, "modproxy"))}
	return release, failed
}

// environ keeps the user's settings, caches and proxies out of a measurement.
func (b *bench) environ(goproxy, goCache, ourCache string) []string {
	home := filepath.Join(b.dir, "home")
	return append(gittest.Env(), "PATH="+os.Getenv("PATH"), "SystemRoot="+os.Getenv("SystemRoot"),
		"HOME="+home, "USERPROFILE="+home, "AppData="+home, "LocalAppData="+home, "TMP="+b.dir, "TMPDIR="+b.dir,
		"GOPROXY="+goproxy, "GOMODCACHE="+goCache, "MODDIFF_CACHE="+ourCache,
		"GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=-modcacherw", "GIT_ALLOW_PROTOCOL=file")
}

// fresh returns the name of a directory that does not exist yet.
func (b *bench) fresh() string {
	b.made++
	return filepath.Join(b.dir, strconv.Itoa(b.made))
}

func (b *bench) slowRounds() int { return max(b.rounds/4, 1) }

func (b *bench) repository(h *synth.History) (string, error) {
	dir := b.fresh()
	return dir, h.Write(dir)
}

// run times one moddiff process, whose output must satisfy check.
func (b *bench) run(repo string, env []string, check func(string) error, args ...string) (sample, error) {
	out := filepath.Join(b.dir, "stdout")
	s, err := measure([]step{{Args: append([]string{b.moddiff}, args...), Dir: repo, Env: env, Stdout: out}})
	command := "moddiff " + strings.Join(args, " ")
	if err != nil {
		return s, fmt.Errorf("%s: %w", command, err)
	}
	if err := checkFile(out, check); err != nil {
		return s, fmt.Errorf("%s: %w", command, err)
	}
	return s, nil
}

func checkFile(name string, check func(string) error) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return check(string(data))
}

func equals(want string) func(string) error {
	return func(got string) error {
		if got != want {
			return fmt.Errorf("wrong answer:\n%.2000s\nwant:\n%.2000s", got, want)
		}
		return nil
	}
}
