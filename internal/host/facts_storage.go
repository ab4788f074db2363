package host

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

func unescapeMount(field string) string {
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(field)
}

// mountsFact lists what is mounted from a device or a server. Of two mounts at one point, the later hides the earlier.
func mountsFact(a answer, facts factMap) {
	uuids, binds, sizes := pairs(a.sections["uuids"], " "), map[string]bool{}, mountSizes(a.sections["sizes"])
	for line := range strings.Lines(a.files["/proc/self/mountinfo"]) {
		if fields := words(line, 5); fields[3] != "/" {
			binds[fields[4]] = true
		}
	}
	mounts, places := []any{}, map[string]int{}
	for line := range strings.Lines(a.files["/proc/self/mounts"]) {
		fields := words(line, 6)
		device, point := unescapeMount(fields[0]), unescapeMount(fields[1])
		if !strings.HasPrefix(device, "/") && !strings.HasPrefix(device, `\`) && !strings.Contains(device, ":/") || fields[2] == "none" {
			continue
		}
		if binds[fields[1]] {
			fields[3] += ",bind"
		}
		mount := factMap{
			"mount": point, "device": device, "fstype": fields[2], "options": unescapeMount(fields[3]), "dump": number(fields[4]),
			"passno": number(fields[5]), "uuid": cmp.Or(uuids[device], "N/A"),
		}
		maps.Copy(mount, sizes[point])
		if at, again := places[point]; again {
			mounts[at] = mount
		} else {
			places[point], mounts = len(mounts), append(mounts, mount)
		}
	}
	facts["mounts"] = mounts
}

func mountSizes(text string) map[string]factMap {
	sizes := map[string]factMap{}
	for line := range strings.Lines(text) {
		if f := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 7); len(f) == 7 {
			unit, blocks, freeBlocks, inodes, freeInodes := number(f[0]), number(f[2]), number(f[3]), number(f[4]), number(f[5])
			sizes[f[6]] = factMap{
				"size_total": unit * blocks, "size_available": unit * freeBlocks, "block_size": number(f[1]),
				"block_total": blocks, "block_available": freeBlocks, "block_used": blocks - freeBlocks,
				"inode_total": inodes, "inode_available": freeInodes, "inode_used": inodes - freeInodes,
			}
		}
	}
	return sizes
}

// deviceLinks has, for each kind of link, the names that lead to each device.
type deviceLinks map[string]map[string][]string

func readDeviceLinks(a answer) deviceLinks {
	links := deviceLinks{"ids": {}, "uuids": {}, "labels": {}, "masters": {}}
	for _, link := range slices.Sorted(maps.Keys(a.links)) {
		if kind, isDisk := strings.CutPrefix(path.Dir(link), "/dev/disk/by-"); isDisk {
			device := path.Base(a.links[link])
			links[kind+"s"][device] = append(links[kind+"s"][device], path.Base(link))
		}
	}
	for _, name := range a.existing {
		if master, device, found := strings.Cut(name, "/slaves/"); found {
			links["masters"][device] = append(links["masters"][device], master)
		}
	}
	return links
}

func humanSize(bytes int) string {
	size, units := float64(bytes), []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for ; size >= 1024; size /= 1024 {
		units = units[1:]
	}
	return fmt.Sprintf("%.2f %s", size, units[0])
}

// describeBlock has what disks and partitions share. The kernel counts in 512 bytes, whatever a sector's size.
func describeBlock(a answer, links deviceLinks, folder string, sectorSize int) factMap {
	own, holders, bytes := factMap{}, []string{}, number(a.files[folder+"/size"])*512
	for kind, byDevice := range links {
		own[kind] = byDevice[path.Base(folder)]
	}
	for _, holder := range a.within(folder + "/holders") {
		if strings.HasPrefix(holder, "dm-") {
			holders = append(holders, cmp.Or(a.files[holder+"/dm/name"], holder))
		}
	}
	return factMap{"links": own, "holders": holders, "sectors": bytes / sectorSize, "size": humanSize(bytes)}
}

var (
	chosenScheduler = regexp.MustCompile(`\[(.*)\]`)
	pciAddress      = regexp.MustCompile(`.*/([0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])/`)
)

func describeDisk(a answer, links deviceLinks, name string) factMap {
	sectorSize := cmp.Or(a.files[name+"/queue/logical_block_size"], "512")
	disk, partitions := describeBlock(a, links, name, max(1, number(sectorSize))), factMap{}
	disk["sectorsize"], disk["virtual"], disk["partitions"], disk["scheduler_mode"], disk["host"] = sectorSize, 1, partitions, "", ""
	for _, file := range []string{"device/vendor", "device/model", "device/sas_address", "device/sas_device_handle", "removable",
		"queue/rotational"} {
		disk[path.Base(file)] = a.fileOrNull(name + "/" + file)
	}
	disk["support_discard"] = a.fileOrNull(name + "/queue/discard_granularity")
	if a.files[name+"/queue/discard_max_hw_bytes"] == "0" {
		disk["support_discard"] = "0"
	}
	setIfAny(disk, "serial", a.files[name+"/device/serial"])
	if match := chosenScheduler.FindStringSubmatch(a.files[name+"/queue/scheduler"]); match != nil {
		disk["scheduler_mode"] = match[1]
	}
	if match := pciAddress.FindStringSubmatch(a.links[name]); match != nil {
		disk["host"] = pairs(a.sections["pci"], " ")[match[1]]
	}
	for _, id := range links["ids"][name] {
		if wwn, found := strings.CutPrefix(id, "wwn-"); found {
			disk["wwn"] = wwn
		}
	}
	for file, start := range a.files {
		if folder, isStart := strings.CutSuffix(file, "/start"); isStart && path.Dir(folder) == name {
			partition := describeBlock(a, links, folder, 512)
			partition["start"], partition["sectorsize"], partition["uuid"] = start, 512, nil
			if uuids := links["uuids"][path.Base(folder)]; uuids != nil {
				partition["uuid"] = uuids[0]
			}
			partitions[path.Base(folder)] = partition
		}
	}
	return disk
}

func deviceFacts(a answer, facts factMap) {
	links, disks, byKind := readDeviceLinks(a), factMap{}, factMap{}
	for name := range a.links {
		if !path.IsAbs(name) {
			disks[name] = describeDisk(a, links, name)
		}
	}
	for kind, byDevice := range links {
		fields := factMap{}
		for device, names := range byDevice {
			fields[device] = names
		}
		byKind[kind] = fields
	}
	facts["devices"], facts["device_links"] = disks, byKind
}

func lvmFact(a answer, facts factMap) {
	if _, asked := a.sections["vgs"]; !asked {
		facts["lvm"] = "N/A"
		return
	}
	report := func(section string, columns ...string) factMap {
		rows := factMap{}
		for line := range strings.Lines(a.sections[section]) {
			cells, row := strings.Split(strings.TrimSpace(line), ","), factMap{}
			for i, column := range columns[:min(len(columns), len(cells)-1)] {
				row[column] = cells[i+1]
			}
			rows[cells[0]] = row
		}
		return rows
	}
	groups := report("vgs", "size_g", "free_g", "num_lvs", "num_pvs")
	for name, group := range groups {
		volumes := factMap{}
		for line := range strings.Lines(a.sections["lvs"]) {
			if cells := strings.Split(strings.TrimSpace(line), ","); len(cells) == 3 && cells[2] == name {
				volumes[cells[0]] = factMap{"size_g": cells[1]}
			}
		}
		group.(factMap)["lvs"] = volumes
	}
	facts["lvm"] = factMap{"vgs": groups, "lvs": report("lvs", "size_g", "vg"), "pvs": report("pvs", "size_g", "free_g", "vg")}
}
