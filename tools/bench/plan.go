package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

const (
	planLines    = 5
	planEntries  = 10 // that are open and imported on each line, as on Helm v3.16.4
	fixedVersion = "v1.2.0"
)

// A planBench is release lines of Helm's size, with a fix published for many of their dependencies.
type planBench struct {
	*bench
	repo        string
	branches    []string
	govulncheck string
}

// plan times the command against the loop by hand.
func (b *bench) plan() error {
	govulncheck, err := exec.LookPath("govulncheck")
	if err != nil {
		fmt.Println("plan was not measured: its baseline needs govulncheck on PATH.")
		return nil
	}
	p := &planBench{bench: b, govulncheck: govulncheck}
	project := synth.NewProject(synth.HelmSize)
	if err := publishFixes(project, 10*planEntries); err != nil {
		return err
	}
	if err := p.writeLines(project); err != nil {
		return err
	}
	few, many := b.fresh(), b.fresh()
	if err := writeDatabase(few, planEntries); err != nil {
		return err
	}
	if err := writeDatabase(many, 10*planEntries); err != nil {
		return err
	}
	server := proxytest.Unstarted(project.Proxy)
	server.SetDelay(latency)
	server.Start()
	defer server.Close()

	// The baseline's first run fills Go's cache for the later ones. moddiff's gets an empty one of its own.
	goCache, ourCache := b.fresh(), b.fresh()
	defer os.RemoveAll(goCache)
	filled := b.environ(server.URL, goCache, ourCache)
	var requests [2]int
	counted := func(i int, run func() (sample, error)) func() (sample, error) {
		return func() (sample, error) {
			before := server.Count("")
			defer func() { requests[i] = server.Count("") - before }()
			return run()
		}
	}
	byHand := counted(0, func() (sample, error) { return p.byHand(filled, few) })
	planned := func(env []string, db string, entries int) func() (sample, error) {
		return counted(1, func() (sample, error) {
			return b.run(p.repo, env, p.fixesAll(entries), "plan", "release-*", "--vulndb", db, "-o", "json")
		})
	}
	report := func(name string, target float64, results []series) {
		base, ours := results[0], results[1]
		isMet := base.median() >= target*ours.median() && ours.megabytes() <= codeMemoryTarget
		row(name, base.time(), ours.time(), ratio(base, ours), ours.memory()+" ("+base.memory()+")",
			fmt.Sprintf("%d (%d)", requests[1], requests[0]), verdict(fmt.Sprintf("%g×, %d MB", target, codeMemoryTarget), isMet))
	}

	fmt.Printf("%d generated release lines, each with %d imported entries. The proxy adds %v to each request.\n\n",
		planLines, planEntries, latency)
	header("`plan`", "Baseline", "moddiff", "Faster", "Peak memory (baseline's)", "Requests (baseline's)", "Target")
	results, err := interleave(1, byHand, planned(b.environ(server.URL, b.fresh(), b.fresh()), few, planEntries))
	if err != nil {
		return err
	}
	report("Empty caches", 3, results)

	planFew, planMany := planned(filled, few, planEntries), planned(filled, many, 10*planEntries)
	if _, err := interleave(1, planFew, planMany); err != nil {
		return err
	}
	rounds := min(b.slowRounds(), 3)
	results, err = interleave(rounds, byHand, planFew)
	if err != nil {
		return err
	}
	report("Caches filled", 10, results)

	results, err = interleave(rounds, planFew, planMany)
	if err != nil {
		return err
	}
	isLinear := results[1].median() <= 12*results[0].median()
	isSmall := results[1].megabytes() <= codeMemoryTarget
	fmt.Printf("\nWith %d entries it takes %s and %s, which is %s as long. %s\n", 10*planEntries,
		results[1].time(), results[1].memory(), ratio(results[1], results[0]),
		verdict(fmt.Sprintf("12×, %d MB", codeMemoryTarget), isLinear && isSmall))
	return nil
}

// vulnerable returns the module of an entry, and the entry's ID. The first module, with its large test data, has none.
func vulnerable(entry int) (path, id string) {
	return fmt.Sprintf("example.com/lib/module-%05d", entry+1), fmt.Sprintf("GO-2000-%04d", entry)
}

// publishFixes adds fixedVersion of that many modules, and the go.mod files that only go get asks for.
func publishFixes(project *synth.Project, entries int) error {
	leaves := map[string]string{}
	for i := range 2 * synth.HelmSize.Modules {
		for _, version := range []string{"v1.0.0", "v1.1.0"} {
			leaves[fmt.Sprintf("example.com/leaf/module-%05d@%s", i, version)] = ""
		}
	}
	maps.Copy(project.Proxy, proxytest.Modules(leaves))
	for entry := range entries {
		path, _ := vulnerable(entry)
		files, err := unpack(project.Proxy, module.Version{Path: path, Version: "v1.0.0"})
		if err != nil {
			return err
		}
		files["p0/f0.go"] += "\n// Fixed.\n"
		proxytest.NewRelease(path+"@"+fixedVersion, files).AddTo(project.Proxy)
	}
	return nil
}

