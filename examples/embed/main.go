// Command embed runs a playbook from Go, with a module of its own: go run . INVENTORY PLAYBOOK
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/engine"
	"github.com/runner/runner/modules"
)

// motd keeps a message of the day. Checks, diffs and "changed" all follow from the plan that it returns.
func motd() *modules.Module {
	return &modules.Module{
		Name:    "motd",
		Summary: "Sets the message of the day.",
		Args: []modules.Arg{
			{Name: "text", Type: cty.String, Required: true, Doc: "The message."},
			{Name: "path", Type: cty.String, Default: cty.StringVal("/etc/motd"), Doc: "The file."},
		},
		Plan: func(ctx context.Context, c *modules.Call) (modules.Plan, error) {
			return c.PlanFile(ctx, c.Args.String("path"), []byte("Welcome to "+c.Hostname+". "+c.Args.String("text")+"\n"), "0644")
		},
	}
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: embed INVENTORY PLAYBOOK")
	}
	ctx := context.Background()
	r, err := engine.Load(ctx, engine.Options{Inventories: os.Args[1:2], Playbook: os.Args[2], Modules: []*modules.Module{motd()}})
	if err != nil {
		log.Fatal(err)
	}
	recap, err := r.Run(ctx, func(e engine.Event) {
		if e.Kind == engine.TaskEvent {
			fmt.Println(e.Host, e.Task, e.Status, e.Msg)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	if recap.Failed+recap.Unreachable > 0 {
		os.Exit(2)
	}
}
