VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X main.version=$(VERSION)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
DIST := dist
# The Go that builds releases, which the go command fetches. It is newer than that of go.mod, for its security fixes.
RELEASE_GO ?= go1.27.3
# nojsonv2 keeps the encoding/json that the tests have run with.
RELEASE_ENV := GOTOOLCHAIN=$(RELEASE_GO) GOEXPERIMENT=nojsonv2
export PATH := $(CURDIR)/.lab/judges:$(PATH):/usr/sbin:$(CURDIR)/.lab/tools/bin:$(CURDIR)/.lab/debian/usr/bin:$(CURDIR)/.lab/debian/bin
export CGO_ENABLED := 0
# As a variable, it also reaches the builds that tests start, so that all share one build cache.
export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -trimpath
# The linter's cache names files by their full paths, so another checkout's entries would hide this one's nolint comments.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.lab/lint-cache
# Tests with this tag judge against other projects' files, which lie beside some checkouts.
TESTDATA := $(if $(wildcard ../shared/testdata),testdata)

# $(call need,PROGRAMS,PACKAGES) stops unless all of the programs are there.
need = @for tool in $1; do command -v $$tool >/dev/null || { echo "Please install: $2" >&2; exit 1; }; done

.PHONY: runner demo lab-up lab-down test test-unit test-race vm-disk test-vm system-root test-system twins-answers
.PHONY: nodes-root test-cluster test-recovery
.PHONY: test-live test-targets test-projects test-settings soak soak-twins bench lint vulncheck docs binaries dist

runner:
	@command -v go >/dev/null || { echo "Please install Go, from https://go.dev/dl" >&2; exit 1; }
	go build -ldflags '$(LDFLAGS)' -o runner ./cmd/runner

lab-up: runner
	@tests/tools.sh demo
	@go build -o .lab/lab ./tests/cmd/lab
	@.lab/lab up .lab

lab-down:
	@[ ! -x .lab/lab ] || .lab/lab down .lab

# A cluster that was up before is left up.
demo: runner
	@tests/tools.sh demo
	@go build -o .lab/lab ./tests/cmd/lab
	@.lab/lab with .lab sh -c './runner -i inventory cluster.hcl && echo && echo "And again:" && ./runner -i inventory --detailed-exitcode cluster.hcl'

# With RACE=1, the unit tests run under the race detector, which needs gcc. Vetting is left to lint.
test: test-unit
	go test -tags '$(TESTDATA)' -vet=off -timeout 30m ./engine/... ./tests/...
	@$(if $(TESTDATA),,echo 'Not run: the tests with the tag testdata, whose files are not beside this checkout.')

test-unit:
	@tests/tools.sh test
	$(if $(RACE),CGO_ENABLED=1 go test -race,go test) -tags '$(TESTDATA)' -vet=off ./cmd/... ./internal/... ./modules/...

test-race:
	@tests/tools.sh test
	CGO_ENABLED=1 RUNNER_RACE=1 go test -race -timeout 40m ./...

vm-disk:
	$(call need,mmdebstrap qemu-system-x86_64 mke2fs,mmdebstrap qemu-system-x86 e2fsprogs)
	tests/vm/build.sh

test-vm: vm-disk
	go test -tags vm -count=1 -v -timeout 60m ./tests/vm

system-root:
	@tests/tools.sh test
	$(call need,mmdebstrap systemd-nspawn ip rsync,mmdebstrap systemd-container iproute2 rsync)
	tests/system/build.sh

# With SYSTEM_ROLES, a folder that holds the roles of tests/system/testdata/roles.yml, those are compared too.
test-system: system-root
	go test -tags 'system $(if $(SYSTEM_ROLES),galaxy)' -vet=off -count=1 -timeout 30m ./tests/system ./tests/twins

# Asks Ansible again for the seeds that are kept, or adds those in SEEDS.
twins-answers: system-root
	nice go test -tags system -count=1 -timeout 0 -run TestTwins ./tests/twins -record '$(or $(SEEDS),all)' $(if $(ANSIBLE),-ansible $(ANSIBLE))

nodes-root:
	$(call need,mmdebstrap systemd-nspawn ip micromamba,mmdebstrap systemd-container iproute2 micromamba)
	tests/lab/nodes/build.sh

# One package at a time, since two cores carry one cluster.
test-cluster: nodes-root
	go test -tags cluster -vet=off -count=1 -p 1 -v -timeout 40m ./tests/lab/labtest ./tests/cluster

