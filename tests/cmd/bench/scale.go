package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// convergedFleet writes an inventory whose hosts already have what the 20 tasks make. Only the first is made by a run.
func (b *bench) convergedFleet(count int) (name string, stop func()) {
	name = fmt.Sprint("scale", count)
	stop = b.hosts(name, count).Stop
	b.run(b.runner, "-i", name+".ini", "fleet.hcl", "-l", "node1")
	check(filepath.WalkDir(b.path(name+"/node1"), func(from string, entry fs.DirEntry, err error) error {
		mode := must(entry.Info()).Mode()
		target, _ := os.Readlink(from)
		content, _ := os.ReadFile(from)
		for n := 2; n <= count && err == nil; n++ {
			own := func(text string) string { return strings.ReplaceAll(text, "node1", fmt.Sprint("node", n)) }
			switch {
			case entry.IsDir():
				err = os.MkdirAll(own(from), mode)
			case target != "":
				err = os.Symlink(own(target), own(from))
			default:
				err = os.WriteFile(own(from), []byte(own(string(content))), mode)
			}
		}
		return err
	}))
	return name, stop
}

// withUsualFiles runs runner where it may have only 1,024 files open.
func (b *bench) withUsualFiles(code int, args ...string) usage {
	forgetPeakMemory()
	return b.exits(code, "sh", append([]string{"-c", `ulimit -n 1024 && exec "$@" --detailed-exitcode`, "sh", b.runner}, args...)...)
}

// drift edits one file of every tenth host, and not the same on all, so that most tasks have something to repair.
func (b *bench) drift(name string, count int) {
	files := []string{"conf/sites/0", "conf/sites/2", "conf/sites/4", "data/0", "data/1", "data/2", "data/3", "conf/app"}
	for n := 0; n < count; n += 10 {
		check(os.WriteFile(b.path(fmt.Sprintf("%s/node%d/%s", name, n+1, files[n/10%len(files)])), []byte("drift\n"), 0))
	}
}

// scale goes up to BENCH_HOSTS hosts, and draws BENCH_PLOT if that names a file.
func (b *bench) scale() {
	most := must(strconv.Atoi(cmp.Or(os.Getenv("BENCH_HOSTS"), "10000")))
	var points strings.Builder
	var fewer usage
	for count := 1; count <= most; count *= 10 {
		name, stop := b.convergedFleet(count)
		u := b.withUsualFiles(0, "-i", name+".ini", "fleet.hcl")
		log.Println(count, "hosts:", u.wall, mebibytes(u), "CPU", u.cpu)
		fmt.Fprintln(&points, count, u.wall.Seconds(), u.memoryMiB)
		if count*10 > most {
			work := fmt.Sprintf("20 tasks, %d hosts, converged", count)
			b.within(work, u.wall, fmt.Sprintf("itself, %d hosts", count/10), fewer.wall, 12)
			b.row("the same, peak memory", mebibytes(u), "", "", "", verdict(u.memoryMiB < 1536, "under 1.5 GiB"))
			b.drift(name, count)
			b.within("the same, one in ten drifted", b.withUsualFiles(3, "-i", name+".ini", "fleet.hcl").wall, "itself, converged", u.wall, 1.5)
		}
		fewer = u
		stop()
	}
	if file := os.Getenv("BENCH_PLOT"); file != "" {
		b.plot(must(filepath.Abs(file)), points.String())
	}
}

const plotScript = `set terminal svg size 820,340 font "sans-serif,13" background "white"
set output ARG1
set multiplot layout 1,2
set logscale xy; set grid; set key top left; set xlabel "hosts"; set xrange [0.7:14000]
set title "Time (s)"
plot "theirs.dat" using 1:2 with linespoints pt 5 lc "#c0392b" title "Ansible", "ours.dat" using 1:2 with linespoints pt 7 lc "#1f6fb2" title "runner"
set title "Peak memory of the largest process (MiB)"; set yrange [10:2000]
plot "theirs.dat" using 1:3 with linespoints pt 5 lc "#c0392b" title "Ansible", "ours.dat" using 1:3 with linespoints pt 7 lc "#1f6fb2" title "runner"
`

func (b *bench) plot(file, ours string) {
	var theirs strings.Builder
	for _, count := range []int{1, 3, 10, 30} {
		name, stop := b.convergedFleet(count + 1)
		forgetPeakMemory()
		u := b.run("ansible-playbook", "-i", name+".ini", "fleet.yml", "-l", "!node1")
		stop()
		if strings.Count(u.output, "changed=0") != count {
			check(errors.New("there was something for Ansible to change"))
		}
		log.Println(count, "hosts, Ansible:", u.wall, mebibytes(u))
		fmt.Fprintln(&theirs, count, u.wall.Seconds(), u.memoryMiB)
	}
	b.write("ours.dat", ours)
	b.write("theirs.dat", theirs.String())
	b.write("plot.gp", plotScript)
	b.run("gnuplot", "-c", "plot.gp", file)
}
