package packages

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/modules/internal/moduletest"
)

const (
	dpkgSays = "curl|7.88-1|amd64|installed||web\nlibc6|2.36-9|i386|installed||libs\ngone|1|all|config-files||\nnever||amd64|not-installed||\n"
	rpmSays  = "kubelet|1.34.3-150|x86_64|installed|(none)|\nvim|9.0-1|x86_64|installed|2|\n"
)

func TestWhichPackagesCountAsInstalled(t *testing.T) {
	have := parseInstalled(dpkgSays + rpmSays + "py3-pip-23.1-r0\n").whole()
	for spec, want := range map[string]bool{
		"curl": true, "curl=7.88-1": true, "curl=7.*": true, "curl=8*": false, "cur": false, "lib*": true, "libc6:i386": true,
		"libc6:amd64": false, "gone": false, "never": false, "kubelet-1.34.3": true, "kubelet-1.34*": true, "kubelet-1.33.0": false,
		"kubelet.x86_64": true, "kubelet-*": false, "py3-pip": true, "py3-pip=23.1-r0": true, "py3": false, "curl>=7.9": true,
		"curl>=7.100": false,
		"vim-2:9.0-1": true, "vim >= 2:9.1": false, "vim < 10": true,
	} {
		assert.Equal(t, want, have.matching(spec, compareRPM) != nil, spec)
	}
}

func TestVersionsInOrder(t *testing.T) {
	for order, compare := range map[string]func(a, b string) int{
		"1.0~~ 1.0~rc1 1.0 1.0-1 1.0-1+b1 1.0-10 1.0a 1.0+x 1.0.1 1.9 1.10 1:0.1": compareDebian,
		"1.0~rc1-1 1.0-1 1.0-10 1.0^git-1 1.0a-1 1.0.1-1 1.9-1 1.010-1 1:0.1-1":   compareRPM,
	} {
		versions := strings.Fields(order)
		for i, older := range versions {
			assert.Zero(t, compare(older, older))
			for _, newer := range versions[i+1:] {
				assert.Equal(t, []int{-1, 1}, []int{compare(older, newer), compare(newer, older)}, "%s < %s", older, newer)
			}
		}
	}
}

func TestApk(t *testing.T) {
	host := moduletest.Host{Queries: map[string]string{"r_managers": "apk", "apk info": "curl-8.1-r0\n"}}
	for args, want := range map[string]string{
		`name: curl, update_cache: true`: "apk update", `name: "curl, git"`: "apk add git", `name: [curl, git], state: removed`: "apk del curl",
		`name: git, update_cache: true`: "apk update; apk add git", `name: "*", state: latest`: "apk upgrade",
		`name: curl, state: latest`: "apk add --upgrade curl",
		`name: "*", state: absent`:  `the name "*" must stand alone, with state "latest"`,
		`name: curl, purge: true`:   "the host has apk, which does not take purge",
	} {
		_, ran := host.Do(t, packageModule(), args)
		assert.Equal(t, want, ran, args)
	}
}

func TestApt(t *testing.T) {
	alwaysThere := regexp.MustCompile(`-y -q |-o (DPkg::Lock|APT::Cmd|Dpkg::Options)\S* `)
	for _, c := range []struct{ args, simulation, want string }{
		{"name: curl", "", ""},
		{"name: libc6", "", "apt-mark manual libc6"},
		{"name: curl, update_cache: true", "", "apt-get -q update"},
		{"name: [curl, git], install_recommends: false", "Inst git (2 x)", "apt-get -o APT::Install-Recommends=false install git"},
		{"name: www-browser", "Note, selecting 'curl' instead of 'www-browser'\nInst curl [7] (8 x)", ""},
		{"name: [curl, git], state: latest, only_upgrade: true", "Inst curl [7] (8 x)", "apt-get --only-upgrade install curl"},
		{"name: curl, state: latest", "", ""},
		{"name: curl>=9", "Inst curl [7] (8 x)", "no available installation candidate for curl>=9"},
		{"name: gone, state: absent", "Purg gone", ""},
		{"name: 'g*', state: absent, purge: true", "Purg gone", "apt-get --purge remove gone"},
		{"upgrade: dist, autoremove: true", "Remv curl [7]", "apt-get --auto-remove dist-upgrade"},
		{"autoremove: true", "Remv curl [7]", "apt-get autoremove"},
		{"autoremove: true, update_cache: true", "Remv curl [7]", "apt-get -q update"},
		{"clean: true, update_cache: true", "", "apt-get clean"},
		{"name: curl-", "", `"curl-" is no package for apt. Write name, name=version or name>=version`},
		{"name: curl, upgrade: 'yes'", "", "give only one of name, deb and upgrade"},
	} {
		host := moduletest.Host{
			Files:   map[string]string{autoMarksFile: "Package: libc6\nArchitecture: i386\nAuto-Installed: 1\n"},
			Queries: map[string]string{"dpkg-query": dpkgSays, "apt-get": c.simulation},
		}
		_, ran := host.Do(t, aptModule(), c.args)
		assert.Equal(t, c.want, alwaysThere.ReplaceAllString(ran, ""), c.args)
	}
}

func TestDnf(t *testing.T) {
	const signed = " --setopt=localpkg_gpgcheck=true "
	host := moduletest.Host{Queries: map[string]string{"rpm --root / -qa": rpmSays, "rpm --root / -q --whatprovides /usr/bin/vi": ""}}
	for args, want := range map[string]string{
		`name: [kubelet, /usr/bin/vi, kubelet-1.33.0, "https://h/vim-9.0-1.x86_64.rpm"]`: "",

		`name: kubelet-1.33.0, allow_downgrade: true`:                       "dnf -y install" + signed + "kubelet-1.33.0",
		`name: [git, vim], state: latest, update_only: true`:                "dnf -y upgrade" + signed + "vim",
		`name: git, enablerepo: a, disablerepo: "*", disable_gpg_check: on`: "dnf -y --disablerepo=* --enablerepo=a install --nogpgcheck git",
		`name: [git, vim], state: absent`:                                   "dnf -y remove --setopt=clean_requirements_on_remove=false vim",
		`name: "@Development Tools"`:                                        "dnf -y install" + signed + "@Development Tools",
		`autoremove: true, disable_excludes: all`:                           "dnf -y --setopt=disable_excludes=all,* autoremove",
		`autoremove: true`:                                                  "dnf -y autoremove",
	} {
		_, ran := host.Do(t, dnfModule(), args)
		assert.Equal(t, want, ran, args)
	}
}
