package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/images"
	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/project"
)

// imageFlags says where runner images copies to. With none, it only lists.
type imageFlags struct {
	mirror, insecure bool
	save, load       string
}

func imagesCommand() *cobra.Command {
	var f imageFlags
	cmd := playbookCommand(&flags{}, "images", "List the container images that a run needs, or copy them", f.run)
	cmd.Flags().BoolVar(&f.mirror, "mirror", false, "copy them from their sources to image_registry")
	cmd.Flags().StringVar(&f.save, "save", "", "write them from their sources to this OCI archive `file`")
	cmd.Flags().StringVar(&f.load, "load", "", "push them from this OCI archive `file` to image_registry")
	cmd.Flags().BoolVar(&f.insecure, "insecure", false, "allow registries that speak plain HTTP")
	cmd.MarkFlagsMutuallyExclusive("mirror", "save", "load")
	return cmd
}

func (f *imageFlags) run(cmd *cobra.Command, r *project.Project) error {
	var list []images.Image
	for _, target := range slices.Sorted(maps.Keys(r.Preview().Images)) {
		list = append(list, images.Image{Source: r.Preview().Images[target], Target: target})
	}
	if f.mirror || f.save != "" || f.load != "" {
		return f.copy(cmd.Context(), r, list)
	}
	for _, image := range list {
		fmt.Fprintln(cmd.OutOrStdout(), image.Target)
	}
	return nil
}

func (f *imageFlags) copy(ctx context.Context, r *project.Project, list []images.Image) error {
	mover := &images.Mover{Insecure: f.insecure, Progress: report.Transfer(os.Stderr, isTerminal(os.Stderr))}
	err := findRegistry(r, mover)
	if err != nil {
		return err
	}
	for i := range list {
		retargeted := mover.Retarget(&list[i])
		if retargeted && f.save == "" {
			fmt.Fprintln(os.Stderr, "Warning:", report.Safe(r.Hide(fmt.Sprintf(
				"%s goes to %s, but its manifest still names the source. Pass it through image().", list[i].Source, list[i].Target))))
		}
	}
	switch {
	case f.save != "":
		err = mover.Save(ctx, list, f.save)
	case mover.Registry == "":
		return errors.New("there is nowhere to copy the images to. Set image_registry in the inventory")
	case f.mirror:
		err = mover.Mirror(ctx, list)
	default:
		err = mover.Load(ctx, list, f.load)
	}
	mover.Progress(0, 0, "", 0, 0)
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "Error:", report.Safe(r.Hide(err.Error())))
		return exitCode(exitFailed)
	}
	return err
}

// findRegistry takes the registry and its credentials from the first host that has them.
func findRegistry(r *project.Project, mover *images.Mover) error {
	for _, play := range r.Preview().Plays {
		for _, name := range play.Hosts {
			registry, errRegistry := r.Variable(name, "image_registry")
			auth, errAuth := r.Variable(name, "image_registry_auth")
			if err := errors.Join(errRegistry, errAuth); err != nil {
				return errors.New(r.Hide(err.Error()))
			}
			if !registry.IsNull() {
				login := module.Args(auth.Fields())
				mover.Registry = registry.Text()
				mover.Username = login.String("username")
				mover.Password = login.String("password")
				return nil
			}
		}
	}
	return nil
}