# With EARLIER_RUNNER, that binary makes the cluster that gets its balancers late.
test-recovery: nodes-root
	go test -tags 'cluster recovery' -vet=off -count=1 -v -timeout 40m -run 'Balancers|NewHosts|Expired' ./tests/cluster

test-live: nodes-root
	@tests/tools.sh test
	go test -tags live -vet=off -count=1 -v -timeout 2h -run '$(LIVE_RUN)' ./tests/live

# TARGETS is the folder test/integration/targets of Ansible's source. With PROGRAM=ansible-playbook, Ansible runs them instead.
test-targets: runner
	@tests/tools.sh test
	go run ./tests/cmd/targets -program $(or $(PROGRAM),./runner) -targets '$(TARGETS)' $(or $(NAMES),$$(cat tests/cmd/targets/passing.txt))

# RUNNER_NETWORK_CHARTS is a folder with upstream's charts as flannel/, calico/ and cilium/.
test-settings:
	@tests/tools.sh settings
	PATH=$$PATH:$(CURDIR)/.lab/debian/usr/sbin go test -tags settings -count=1 -run TestJudge ./tests/kubeadm

# RUNNER_CHARTS is a folder of unpacked charts, and RUNNER_HELMS a list of helm programs, as PATH is.
test-charts:
	@tests/tools.sh test
	go test -tags upstream -count=1 -timeout 60m -run 'TestCharts(RenderAs|LiveBeside)' ./tests/kube

# KUBESPRAY is its folder, and PROJECTS a list of others. Give either or both. NAMES picks from the list.
test-projects: runner
	@[ -n '$(KUBESPRAY)$(PROJECTS)' ] || { echo 'Give KUBESPRAY=DIR or PROJECTS=LIST. See docs/projects.md.' >&2; exit 1; }
	@tests/tools.sh projects
	$(if $(PROJECTS),$(MAKE) system-root)
	$(if $(PROJECTS),go run ./tests/cmd/projects start '$(PROJECTS)' $(NAMES))
	$(if $(PROJECTS),go run ./tests/cmd/projects twins '$(PROJECTS)' $(NAMES))
	$(if $(KUBESPRAY),$(MAKE) nodes-root)
	$(if $(KUBESPRAY),go run ./tests/cmd/projects kubespray '$(KUBESPRAY)')

soak:
	@tests/tools.sh test
	RUNNER_SOAK=1 go test -count=1 -timeout 2h -run 'Dies|Property' ./tests/addons ./tests/faults ./tests/kube -rapid.checks=300
	RUNNER_SOAK=1 go test -count=1 -timeout 2h -run Maintenance ./tests/kubeadm
	for fuzzer in inventory:FuzzINI inventory:FuzzPattern vault:FuzzOpen lang/jinja:FuzzText lang/pongo:FuzzTemplates host/transport:FuzzReplies value:FuzzYAML \
		playbook/yamlplaybook:FuzzPlaybook; do \
		go test ./internal/$${fuzzer%:*} -run '^$$' -fuzz $${fuzzer#*:} -fuzzminimizetime 50x -fuzztime $(or $(FUZZTIME),1m) || exit; done
	$(MAKE) soak-twins

# New seeds beside Ansible, for SOAKTIME. They start at SEED, or else at the time of day.
soak-twins: system-root
	nice go test -tags system -count=1 -v -timeout 0 -run TestTwins ./tests/twins -soak $(or $(SOAKTIME),1h) $(if $(SEED),-seed $(SEED))

bench: runner
	@tests/tools.sh bench
	$(if $(KUBESPRAY),@tests/tools.sh projects)
	go run ./tests/cmd/bench $(BENCH)

lint:
	@tests/tools.sh lint
	go vet ./...
	golangci-lint run
	shellcheck .ci/run $$(git ls-files '*.sh')

vulncheck:
	$(RELEASE_ENV) go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 $(VULNFLAGS) ./...

docs:
	RUNNER_UPDATE=1 go test ./cmd/runner/internal/reference
	go run ./cmd/runner doc --commands >docs/reference/commands.md

checksums = cd '$(DIST)' && { command -v sha256sum >/dev/null && sha256sum runner* || shasum -a 256 runner*; } >SHA256SUMS

binaries:
	rm -f '$(DIST)'/runner[-_]* '$(DIST)/SHA256SUMS'
	for platform in $(PLATFORMS); do \
		$(RELEASE_ENV) GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build -ldflags '$(LDFLAGS)' -o '$(DIST)'/runner-$$platform ./cmd/runner || exit; done
	$(checksums)

dist:
	@tests/tools.sh dist
	$(MAKE) binaries
	packaging/packages.sh '$(DIST)' '$(VERSION)'
	$(checksums)
