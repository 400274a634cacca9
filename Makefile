# These targets need Go, Python, and for some a JDK with Maven. The rest is installed, pinned, into .tools.

PYTHON ?= python3
GOLANGCI_LINT_VERSION := v2.15.0
GOVULNCHECK_VERSION := v1.11.0
TYPESCRIPT_VERSION := 7.1.2
BIOME_VERSION := 2.6.11
# A Trino whose server is on Maven Central, and the Java that it needs.
TRINO_VERSION := 476
TRINO_JDK_VERSION := 24.0.2
# Those of EMR 7 and Glue 5.0. test/engines/old_client_test.go runs each.
OLD_ICEBERG_VERSIONS := 1.6.1 1.7.1 1.8.1
SEAWEEDFS_VERSION := 4.18
POSTGRESQL_VERSION := 18.6

VENV := .tools/venv
VENV_STAMP := $(VENV)/installed
SAM_VENV := .tools/sam
SAM_STAMP := $(SAM_VENV)/installed
CONFORMANCE := .tools/conformance
REFERENCE := .tools/reference
MIGRATION := .tools/migration
GOLANGCI_LINT := .tools/bin/golangci-lint
GOLANGCI_LINT_STAMP := .tools/bin/.golangci-lint-$(GOLANGCI_LINT_VERSION)
WEB_TOOLS := .tools/web/node_modules/.bin
WEB_STAMP := .tools/web/installed-$(TYPESCRIPT_VERSION)-$(BIOME_VERSION)
TRINO_STAMP := .tools/trino/installed-$(TRINO_VERSION)
TRINO_JDK_STAMP := .tools/trino-jdk/installed-$(TRINO_JDK_VERSION)
SEAWEEDFS_STAMP := .tools/seaweedfs/installed-$(SEAWEEDFS_VERSION)
POSTGRESQL_STAMP := .tools/postgresql/installed-$(POSTGRESQL_VERSION)

SPARK_STAMPS := .tools/engines/installed .tools/jars/spark/installed

# What test-engines installs. Each engine adds its stamp.
ENGINE_STAMPS := $(SPARK_STAMPS) $(OLD_ICEBERG_VERSIONS:%=.tools/jars/iceberg-%/installed)
ENGINE_STAMPS += $(SEAWEEDFS_STAMP) $(TRINO_STAMP) $(TRINO_JDK_STAMP) .tools/dbt/installed .tools/jars/flink/installed
ENGINE_STAMPS += .tools/writers/installed .tools/old-duckdb/installed

# The race detector needs cgo, and so a C compiler.
RACE ?= $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v "$$(go env CC | cut -d' ' -f1)" >/dev/null && echo -race)

# Compiling iceberg-go, SQLite or Glue's SDK for the race detector takes minutes, so their importers run without. So does
# internal/iceberg/metadata, which starts no goroutine; internal/catalog's tests share its tables between goroutines.
IMPORTS := {{.ImportPath}} {{.Deps}} {{.TestImports}} {{.XTestImports}}
RACE_PACKAGES = $(shell go list -tags integration -f '$(IMPORTS)' ./internal/... | grep -v -e apache/iceberg-go -e modernc.org/sqlite -e service/glue -e '^[^ ]*/internal/iceberg/metadata ' | cut -d' ' -f1)
# The other test targets run their own packages.
OTHER_PACKAGES = $(filter-out $(RACE_PACKAGES) %/test/conformance %/test/fidelity %/test/stack %/test/roles %/test/sam %/test/bench %/test/console %/test/migration %/test/crowd,$(shell go list -tags integration ./...))

.PHONY: soak bench test-bench help tools all-tools test test-more test-go test-conformance test-fidelity test-stack test-sam test-engines test-crowd test-migration test-console test-dist test-local local lint vulncheck dist generate

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

tools: $(VENV_STAMP) ## Install the Python clients, MiniStack and linters into .tools

all-tools: tools $(GOLANGCI_LINT_STAMP) $(WEB_STAMP) $(SAM_STAMP) $(CONFORMANCE)/compiled $(MIGRATION)/compiled $(POSTGRESQL_STAMP) $(ENGINE_STAMPS) ## Install what every target needs

test: test-go test-stack test-sam ## Run the tests that need only Go and Python

test-more: test-engines test-crowd test-conformance test-fidelity test-bench test-console test-migration ## Run those that need a JDK, Maven, micromamba or Chromium

test-go: tools ## Test the packages and programs, with real clients and MiniStack
	go test -tags integration -timeout 20m $(RACE) $(or $(RACE_PACKAGES),./internal/...)
	go test -tags integration -timeout 20m $(or $(OTHER_PACKAGES),./...)

test-conformance: tools $(CONFORMANCE)/compiled ## Run Iceberg's Java catalog suites, and compare random commits with Java
	go test -tags integration -timeout 20m ./test/conformance