// writeLines makes the repository. Its lines alternate between the project's two sets of dependencies.
func (p *planBench) writeLines(project *synth.Project) (err error) {
	h := new(synth.History)
	for line := range planLines {
		files := maps.Clone([]map[string]string{project.From, project.To}[line%2])
		files["cmd/app/version.go"] = fmt.Sprintf("package main\n\nconst version = \"v1.%d\"\n", line)
		branch := fmt.Sprintf("release-1.%d", line)
		h.Commit("main", "Prepare "+branch, files)
		h.Branch(branch)
		p.branches = append(p.branches, branch)
	}
	p.repo, err = p.repository(h)
	return err
}

// writeDatabase writes a vulnerability database with an entry for the first package of that many modules.
func writeDatabase(dir string, entries int) error {
	const modified = `"modified":"2000-01-01T00:00:00Z"`
	files := map[string]string{"index/db.json": "{" + modified + "}"}
	var index []string
	for entry := range entries {
		path, id := vulnerable(entry)
		index = append(index, fmt.Sprintf(`{"path":%q,"vulns":[{"id":%q,%s,"fixed":%q}]}`, path, id, modified, fixedVersion[1:]))
		files["ID/"+id+".json"] = fmt.Sprintf(`{"id":%q,%s,"affected":[{"package":{"name":%q,"ecosystem":"Go"},`+
			`"ranges":[{"type":"SEMVER","events":[{"introduced":"0"},{"fixed":%q}]}],`+
			`"ecosystem_specific":{"imports":[{"path":%q}]}}]}`, id, modified, path, fixedVersion[1:], path+"/p0")
	}
	files["index/modules.json"] = "[" + strings.Join(index, ",") + "]"
	return writeFiles(dir, files)
}

// byHand is the baseline. For each branch: git archive, govulncheck, go get
// and go mod tidy for each module that it names, and govulncheck again.
func (p *planBench) byHand(env []string, db string) (total sample, _ error) {
	env = append(slices.Clip(env), "GOMAXPROCS=2", "CGO_ENABLED=0")
	out := filepath.Join(p.dir, "stdout")
	for _, branch := range p.branches {
		dir := p.fresh()
		if err := os.Mkdir(dir, 0o777); err != nil {
			return total, err
		}
		scan := step{
			Args: []string{
				p.govulncheck, "-db", "file:///" + strings.TrimPrefix(filepath.ToSlash(db), "/"),
				"-scan", "package", "-format", "json", "./...",
			},
			Dir:    dir,
			Env:    env,
			Stdout: out,
		}
		steps := p.checkOut(p.repo, branch, dir, env)
		for _, want := range []int{planEntries, 0} {
			s, err := measure(append(steps, scan))
			if err != nil {
				return total, fmt.Errorf("the baseline: %w", err)
			}
			total = sample{total.Time + s.Time, max(total.Memory, s.Memory)}
			fixes, err := importedFixes(out)
			if err != nil {
				return total, err
			}
			if len(fixes) != want {
				return total, fmt.Errorf("the baseline: govulncheck names %d modules on %s, want %d", len(fixes), branch, want)
			}
			steps = nil
			for _, fix := range fixes {
				steps = append(steps,
					step{Args: []string{p.goCommand, "get", fix}, Dir: dir, Env: env},
					step{Args: []string{p.goCommand, "mod", "tidy"}, Dir: dir, Env: env})
			}
		}
		os.RemoveAll(dir)
	}
	return total, nil
}

// importedFixes returns MODULE@VERSION for each module in which govulncheck's output has an imported package.
func importedFixes(name string) ([]string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	fixes := map[string]bool{}
	for stream := json.NewDecoder(bytes.NewReader(data)); stream.More(); {
		var message struct {
			Finding struct {
				FixedVersion string `json:"fixed_version"`
				Trace        []struct{ Module, Package string }
			}
		}
		if err := stream.Decode(&message); err != nil {
			return nil, err
		}
		if trace := message.Finding.Trace; len(trace) > 0 && trace[0].Package != "" {
			fixes[trace[0].Module+"@"+message.Finding.FixedVersion] = true
		}
	}
	return slices.Sorted(maps.Keys(fixes)), nil
}

// fixesAll wants, for each branch, one step that gets the fix of every entry and leaves nothing open.
func (p *planBench) fixesAll(entries int) func(string) error {
	return func(got string) error {
		var doc struct {
			Plans []struct {
				Revision string
				Steps    []struct{ Commands, Fixes []string }
				Open     []struct{ ID string }
			}
		}
		if err := json.Unmarshal([]byte(got), &doc); err != nil {
			return err
		}
		if len(doc.Plans) != len(p.branches) {
			return fmt.Errorf("%d plans, want %d", len(doc.Plans), len(p.branches))
		}
		for _, plan := range doc.Plans {
			if len(plan.Steps) != 1 || len(plan.Open) > 0 || len(plan.Steps[0].Fixes) != entries {
				return fmt.Errorf("wrong plan: %.2000v", plan)
			}
			commands := strings.Join(plan.Steps[0].Commands, "\n")
			for entry := range entries {
				path, id := vulnerable(entry)
				if !strings.Contains(commands, path+"@"+fixedVersion) || !slices.Contains(plan.Steps[0].Fixes, id) {
					return fmt.Errorf("the plan of %s does not fix %s in %s", plan.Revision, id, path)
				}
			}
		}
		return nil
	}
}
