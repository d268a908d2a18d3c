package plan

import (
	"context"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/memo"
)

// remembering returns a project that asks p each question once.
func remembering(p Project) Project {
	return Project{
		Select:   once(p.Select, Bumps.String),
		Load:     once(p.Load, Bumps.String),
		After:    p.After,
		Releases: once(p.Releases, func(path string) string { return path }),
		GoLine:   once(p.GoLine, module.Version.String),
	}
}

func once[Q, A any](ask func(context.Context, Q) (A, error), key func(Q) string) func(context.Context, Q) (A, error) {
	var answers memo.Map[string, A]
	return func(ctx context.Context, question Q) (A, error) {
		return answers.Get(ctx, key(question), func() (A, error) { return ask(ctx, question) })
	}
}