test-fidelity: tools $(CONFORMANCE)/resolved ## Have PyIceberg and Java read random tables before and after each maintenance job
	go test -tags integration -count=1 -timeout $(if $(SERAC_FIDELITY_SEEDS),0,20m) ./test/fidelity

test-stack: tools ## Deploy template.yaml to MiniStack, and test its routes, events and roles
	go test -tags integration -timeout 20m ./test/stack ./test/roles

test-sam: tools $(SAM_STAMP) ## Validate, build and serve template.yaml with the SAM CLI
	go test -tags integration -timeout 40m ./test/sam

test-bench: tools $(REFERENCE)/compiled $(SPARK_STAMPS) ## Count the functions' calls to AWS, and run the benchmark at a tiny size
	go test -tags integration ./test/bench

test-console: tools .tools/engines/installed ## Use the console in headless Chromium, which must be on the path
	go test -tags integration -count=1 -timeout 30m ./test/console

test-dist: tools $(SAM_STAMP) dist ## Run the README with this machine's archive, and package the bundle with the SAM CLI
	go test -tags integration,dist -count=1 -run Release ./test/readme ./test/sam

# BENCH_URL, BENCH_TOKEN and BENCH_WAREHOUSE reach it through the environment, so no command line shows the token.
bench: tools $(REFERENCE)/compiled $(SPARK_STAMPS) ## Measure Serac beside Iceberg's reference server and Spark, and any catalog at BENCH_URL
	@go test -C test/bench -tags integration -timeout 0 -run EveryMeasure -full -sections '$(BENCH_SECTIONS)' -effort '$(or $(BENCH_EFFORT),100)'

test-engines: tools $(ENGINE_STAMPS) ## Have Spark, DuckDB and other engines share tables; needs Java, Maven and micromamba
	go test -tags engines -count=1 -timeout 30m ./test/engines ./test/storage

# A writer that gets no CPU misses its turns, so nothing else should run beside this.
test-crowd: tools $(CONFORMANCE)/resolved .tools/engines/installed ## Have 100 PyIceberg and 100 Java writers commit at once; needs Java and Maven
	go test -tags integration -count=1 -timeout 20m -parallel 2 -v ./test/crowd

test-migration: tools $(MIGRATION)/compiled .tools/jars/spark/installed $(POSTGRESQL_STAMP) ## Import and export real clients' catalogs; needs Java, Maven and micromamba
	go test -tags integration -count=1 -timeout 20m ./test/migration

test-local: ## Run `make local`, `serac doctor` and one event, where Docker runs
	@if docker info >/dev/null 2>&1; then \
		go test -tags integration,docker -count=1 -timeout 30m -v -run MakeLocal ./test/local; \
	else \
		echo "test-local did not run: it needs a Docker engine."; \
	fi

# A seed is about 160 operations. A run's heap is small, so collecting it less often saves time.
SOAK_SEEDS ?= 1-6800
SOAK_AWS_SEEDS ?= 1-60
SOAK_KILL_ROUNDS ?= 200

soak: tools ## Run over a million operations under faults, and kill the server 200 times
	cd test/faults && GOGC=400 SERAC_FAULT_SEEDS=$(SOAK_SEEDS) go test -tags integration -timeout 2h -run NoFault/bbolt
	cd test/faults && SERAC_FAULT_SEEDS=$(SOAK_AWS_SEEDS) go test -tags integration -timeout 2h -run NoFault/dynamodb
	SERAC_KILL_ROUNDS=$(SOAK_KILL_ROUNDS) go test -tags integration -count=1 -timeout 2h -v -run Kill ./test/faults/...

local: $(SAM_STAMP) ## Serve the functions with sam local and LocalStack, which need Docker
	localstack/run.sh

