package main

import (
	"fmt"
	"log"
	"time"

	"github.com/runner/runner/tests/lab"
)

// limits reports the costliest refusals, and logs them all.
func (b *bench) limits() {
	var slowest, largest usage
	cases := lab.Oversizes()
	for i, c := range cases {
		in := *b
		in.dir = b.path(fmt.Sprint("limit", i))
		args := must(c.Write(in.dir))
		forgetPeakMemory()
		u := in.exits(c.Code, b.runner, args...)
		log.Printf("%4d MiB %8s  %s", u.memoryMiB, u.wall.Round(time.Millisecond), c.Name)
		slowest.wall = max(slowest.wall, u.wall)
		largest.memoryMiB = max(largest.memoryMiB, u.memoryMiB)
	}
	b.row(fmt.Sprint(len(cases), " inputs past a limit, slowest refusal"), slowest.wall, "", "", "", "")
	b.row("the same, peak memory", fmt.Sprint(largest.memoryMiB, " MiB"), "", "", "", verdict(largest.memoryMiB < 512, "under 512 MiB"))
}
