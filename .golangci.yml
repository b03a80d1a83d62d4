version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    # Imports point down the layout in docs/architecture.md. Each rule names the packages of ours that one may use.
    depguard:
      rules:
        drivers-only-in-main:
          files: ["**/internal/**", "!$test"]
          deny:
            - { pkg: gridstake/internal/journal/, desc: only cmd/server chooses a driver }
        no-http-below-api:
          files: ["**/internal/**", "!**/internal/api/**", "!**/internal/access/provider.go", "!**/internal/testonly/**", "!$test"]
          deny:
            - { pkg: net/http, desc: only api knows HTTP }
            - { pkg: github.com/prometheus, desc: only api knows Prometheus }
        wire:
          files: ["**/internal/api/wire/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/api/problem, gridstake/internal/api/wire$, gridstake/internal/engine/, gridstake/internal/land, gridstake/internal/number, gridstake/internal/store]
          deny: &ours [{ pkg: gridstake, desc: imports point down the layout }]
        feed:
          files: ["**/internal/api/feed/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/api/wire, gridstake/internal/engine/claims, gridstake/internal/land, gridstake/internal/fair]
          deny: *ours
        maptile:
          files: ["**/internal/api/maptile/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/api/maptile/raster, gridstake/internal/geometry, gridstake/internal/land, gridstake/internal/fair, gridstake/internal/store]
          deny: *ours
        problem:
          files: ["**/internal/api/problem/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/access, gridstake/internal/engine/, gridstake/internal/fair, gridstake/internal/land]
          deny: *ours
        access:
          files: ["**/internal/access/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/land]
          deny: *ours
        web:
          files: ["**/internal/web/**", "!$test"]
          list-mode: lax
          deny: *ours
        picture:
          files: ["**/internal/picture/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/engine/board, gridstake/internal/engine/tiling]
          deny: *ours
        claims:
          files: ["**/internal/engine/claims/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/journal, gridstake/internal/land, gridstake/internal/fair, gridstake/internal/store]
          deny: *ours
        tiling:
          files: ["**/internal/engine/tiling/**", "!$test"]
          list-mode: lax
          deny: *ours
        scoring:
          files: ["**/internal/engine/scoring/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/engine/board, gridstake/internal/engine/scoring/endgame, gridstake/internal/engine/sgf]
          deny: *ours
        sgf:
          files: ["**/internal/engine/sgf/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/engine/board]
          deny: *ours
        boardtext:
          files: ["**/internal/engine/boardtext/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/engine/board, gridstake/internal/number]
          deny: *ours
        territory:
          files: ["**/internal/engine/territory/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/engine/board]
          deny: *ours
        board:
          files: ["**/internal/engine/board/**", "!$test"]
          list-mode: lax
          deny: *ours
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/geometry, gridstake/internal/land]
          deny: *ours
        geometry:
          files: ["**/internal/geometry/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/land]
          deny: *ours
        journal:
          files: ["**/internal/journal/**", "!$test"]
          list-mode: lax
          allow: [gridstake/internal/journal, gridstake/internal/land]
          deny: *ours
        land-fair-and-number:
          files: ["**/internal/land/**", "**/internal/fair/**", "**/internal/number/**", "!$test"]
          list-mode: lax
          deny: *ours
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 35
    lll:
      line-length: 120
      tab-width: 1
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
