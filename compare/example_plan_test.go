package compare_test

import (
	"context"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
)

// Ask what to run on each release. Here the database has one entry, in a module that no package imports.
func ExampleRepository_Plan() {
	database, err := os.MkdirTemp("", "vulndb")
	must(err)
	defer os.RemoveAll(database)
	write(database+"/index/modules.json", `[{"path": "example.com/trace", "vulns": [{"id": "GO-2000-0001"}]}]`)
	write(database+"/ID/GO-2000-0001.json", `{"id": "GO-2000-0001", "affected": [{"package": {"name": "example.com/trace"}}]}`)

	engine := compare.New(compare.Config{Environ: os.Environ(), VulnDB: database})
	defer engine.Close()
	answer, err := engine.Repository(".").Plan(context.Background(), []string{"v1.1.*"}, nil, compare.Options{})
	must(err)
	for _, plan := range answer.Plans {
		for _, step := range plan.Steps {
			fmt.Println(step.Commands)
		}
		for _, open := range plan.Open {
			fmt.Println(plan.Revision.Name, "keeps", open.ID, "as", open.Reason)
		}
	}
	// Output:
	// v1.1.0 keeps GO-2000-0001 as not-imported
}
