package compare_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/moddiff/moddiff/compare"
)

// A published version has no go.sum, so a checksum database vouches for its files.
// Go's settings name it. Where there may be no Go, give a default, or check for none.
func ExampleEngine_Unverified() {
	engine := compare.New(compare.Config{Environ: []string{"GOPROXY=" + os.Getenv("GOPROXY")}, DefaultSumDB: ""})
	defer engine.Close()
	spec := compare.RangeSpec{From: "example.com/router@v1.4.0", To: "v1.5.0"}
	if _, err := engine.Repository("").Range(context.Background(), spec, compare.Options{}); err != nil {
		log.Print(err)
		return
	}
	fmt.Println(engine.Unverified())
	// Output: true
}
