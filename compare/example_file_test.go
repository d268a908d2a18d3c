package compare_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
)

// A compiled program is a source like any other, but cannot answer everything.
func ExampleEngine_File() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	name, err := os.Executable()
	must(err)
	program, err := engine.File(name)
	must(err)

	result, err := engine.Compare(ctx, compare.Range{From: program, To: program}, compare.Options{})
	must(err)
	fmt.Println(result.Report.Scope, len(result.Report.Modules[0].Rows()), "rows;", engine.ZipBytes(), "bytes downloaded")

	_, err = engine.Compare(ctx, compare.Range{From: program, To: program}, compare.Options{Causes: true})
	if refusal, ok := errors.AsType[*compare.ProgramError](err); ok {
		fmt.Println("refused:", refusal.Option)
	}
	// Output:
	// built 0 rows; 0 bytes downloaded
	// refused: Causes
}
