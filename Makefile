VERSION := $(shell sed -n 's/^  version: //p' openapi.yaml)
BINDIR ?= $(if $(PREFIX),$(PREFIX)/bin,$(or $(shell go env GOBIN),$(shell go env GOPATH)/bin))
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

GO_BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w'
GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
ACTIONLINT := go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
NFPM := go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
TSC := npx -y -p typescript@7.1.2 tsc
# What ships beside the binary. deploy/.env may hold secrets.
MANUAL := tar -cf - --exclude '*_test.go' --exclude '.*' LICENSE README.md CHANGELOG.md openapi.yaml docs examples deploy

.PHONY: build install test lint dist deb

build: ## ./gridstake
	$(GO_BUILD) -o gridstake ./cmd/server

install: build ## into Go's bin directory, or PREFIX/bin
	install -d '$(DESTDIR)$(BINDIR)'
	install gridstake '$(DESTDIR)$(BINDIR)/gridstake'

test: ## every test that this machine has the programs for; go test -short ./... is the quick check
	go test ./...
	go test -C bench ./...

lint: ## format, types and linters; the page's types need Node.js
	for module in . bench; do \
	  (cd $$module && go mod tidy -diff && go build -o /dev/null ./... && go vet ./... && $(GOLANGCI_LINT) run ./...) || exit; \
	done
	$(TSC) --checkJs --noEmit -p internal/web
	$(ACTIONLINT) .github/workflows/*.yml

dist: ## an archive for each platform, and their checksums
	mkdir -p dist && set -e && for platform in $(PLATFORMS); do \
	  os=$${platform%/*} arch=$${platform#*/}; name=gridstake_$(VERSION)_$${os}_$$arch; \
	  rm -rf dist/$$name dist/$$name.*; \
	  GOOS=$$os GOARCH=$$arch $(GO_BUILD) -o dist/$$name/gridstake$$(GOOS=$$os go env GOEXE) ./cmd/server; \
	  $(MANUAL) | tar -xf - -C dist/$$name; \
	  (cd dist && if [ $$os = windows ]; then zip -qr $$name.zip $$name; else tar -czf $$name.tar.gz $$name; fi); \
	  rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) gridstake_$(VERSION)_* >SHA256SUMS

deb: ## dist/gridstake_VERSION_amd64.deb
	GOOS=linux GOARCH=amd64 $(GO_BUILD) -o dist/deb/gridstake ./cmd/server
	$(MANUAL) | tar -xf - -C dist/deb
	VERSION=$(VERSION) $(NFPM) package --config packaging/nfpm.yml --packager deb --target dist/
	rm -r dist/deb
