package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/runner/runner/internal/images"
	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/report"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

func imagesCommand() *cobra.Command {
	var mirror bool
	var save, load string
	mover := &images.Mover{}
	cmd := playbookCommand(&flags{}, "images", "List the container images that a run needs, or copy them", func(cmd *cobra.Command, r inspect.Inspector) error {
		preview := r.Preview()
		var list []images.Image
		for _, target := range slices.Sorted(maps.Keys(preview.Images)) {
			list = append(list, images.Image{Source: preview.Images[target], Target: target})
			if !mirror && save+load == "" {
				fmt.Fprintln(cmd.OutOrStdout(), target)
			}
		}
		if !mirror && save+load == "" {
			return nil
		}
		if err := findRegistry(cmd.Context(), r, mover); err != nil {
			return err
		} else if mover.Registry == "" && save == "" {
			return errors.New("there is nowhere to copy the images to. Set image_registry in the inventory")
		}
		mover.Progress = report.Transfer(os.Stderr, isTerminal(os.Stderr))
		var err error
		switch ctx := cmd.Context(); {
		case mirror:
			err = mover.Mirror(ctx, list)
		case save != "":
			err = mover.Save(ctx, list, save)
		default:
			err = mover.Load(ctx, list, load)
		}
		mover.Progress(0, 0, "", 0, 0)
		if err != nil && cmd.Context().Err() == nil {
			fmt.Fprintln(os.Stderr, "Error:", report.Safe(r.Hide(err.Error())))
			return exitCode(exitFailed)
		}
		return err
	})
	cmd.Flags().BoolVar(&mirror, "mirror", false, "copy them from their sources to image_registry")
	cmd.Flags().StringVar(&save, "save", "", "write them from their sources to this OCI archive `file`")
	cmd.Flags().StringVar(&load, "load", "", "push them from this OCI archive `file` to image_registry")
	cmd.Flags().BoolVar(&mover.Insecure, "insecure", false, "allow registries that speak plain HTTP")
	cmd.MarkFlagsMutuallyExclusive("mirror", "save", "load")
	return cmd
}

// findRegistry takes the registry and its credentials from the first host that has them.
func findRegistry(ctx context.Context, r inspect.Inspector, mover *images.Mover) error {
	for _, play := range r.Preview().Plays {
		for _, name := range play.Hosts {
			registry, errRegistry := r.Variable(ctx, name, "image_registry")
			auth, errAuth := r.Variable(ctx, name, "image_registry_auth")
			if err := errors.Join(errRegistry, errAuth); err != nil {
				return errors.New(r.Hide(err.Error()))
			} else if !registry.IsNull() {
				login := modules.Args(value.Fields(auth))
				mover.Registry = value.Text(registry)
				mover.Username = login.String("username")
				mover.Password = login.String("password")
				return nil
			}
		}
	}
	return nil
}