lint: tools $(GOLANGCI_LINT_STAMP) $(WEB_STAMP) ## Check the Go, the console's JavaScript and CSS, the Python and template.yaml
	go vet -tags integration,engines,dist ./...
	$(GOLANGCI_LINT) run ./...
	$(WEB_TOOLS)/tsc
	$(WEB_TOOLS)/biome ci --error-on-warnings
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/cfn-lint template.yaml infra/examples/*/template.yaml

# GOVULNDB names a mirror of Go's vulnerability database, or a copy as file:///PATH.
vulncheck: ## Look for known vulnerabilities in the code that the programs call
	go run golang.org/x/vuln/cmd/govulncheck@$(GOVULNCHECK_VERSION) $(if $(GOVULNDB),-db '$(GOVULNDB)') ./cmd/... ./functions/...

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

dist: ## Write archives for Linux, macOS and Windows, and the bundle for AWS, to dist/
	rm -rf dist
	go run ./infra/dist -version '$(VERSION)' -targets '$(DIST_TARGETS)'

generate: ## Write template.yaml from the endpoint table, and the reference pages from their sources
	go run ./infra/generate
	go test ./internal/cli -run TheCommandReferenceIsCurrent -update

$(VENV_STAMP): test/requirements.txt
$(SAM_STAMP): test/requirements-sam.txt
.tools/engines/installed: test/engines/requirements.txt
.tools/dbt/installed: test/engines/dbt/requirements.txt
.tools/writers/installed: test/engines/requirements-writers.txt
.tools/old-duckdb/installed: test/engines/requirements-old-duckdb.txt
$(VENV_STAMP) $(SAM_STAMP) .tools/engines/installed .tools/dbt/installed .tools/writers/installed .tools/old-duckdb/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

.tools/jars/%/installed: test/engines/java/%.pom.xml
	rm -rf $(@D)
	mvn -B -q -Dmaven.repo.local="$(CURDIR)/.tools/m2" -f $< -DoutputDirectory="$(CURDIR)/$(@D)" \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
	@touch $@

.tools/jars/iceberg-%/installed: test/engines/java/old-client.pom.xml
	rm -rf $(@D)
	mvn -B -q -Dmaven.repo.local="$(CURDIR)/.tools/m2" -f $< -DoutputDirectory="$(CURDIR)/$(@D)" -Diceberg.version=$* \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
	@touch $@

# Trino gets the Iceberg connector as its only plugin.
$(TRINO_STAMP):
	rm -rf $(@D) && mkdir -p $(@D)/plugin
	for artifact in trino-server-core:$(TRINO_VERSION):tar.gz trino-iceberg:$(TRINO_VERSION):zip; do \
		mvn -B -q -Dmaven.repo.local="$(CURDIR)/.tools/m2" -Dartifact=io.trino:$$artifact -Dtransitive=false \
			org.apache.maven.plugins:maven-dependency-plugin:3.8.1:get || exit; \
	done
	tar -xzf .tools/m2/io/trino/trino-server-core/$(TRINO_VERSION)/*.tar.gz -C $(@D) --strip-components 1 \
		trino-server-core-$(TRINO_VERSION)/lib
	$(PYTHON) -m zipfile --extract .tools/m2/io/trino/trino-iceberg/$(TRINO_VERSION)/*.zip $(@D)/plugin
	@touch $@

$(TRINO_JDK_STAMP):
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --channel conda-forge openjdk=$(TRINO_JDK_VERSION)
	@touch $@

$(SEAWEEDFS_STAMP):
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --channel conda-forge seaweedfs=$(SEAWEEDFS_VERSION)
	@touch $@

$(POSTGRESQL_STAMP):
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --channel conda-forge postgresql=$(POSTGRESQL_VERSION)
	@touch $@

$(WEB_STAMP):
	mkdir -p $(@D)
	npm install --silent --no-audit --no-fund --ignore-scripts --save-exact --prefix $(@D) \
		typescript@$(TYPESCRIPT_VERSION) @biomejs/biome@$(BIOME_VERSION)
	@touch $@

$(GOLANGCI_LINT_STAMP):
	GOBIN="$(CURDIR)/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	@touch $@

$(CONFORMANCE)/resolved: test/conformance/pom.xml
	rm -rf $(CONFORMANCE)/dependency
	mvn -B -q -Dmaven.repo.local="$(CURDIR)/.tools/m2" -f $< dependency:copy-dependencies
	@touch $@

$(CONFORMANCE)/compiled: $(CONFORMANCE)/resolved $(wildcard test/conformance/java/*.java)
	rm -rf $(CONFORMANCE)/classes
	javac -proc:none -cp '$(CONFORMANCE)/dependency/*' -d $(CONFORMANCE)/classes $(filter %.java,$^)
	@touch $@

$(REFERENCE)/resolved: test/bench/java/pom.xml
$(MIGRATION)/resolved: test/migration/java/pom.xml
$(REFERENCE)/resolved $(MIGRATION)/resolved:
	rm -rf $(@D)/dependency
	mvn -B -q -Dmaven.repo.local="$(CURDIR)/.tools/m2" -f $< -DoutputDirectory="$(CURDIR)/$(@D)/dependency" \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
	@touch $@

$(REFERENCE)/compiled: $(REFERENCE)/resolved $(wildcard test/bench/java/*.java)
	rm -rf $(REFERENCE)/classes
	javac -proc:none -cp '$(REFERENCE)/dependency/*' -d $(REFERENCE)/classes $(filter %.java,$^)
	@touch $@

$(MIGRATION)/compiled: $(MIGRATION)/resolved $(REFERENCE)/compiled $(wildcard test/migration/java/*.java)
	rm -rf $(MIGRATION)/classes
	javac -proc:none -cp '$(REFERENCE)/dependency/*:$(MIGRATION)/dependency/*' -d $(MIGRATION)/classes $(filter %.java,$^)
	@touch $@
