openapi: 3.1.0
info:
  title: gridstake
  version: 0.4.0
  summary: Land claims, Go territory and tromino tilings.
  license: { name: MIT, identifier: MIT }
  description: |
    Three jobs on a grid: **claims** on rectangular plots, first come, first served; the **territory** and result of a
    game of Go; and the **tiling** of a board with L-trominoes.

    - `x` is the column from the left, and `y` the row from the top. A point may also be sent as `[1,2]`.
    - A whole number may be written `2`, `2.0` or `2e0`, but not `"2"`. `null` is the same as absent.
    - A body is recognised by its content, whatever its `Content-Type`. A BOM, UTF-16 with a BOM, CRLF and blank lines
      around it change nothing. Names and enumerated values match in any letter case.
    - An unknown or repeated field or query parameter is an error that names it. But a list of numbers in a query may be
      sent either as `bbox=0,0,9,9` or as one parameter for each number.
    - Times are RFC 3339, with a zone. An offset may also be written `+0100`.
    - `?format=` picks the form of a response; without it `Accept` does, and then the route's default.
    - Every error is an RFC 9457 problem document with a stable `code`. Every `GET` route also takes `HEAD`.
    - A long response may break off if its client holds the most of the server while another waits.
    - With `--access-log`, every response has an `X-Request-Id`: the request's own, or else a new one.
    - A later release may add routes, fields, codes and event types, so ignore those that you do not know.
      It will not remove or rename any.

    **Authentication.** A server with `--jwt-secret` or `--jwks-url` is *protected*. A change then needs a bearer token,
    and a read may have one. A claim's `owner` and `ref` are shown only to an admin and to that owner, and an event's `by`
    only to an admin. A server with neither flag is *open*: it serves `/claims` and `/asteroids` only to its own machine,
    as to an admin, and rejects a token. Territory and tiling never need one.
servers:
  - url: /
security: []
tags:
  - { name: Claims, description: "Stake, hold, transfer, resize, release and look up plots, singly or in transactions." }
  - { name: Asteroids, description: "Fields of land, and the rules of their sale." }
  - { name: Territory, description: "Who owns the points of a Go board, and who won." }
  - { name: Tiling, description: L-trominoes over a board that lacks a square. }
  - { name: Operations, description: Probes and metrics. }

paths:
  /claims:
    post:
      tags: [Claims]
      operationId: stake
      summary: Stake a plot
      description: |
        A stake is decided in this order:

        1. An idempotent retry: 200 with the claim as it stands, and nothing changes. Without `ref`, that is when the same named
           owner holds an identical plot. With one, it is when the owner holds that `ref`, on a plot of the same size that is no
           further off than `max_shift`. If they hold it on any other plot, the response is `ref_taken` instead.
        2. The asteroid's rules, unless an admin overrides them: `not_open`, `closed`, `invalid`, `quota_reached`. A player gets
           `forbidden` under `admin_only`, and on `default` while that has no rules.
        3. Someone holds an identical plot or, unless the asteroid allows overlaps, any part of it: `plot_taken`, unless
           `max_shift` finds free land. Under a new `ref` the owner's own claims are in the way too.
        4. `registry_full`; or 201, sent only once the claim is on disk. On an asteroid with `hold_seconds` it is a hold.

        After a timeout or a 503 the stake may have been granted. A retry is idempotent if the stake has an owner and a `ref` or
        an `Idempotency-Key`. Without `max_shift`, the owner is enough. The body may have 16 KiB.
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Stake" }
            example:
              plot: [{ x: 10, "y": 1 }, { x: 20, "y": 1 }, { x: 10, "y": 2 }, { x: 20, "y": 2 }]
              owner: ada
      responses:
        "201":
          description: Granted, and on disk.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Claim" }
        "200":
          description: A retry. The owner holds this claim already.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Claim" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Rejected" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }
        "507": { $ref: "#/components/responses/RegistryFull" }
    get:
      tags: [Claims]
      operationId: listClaims
      summary: List live claims
      description: |
        Live claims in order of id. Follow `next_cursor` until a page has none: where a filter passes over hundreds of
        thousands of claims, a page may be short and still have one.

        On a protected server `owner`, `ref` and `format=csv` need an admin's token, or a player's with their own `owner`.
        `--public-owners` lets anybody filter by `owner`. The same holds for the history and the feed.

        With `format=csv` the response is every live claim that matches, by id, as of one position. It takes no `limit`, `cursor`
        or `sort`. A failure midway breaks the connection, so that part of the file cannot pass for all of it.
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/AsteroidFilter"
        - $ref: "#/components/parameters/Owner"
        - $ref: "#/components/parameters/Ref"
        - $ref: "#/components/parameters/BBox"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - name: sort
          in: query
          description: The `limit` longest claims that match, the earliest first on a tie. It takes no `cursor`, and gives none.
          schema: { type: string, enum: [longest] }
        - name: format
          in: query
          description: "`Accept` does not select `csv`."
          schema: { type: string, enum: [json, csv] }
      responses:
        "200":
          description: A page, or the whole file.
          headers:
            Gridstake-Position:
              description: The position that a CSV file is as of. A feed may start after it.
              schema: { type: integer, format: int64 }
            Gridstake-Checksum:
              description: The checksum that belongs to `Gridstake-Position`, for the feed's `checksum`.
              schema: { $ref: "#/components/schemas/Checksum" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ClaimPage" }
            text/csv:
              schema:
                type: string
                description: A name that starts with `=`, `+`, `-` or `@`, after any apostrophes, gets a leading `'`, so that no spreadsheet runs it.
              example: |
                id,asteroid,owner,ref,x,y,width,height,staked_at,expires_at,wkt
                7,"default","ada",,10,1,10,1,2026-01-02T03:04:05.678Z,,"POLYGON((10 1,20 1,20 2,10 2,10 1))"
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      tags: [Claims]
      operationId: releaseClaims
      summary: Release many claims
      description: |
        For an admin, or for an owner who names themselves. It needs `owner` or `asteroid`. It releases up to 4,000 matching
        claims, oldest first, in one commit, so repeat it until `more` is false. It counts as one change for `--rate-limit`.
        An owner's request spares their claims on `admin_only` asteroids, and gets 403 if it names one.
        A body other than `{}` is a 400.
      security: [{}, { bearer: [] }]
      parameters:
        - name: owner
          in: query
          description: Only claims of this owner.
          schema: { $ref: "#/components/schemas/OwnerName" }
          example: bot
        - $ref: "#/components/parameters/AsteroidFilter"
        - $ref: "#/components/parameters/BBox"
        - name: through
          in: query
          description: A position, such as that of a list that you have reviewed. Claims with a later id are spared.
          schema: { type: integer, format: int64, minimum: 0 }
      responses:
        "200":
          description: Released, and on disk.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BulkRelease" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/batch:
    post:
      tags: [Claims]
      operationId: stakeBatch
      summary: Stake up to 1,000 plots
      description: |
        For admins. The stakes are decided in order, each on its own, and answered once all are on disk.
        A body that is `malformed` or `too_large` (2 MiB), access, a 429 or a 503 fails the batch whole.
        But where only some stakes are shed, as on an asteroid with a backlog, each of those has a 503 of its own.

        In the example Bo's plot overlaps Ada's, so hers is granted and his is rejected. To make them atomic, send a transaction.
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Batch" }
            example:
              claims:
                - { owner: ada, plot: [{ x: 1, "y": 1 }, { x: 2, "y": 1 }, { x: 1, "y": 2 }, { x: 2, "y": 2 }] }
                - { owner: bo, plot: [{ x: 0, "y": 0 }, { x: 3, "y": 0 }, { x: 0, "y": 3 }, { x: 3, "y": 3 }] }
      responses:
        "200":
          description: A result for each stake, in order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BatchResults" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/transaction:
    post:
      tags: [Claims]
      operationId: transact
      summary: Make up to 100 changes atomically
      description: |
        The changes are made in order, in one commit, and each sees those before it. No read of live claims sees only some.
        A change has the rules of its own route, may be asked for by the same callers, and counts for `--rate-limit`.
        The body may have 256 KiB.

        A rejection is that of the first change that is rejected, with its `index`, and nothing is written. Every change's fields,
        and what the token alone forbids, are checked before any is decided. Where an earlier change is in the way there is no
        `conflict`. A change that names a claim which an earlier one named, granted or returned gets 422.
        So do two stakes with the same asteroid and owner, and the same `ref` or, with no `ref`, the same plot.

        A retry is idempotent while the claims that the transaction made are live, if that is so for each of its stakes.
        In a retry, 204 means only that the claim is gone. Otherwise a change to a claim that is gone gets 404, and so does a
        release of an id that a live claim `replaces`. A rejected retry does not prove that the first try failed: the history tells.
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Transaction" }
            example:
              changes:
                - stake: { owner: cy, ref: order-7/1, plot: [{ x: 30, "y": 0 }, { x: 35, "y": 0 }, { x: 30, "y": 5 }, { x: 35, "y": 5 }] }
                - stake: { owner: cy, ref: order-7/2, plot: [{ x: 40, "y": 0 }, { x: 45, "y": 0 }, { x: 40, "y": 5 }, { x: 45, "y": 5 }] }
      responses:
        "200":
          description: All are made, and on disk. There is a result for each change, in order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BatchResults" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Rejected" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }
        "507": { $ref: "#/components/responses/RegistryFull" }

  /claims/check:
    get:
      tags: [Claims]
      operationId: checkPlot
      summary: Is an identical plot staked, and is it the last claim?
      description: Four corners that make no rectangle are just not staked. To ask who holds some land, list with `bbox`.
      security: [{}, { bearer: [] }]
      parameters:
        - name: plot
          in: query
          required: true
          description: The x and y of each of the four corners, in any order.
          explode: false
          schema: { type: array, minItems: 8, maxItems: 8, items: { $ref: "#/components/schemas/Coordinate" } }
          example: [10, 1, 20, 1, 10, 2, 20, 2]
        - $ref: "#/components/parameters/AsteroidOrDefault"
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Standing" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/last:
    get:
      tags: [Claims]
      operationId: lastClaim
      summary: The live claim that was granted last
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/AsteroidOrDefault"
      responses:
        "200": { $ref: "#/components/responses/OneClaim" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/longest:
    get:
      tags: [Claims]
      operationId: longestClaim
      summary: The live claim with the longest side
      description: On a tie, the earliest.
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/AsteroidOrDefault"
      responses:
        "200": { $ref: "#/components/responses/OneClaim" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/history:
    get:
      tags: [Claims]
      operationId: claimHistory
      summary: Stakes, confirmations, releases and changes of rules, oldest first
      description: A page does bounded work, so with a filter it may be short, or empty, and still have a cursor.
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/AsteroidFilter"
        - $ref: "#/components/parameters/Owner"
        - $ref: "#/components/parameters/Ref"
        - $ref: "#/components/parameters/BBox"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Type"
        - name: after
          in: query
          description: Only events after this position. With a `cursor`, the later of the two counts. One past the journal's end is a 422.
          schema: { type: integer, format: int64, minimum: 0 }
        - { name: since, in: query, description: Only events at this time or later., schema: { type: string, format: date-time } }
        - { name: until, in: query, description: Only events before this time., schema: { type: string, format: date-time } }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventPage" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/events:
    get:
      tags: [Claims]
      operationId: claimEvents
      summary: Follow stakes, confirmations and releases as they happen
      description: |
        Server-Sent Events: `event:` is the type, `id:` the position, `-` and the checksum, and `data:` an `Event` on one line.
        The feed starts after `Last-Event-ID`, else after `after`, else from now, with no gap and no duplicate.
        Its first event is `ready`, whose data has only `type`, and the `position` and `checksum` after which it starts. After 10 seconds of silence it
        sends a heartbeat. It ends when its token expires, or when its client has read nothing for 10 minutes.
        A player's own claims are redacted too, unless `owner` names the player.

        A browser's `EventSource` gives up on any status but 200. So where the answer would be 503, a request that has
        `Accept: text/event-stream` gets a stream that holds only `retry:` and a comment, and ends at once.
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/AsteroidFilter"
        - $ref: "#/components/parameters/Owner"
        - $ref: "#/components/parameters/Ref"
        - $ref: "#/components/parameters/BBox"
        - $ref: "#/components/parameters/Type"
        - name: after
          in: query
          description: A position, such as that of a page of claims; 0 for all of history. One past the journal's end is a 422.
          schema: { type: integer, format: int64, minimum: 0 }
          example: 0
        - name: checksum
          in: query
          description: The `checksum` that came with the position in `after`. If the journal's differs, as after a restore, the response is 409.
          schema: { $ref: "#/components/schemas/Checksum" }
        - name: Last-Event-ID
          in: header
          description: The last `id:` that the client saw, or a position alone. It overrides `after` and `checksum`.
          schema: { type: string }
        - { name: lastEventId, in: query, description: "`Last-Event-ID`, as polyfills of `EventSource` send it.", schema: { type: string } }
      responses:
        "200":
          description: A stream that does not end.
          content:
            text/event-stream:
              schema: { type: string }
              example: |
                event: ready
                id: 8-c1d07e5a2b9f6834
                data: {"type":"ready","position":8,"checksum":"c1d07e5a2b9f6834"}

                event: released
                id: 9-5f0c3a9e71d2b846
                data: {"position":9,"type":"released","at":"2026-01-02T03:04:06.000Z","claim":{"id":7,"asteroid":"default","plot":[{"x":1,"y":1},{"x":2,"y":1},{"x":1,"y":2},{"x":2,"y":2}],"longest_side":1,"staked_at":"2026-01-02T03:04:05.678Z"},"checksum":"5f0c3a9e71d2b846"}
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Diverged" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/ClaimId" }, example: 1 }
    get:
      tags: [Claims]
      operationId: getClaim
      summary: A live claim
      security: [{}, { bearer: [] }]
      responses:
        "200": { $ref: "#/components/responses/OneClaim" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      tags: [Claims]
      operationId: releaseClaim
      summary: Release a claim
      description: |
        For its owner, or an admin. The land is free again, and last and longest fall back to the next live claim.
        After a timeout or a 503 the claim may have been released. If so, sending the request again gets 404.
        A body other than `{}` is a 400: to guard a release with `if`, send a transaction.
      security: [{}, { bearer: [] }]
      responses:
        "204": { description: "Released, and on disk." }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/{id}/confirm:
    parameters:
      - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/ClaimId" }, example: 2 }
    post:
      tags: [Claims]
      operationId: confirmClaim
      summary: Make a hold permanent
      description: |
        For admins; it has no body. The claim keeps its id and loses `expires_at`. From `expires_at` on the response is 404.
        On a live claim that is no hold it changes nothing. A 404 to a retry does not prove that the first try failed,
        as the claim may have been transferred or released since: the history tells.
      security: [{}, { bearer: [] }]
      responses:
        "200": { $ref: "#/components/responses/OneClaim" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /claims/{id}/transfer:
    parameters:
      - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/ClaimId" }, example: 2 }
    post:
      tags: [Claims]
      operationId: transferClaim
      summary: Give a claim to another owner
      description: |
        For admins. One commit releases the claim and grants a new one, so the land is never free. Of the asteroid's rules
        only the new owner's quota applies. A rejection leaves the claim as it was. It is idempotent.
        It gets `ref_taken` if the new owner has its `ref` already.
      security: [{}, { bearer: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Transfer" }
            example: { owner: bo }
      responses:
        "201": { $ref: "#/components/responses/Replacement" }
        "200": { $ref: "#/components/responses/Unchanged" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Rejected" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }
        "507": { $ref: "#/components/responses/RegistryFull" }

  /claims/{id}/resize:
    parameters:
      - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/ClaimId" }, example: 3 }
    post:
      tags: [Claims]
      operationId: resizeClaim
      summary: Grow, shrink or move a claim
      description: |
        For its owner, or an admin; but for an admin alone if it is a hold, or its asteroid has `hold_seconds`. The rules are
        those of a stake, except the quota, and the claim is never in its own way. A plot inside the old one skips the rules.
        A rejection leaves the claim as it was. It is idempotent.
      security: [{}, { bearer: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Resize" }
            example:
              plot: [{ x: 30, "y": 0 }, { x: 38, "y": 0 }, { x: 30, "y": 5 }, { x: 38, "y": 5 }]
      responses:
        "201": { $ref: "#/components/responses/Replacement" }
        "200": { $ref: "#/components/responses/Unchanged" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Rejected" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /asteroids:
    get:
      tags: [Asteroids]
      operationId: listAsteroids
      summary: List asteroids by name
      security: [{}, { bearer: [] }]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AsteroidPage" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /asteroids/{name}:
    parameters:
      - name: name
        in: path
        required: true
        schema: { $ref: "#/components/schemas/AsteroidName" }
        example: ceres
    put:
      tags: [Asteroids]
      operationId: putAsteroid
      summary: Create an asteroid, or replace its rules
      description: |
        For admins. New rules bind later changes only.
        `name`, `claim_count`, `claimed_area` and `extent` in the body are ignored.
        `default` always exists, and a registry holds at most 10,000 asteroids.
        The body must name every rule that the asteroid has, or it gets 422. `null` removes a rule.
      security: [{}, { bearer: [] }]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Rules" }
            example:
              bounds: { x: 0, "y": 0, width: 1000, height: 1000 }
              opens_at: "2026-01-01T00:00:00Z"
              closes_at: "2100-01-01T00:00:00Z"
              max_side: 50
              max_claims_per_owner: 3
              allow_overlaps: false
      responses:
        "201":
          description: Created.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Asteroid" }
        "200": { $ref: "#/components/responses/OneAsteroid" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }
        "507": { $ref: "#/components/responses/RegistryFull" }
    get:
      tags: [Asteroids]
      operationId: getAsteroid
      summary: An asteroid's rules, and how much of it is claimed
      security: [{}, { bearer: [] }]
      responses:
        "200": { $ref: "#/components/responses/OneAsteroid" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }
    patch:
      tags: [Asteroids]
      operationId: patchAsteroid
      summary: Change some of an asteroid's rules
      description: For admins. It changes only the rules that it names, in one step, and checks the result as `PUT` does. Both take back what `GET` returned.
      security: [{}, { bearer: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/RulesPatch" }
            example: { hold_seconds: 600, max_side: null }
      responses:
        "200": { $ref: "#/components/responses/OneAsteroid" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /asteroids/{name}/map/{z}/{x}/{y}.png:
    get:
      tags: [Asteroids]
      operationId: mapTile
      summary: A map tile of the claimed land
      description: |
        256 x 256 pixels in the XYZ scheme of Leaflet and OpenLayers. Zoom `z` cuts the square from -2^30 to 2^30 into
        2^z by 2^z tiles, so at 23 a pixel is one square. Free land is transparent, and a pixel is more opaque the more of it
        is claimed. It is exact at 23, and further out may blur by two pixels. It may be a second old.
        A tile outside the scheme is a 404.
      security: [{}, { bearer: [] }]
      parameters:
        - { name: name, in: path, required: true, schema: { $ref: "#/components/schemas/AsteroidName" }, example: default }
        - { name: z, in: path, required: true, schema: { type: integer, format: int64, minimum: 0, maximum: 23 }, example: 23 }
        - { name: x, in: path, required: true, schema: { type: integer, format: int64, minimum: 0 }, example: 4194304 }
        - { name: "y", in: path, required: true, schema: { type: integer, format: int64, minimum: 0 }, example: 4194304 }
        - { name: v, in: query, description: "Any value, and ignored. Change it to make a browser ask again.", schema: { type: string } }
        - { name: If-None-Match, in: header, description: The `ETag` of a tile that the client has., schema: { type: string } }
      responses:
        "200":
          description: The tile.
          headers:
            ETag: { required: true, description: "It changes only with the pixels, and is the same on every replica.", schema: { type: string } }
          content:
            image/png:
              schema: { type: string, format: binary }
        "304": { description: The tile is the one that the client has. }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /territory:
    post:
      tags: [Territory]
      operationId: territory
      summary: Who owns the empty points of a board
      description: |
        Flood fill: an empty region belongs to the one colour that it touches, side by side, and otherwise to nobody.
        With `point` the response has that point's region, and without it the whole board. Points are sorted by `x`, then `y`.
        Without `dead`, the stones that a record's `TB` and `TW` mark as dead are lifted.
        A board may have 4,096 points a side, and the body 40 MiB. An SVG may show 256 x 256 points.

        The body may also be an SGF file or a pasted diagram (see `Board`), with its options in the query. Or it may be
        **contest text**, the plain format of programming contests: `Q`, then `R C`, then `R` rows
        of `C` cells, then `X Y` if `Q` is 1. The response to contest text is `text/plain` by default, with a point written `X Y`:

        - `Q` = 1: the owner, then the region's points. Off the board: the one line `Invalid coordinate`, with status 200.
        - `Q` = 2: `BLACK:`, its points, `WHITE:`, its points, `NONE:`, its points.
      parameters:
        - name: point
          in: query
          description: "`point` for a body that is not JSON: x, y."
          explode: false
          schema: { type: array, minItems: 2, maxItems: 2, items: { type: integer, format: int64 } }
        - $ref: "#/components/parameters/Dead"
        - $ref: "#/components/parameters/Format"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TerritoryQuestion" }
            examples:
              one point:
                value: { board: ["..B..", ".B.B.", "B.W.B", ".W.W.", "..W.."], point: { x: 0, "y": 1 } }
              the whole board:
                value: { board: [".BW.", ".BW."] }
          text/plain:
            schema: { type: string }
            example: "2\n2 4\n.BW.\n.BW.\n"
          application/x-go-sgf:
            schema: { type: string }
            example: "(;GM[1]SZ[5]AB[ba:be]AW[da:de])"
      responses:
        "200":
          description: The territory.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TerritoryAnswer" }
            text/plain:
              schema: { type: string }
            image/svg+xml:
              schema: { type: string }
            image/png:
              schema: { type: string, format: binary }
        "400": { $ref: "#/components/responses/Malformed" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /territory/score:
    post:
      tags: [Territory]
      operationId: score
      summary: The result of a finished game
      description: |
        `curl --data-binary @game.sgf localhost:8080/territory/score`. A board may have 52 points a side. An SGF record may
        have 4 MiB, 20,000 moves in its main line and 20,000 levels of nesting. What the request gives overrides the record.
        The body may also be a pasted diagram (see `Board`). For a body that is not JSON, the options go in the query.
      parameters:
        - { name: rules, in: query, schema: { $ref: "#/components/schemas/RuleSet" } }
        - { name: komi, in: query, schema: { $ref: "#/components/schemas/Komi" } }
        - { name: handicap, in: query, schema: { $ref: "#/components/schemas/Handicap" } }
        - name: captures
          in: query
          description: The stones taken by Black, and by White.
          explode: false
          schema: { type: array, minItems: 2, maxItems: 2, items: { type: integer, format: int64, minimum: 0, maximum: 1000000 } }
        - { name: estimate, in: query, schema: { type: boolean } }
        - { name: fill_dame, in: query, schema: { type: boolean } }
        - $ref: "#/components/parameters/Dead"
        - { name: format, in: query, schema: { type: string, enum: [json, svg, png] } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Game" }
            example:
              board: ["...BW..", ".W.BW..", "...BW..", "BBBBW..", "...BW..", ".B.BW..", "...BW.."]
              rules: japanese
              komi: 0.5
              captures: { black: 0, white: 1 }
          application/x-go-sgf:
            schema: { type: string }
            example: "(;GM[1]SZ[7]RU[Chinese]KM[5.5]AB[da:dg]AW[ea:eg])"
          text/plain:
            schema: { type: string }
            example: "  A B C D E F\n3 . . X O . .\n2 . . X O . .\n1 . . X O . .\n"
      responses:
        "200":
          description: The count.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Count" }
            image/svg+xml:
              schema: { type: string }
            image/png:
              schema: { type: string, format: binary }
        "400": { $ref: "#/components/responses/Malformed" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /tiling:
    post:
      tags: [Tiling]
      operationId: tiling
      summary: Cover a board with L-trominoes
      description: |
        A board has one tiling, the same in every window and every release. On a square of side 2^k the order is divide and
        conquer: the centre tile, then the top-left, top-right, bottom-left and bottom-right quadrants, each in the same way.

        One response may cover 4,096 x 4,096 squares; as text 1,024 x 1,024, and as SVG 256 x 256. Ask for a `window` of a
        larger board. The text is a grid of tile numbers, from 1 in this response's order, in which the defect is 0.
      parameters:
        - $ref: "#/components/parameters/Format"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TilingQuestion" }
            examples:
              a square:
                value: { size: 4, defect: { x: 0, "y": 0 } }
              a whole rectangle:
                value: { width: 9, height: 5 }
              a window of a vast board:
                value: { k: 52, defect: { x: 5, "y": 3 }, window: { x: 0, "y": 0, width: 8, height: 8 } }
      responses:
        "200":
          description: The tiles.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TilingAnswer" }
            text/plain:
              schema: { type: string }
            image/svg+xml:
              schema: { type: string }
            image/png:
              schema: { type: string, format: binary }
        "400": { $ref: "#/components/responses/Malformed" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Invalid" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /healthz:
    get:
      tags: [Operations]
      operationId: health
      summary: The process lives
      responses:
        "200": { $ref: "#/components/responses/Passing" }
        "400": { $ref: "#/components/responses/Malformed" }

  /readyz:
    get:
      tags: [Operations]
      operationId: readiness
      summary: The registry is loaded, and its journal takes writes
      responses:
        "200": { $ref: "#/components/responses/Passing" }
        "400": { $ref: "#/components/responses/Malformed" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /metrics:
    get:
      tags: [Operations]
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: { type: string }

  /openapi.yaml:
    get:
      tags: [Operations]
      operationId: specification
      summary: This document
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: |
        A token must have `exp` and `sub`, and `sub` is the owner. An admin's has `admin` in its `scope`, or from an identity
        provider the claim that `--admin-claim` names. A `sub` must be spelt as an `OwnerName` is stored. Only an admin may act for another owner, override, give `staked_at` or
        `expires_at`, send a batch, confirm, transfer, change an asteroid, or change claims on one that is `admin_only`.
        `gridstake token` makes a token.

  headers:
    Location:
      description: The path of what was created.
      required: true
      schema: { type: string }
    RetryAfter:
      description: Seconds to wait, jittered so that a crowd does not come back at once.
      required: true
      schema: { type: integer, format: int64, minimum: 1 }

  parameters:
    AsteroidOrDefault:
      name: asteroid
      in: query
      description: By default, `default`.
      schema: { $ref: "#/components/schemas/AsteroidName" }
    AsteroidFilter:
      name: asteroid
      in: query
      description: Only claims on this asteroid, which must exist. Without it, all asteroids.
      schema: { $ref: "#/components/schemas/AsteroidName" }
    Owner:
      name: owner
      in: query
      description: Only claims of this owner.
      schema: { $ref: "#/components/schemas/OwnerName" }
    Ref:
      name: ref
      in: query
      description: Only claims with this `ref`.
      schema: { $ref: "#/components/schemas/Ref" }
    BBox:
      name: bbox
      in: query
      description: Only claims that overlap the box x1, y1, x2, y2 as a plot would. `5,5,6,6` asks who holds one square.
      explode: false
      schema: { type: array, minItems: 4, maxItems: 4, items: { $ref: "#/components/schemas/Coordinate" } }
    Limit:
      name: limit
      in: query
      description: The size of a page; by default 100. More than 1,000 counts as 1,000.
      schema: { type: integer, format: int64, minimum: 1 }
    Type:
      name: type
      in: query
      description: |
        The types of event; by default `staked,confirmed,released`. `owner`, `ref` and `bbox` never select `rules_changed`.
      explode: false
      schema: { type: array, minItems: 1, items: { type: string, enum: [staked, confirmed, released, rules_changed] } }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: |
        Less any quotes around it, this is the `ref` of each stake that has an owner and no `ref`. In a batch or a transaction,
        `/` and the index from 0 follow it. If that is no valid `ref`, the stake gets 422.
      schema: { type: string }
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: { type: string }
    Dead:
      name: dead
      in: query
      description: "`dead` for a body that is not JSON: x, y, x, y and so on. `dead=` says that none are."
      explode: false
      allowEmptyValue: true
      schema: { type: array, items: { type: integer, format: int64 } }
    Format:
      name: format
      in: query
      schema: { type: string, enum: [json, text, svg, png] }

  responses:
    OneClaim:
      description: The claim.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Claim" }
    Replacement:
      description: The new claim, on disk. It has a new id and `staked_at`, names the old id in `replaces`, and is now the last claim.
      headers:
        Location: { $ref: "#/components/headers/Location" }
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Claim" }
    Unchanged:
      description: Nothing changed. This is the claim that an earlier try made, or the claim itself if it is already as asked.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Claim" }
    OneAsteroid:
      description: The asteroid.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Asteroid" }
    Passing:
      description: The probe passes.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Probe" }
    Malformed:
      description: "`malformed`: not JSON, SGF or board text; a wrong type; an unknown or repeated field or parameter."
      content: &problem
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unauthenticated:
      description: "`unauthenticated`: the token is missing, invalid or expired, or the server has no secret to check it with."
      content: *problem
    Forbidden:
      description: "`forbidden`: this needs an admin, comes from a page on another origin, or is not local to an open server."
      content: *problem
    NotFound:
      description: "`not_found`: there is no such live claim. `unknown_asteroid`: there is no such asteroid."
      content: *problem
    Rejected:
      description: |
        `plot_taken` or `ref_taken`, with a claim that is in the way as `conflict`; `not_open`; `closed`; `quota_reached`.
        In a transaction also `mismatch`, with the claim that does not match its `if` as `conflict`.
      content: *problem
    Diverged:
      description: "`diverged`: the journal's history is not the one that `checksum` names. Read the claims afresh."
      content: *problem
    TooLarge:
      description: "`too_large`: a body, board, record, batch or response is past its limit, which the detail states. A change's body may have 16 KiB, unless its route says more."
      content: *problem
    Invalid:
      description: |
        The types are right, but a value is not. `invalid`: a missing field, a value out of range, a broken rule.
        `invalid_coordinate`: a point off the board. `untileable`: no tiling exists, and the detail says why.
      content: *problem
    RateLimited:
      description: "`rate_limited`: past `--rate-limit`. Nothing was changed."
      headers:
        Retry-After: { $ref: "#/components/headers/RetryAfter" }
      content: *problem
    Internal:
      description: "`internal`: a bug of ours, which is logged and not shown."
      content: *problem
    Unavailable:
      description: |
        `overloaded`: too much is waiting, or this client held the most and was evicted for another. Nothing was changed.
        `unavailable`: the journal is loading or failing, and a change may or may not have been made; or the keys that
        sign tokens cannot be fetched.
      headers:
        Retry-After: { $ref: "#/components/headers/RetryAfter" }
      content: *problem
    RegistryFull:
      description: "`registry_full`: the claims fill the memory or `--max-claims`, or there are 10,000 asteroids."
      content: *problem

  schemas:
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: { type: string }
        status: { type: integer, format: int64 }
        code:
          type: string
          description: Stable, and named in each response. A route that takes another method answers 405 `method_not_allowed`, with `Allow`.
        detail: { type: string, description: "What is wrong, and where. Its wording may change." }
        errors: { type: array, items: { $ref: "#/components/schemas/FieldError" } }
        conflict: { $ref: "#/components/schemas/Claim" }
        opens_at: { type: string, format: date-time, description: "With `not_open`." }
        index: { type: integer, format: int64, description: "The change for which a transaction is rejected, counted from 0." }
    FieldError:
      type: object
      required: [pointer, detail]
      properties:
        pointer: { type: string, description: A JSON pointer to the field., examples: [/plot/2/x] }
        detail: { type: string }
    Probe:
      type: object
      required: [status]
      properties:
        status: { type: string, examples: [ok] }

    Point:
      type: object
      required: [x, "y"]
      properties:
        x: { type: integer, format: int64 }
        "y": { type: integer, format: int64 }
    DeadStones:
      type: [array, "null"]
      x-omitempty: true
      description: Nullable, since some generated clients send `[]` for an array that is not, and that says that none are dead.
      items: { $ref: "#/components/schemas/Point" }
    Points:
      type: array
      items: { $ref: "#/components/schemas/Point" }
    Rectangle:
      type: object
      description: "`x`, `y` is its top-left corner. In a request, `width` and `height` are at least 1."
      required: [x, "y", width, height]
      properties:
        x: { type: integer, format: int64 }
        "y": { type: integer, format: int64 }
        width: { type: integer, format: int64, minimum: 0 }
        height: { type: integer, format: int64, minimum: 0 }

    Coordinate: { type: integer, format: int64, minimum: -1000000000, maximum: 1000000000 }
    Plot:
      type: array
      description: |
        The corners of an axis-aligned rectangle with an area, each within 1,000,000,000 of 0. A request gives them in any
        order; a response gives top-left, top-right, bottom-left, bottom-right. Plots that share only an edge or a corner
        do not overlap. The unit is 100 m, and nothing depends on it.
      minItems: 4
      maxItems: 4
      items: { $ref: "#/components/schemas/Point" }
    RequestedPlot:
      description: Four corners, or a rectangle.
      oneOf:
        - $ref: "#/components/schemas/Plot"
        - $ref: "#/components/schemas/Rectangle"
    OwnerName:
      type: string
      description: It is trimmed and put in Unicode NFC, keeps its letter case, and holds no control character.
      minLength: 1
      maxLength: 128
    Ref:
      type: string
      description: The owner's own key, such as an order number. It is spelt like an owner, and unique among the owner's live claims on an asteroid.
      minLength: 1
      maxLength: 128
    ClaimId: { type: integer, format: int64, minimum: 1 }
    Checksum: { type: string, description: An opaque name for the whole history up to a position., examples: [5f0c3a9e71d2b846] }
    AsteroidName:
      type: string
      description: Upper case is folded.
      pattern: "^[A-Za-z0-9_-]{1,64}$"
    Stake:
      type: object
      description: The asteroid is `default` unless given. With a token, the owner is its `sub` unless an admin names another.
      required: [plot]
      properties:
        plot: { $ref: "#/components/schemas/RequestedPlot" }
        owner: { $ref: "#/components/schemas/OwnerName" }
        asteroid: { $ref: "#/components/schemas/AsteroidName" }
        override: { type: boolean, description: "For admins: skip the asteroid's rules, to reserve land before an opening. Without `expires_at` it makes no hold." }
        ref: { $ref: "#/components/schemas/Ref" }
        max_shift:
          type: integer
          format: int64
          minimum: 0
          maximum: 1000
          description: |
            If the land is taken, grant a free plot of the same size that is moved by at most this much along each axis.
            It is the nearest if that is at most 64 squares away, and otherwise at most 64 farther than the nearest.
            `plot_taken` then proves that none is free.
        staked_at:
          type: string
          format: date-time
          description: "For admins: the time of a claim that comes from another system, from 1970 up to now. Its event has the real time. It skips no rule, and makes no hold."
        expires_at:
          type: string
          format: date-time
          description: |
            For admins: the stake is a hold that ends then, on any asteroid, even with `override` or `staked_at`. It is kept to
            the millisecond. Unless the stake is a retry, it must lie ahead, by at most 31,536,000 seconds.
    Transfer:
      type: object
      description: The new claim keeps `expires_at`, and keeps `ref` unless another is given.
      required: [owner]
      properties:
        owner: { $ref: "#/components/schemas/OwnerName" }
        ref: { $ref: "#/components/schemas/Ref" }
        override: { type: boolean, description: Skip the new owner's quota. }
    Resize:
      type: object
      description: The new claim keeps `ref` and `expires_at`.
      required: [plot]
      properties:
        plot: { $ref: "#/components/schemas/RequestedPlot" }
        override: { type: boolean, description: "For admins: skip the asteroid's rules." }
    Transaction:
      type: object
      required: [changes]
      properties:
        changes: { type: array, minItems: 1, maxItems: 100, items: { $ref: "#/components/schemas/Change" } }
    Change:
      type: object
      description: Exactly one of these. Each is the body of that change's own route, with `id` in place of the path.
      properties:
        stake: { $ref: "#/components/schemas/Stake" }
        confirm: { $ref: "#/components/schemas/ClaimChange" }
        release: { $ref: "#/components/schemas/ClaimChange" }
        transfer: { $ref: "#/components/schemas/TransferChange" }
        resize: { $ref: "#/components/schemas/ResizeChange" }
    ClaimChange:
      type: object
      required: [id]
      properties:
        id: { $ref: "#/components/schemas/ClaimId" }
        if: { $ref: "#/components/schemas/Guard" }
    TransferChange:
      type: object
      description: A `Transfer` in a transaction.
      required: [id, owner]
      properties:
        id: { $ref: "#/components/schemas/ClaimId" }
        if: { $ref: "#/components/schemas/Guard" }
        owner: { $ref: "#/components/schemas/OwnerName" }
        ref: { $ref: "#/components/schemas/Ref" }
        override: { type: boolean }
    ResizeChange:
      type: object
      description: A `Resize` in a transaction.
      required: [id, plot]
      properties:
        id: { $ref: "#/components/schemas/ClaimId" }
        if: { $ref: "#/components/schemas/Guard" }
        plot: { $ref: "#/components/schemas/RequestedPlot" }
        override: { type: boolean }
    Guard:
      type: object
      description: All that it has must match the claim as it stands, or the transaction gets 409 `mismatch`. It must have a condition.
      properties:
        owner: { $ref: "#/components/schemas/OwnerName" }
        ref: { $ref: "#/components/schemas/Ref" }
        plot: { $ref: "#/components/schemas/RequestedPlot" }
        hold: { type: boolean, description: "Whether the claim is a hold. A confirm ignores it, so that it can be retried." }
    BulkRelease:
      type: object
      required: [released, more]
      properties:
        released: { type: integer, format: int64 }
        more: { type: boolean, description: Whether to send the request again. It may be true although none was released. }
    Claim:
      type: object
      required: [id, asteroid, plot, longest_side, staked_at]
      properties:
        id: { type: integer, format: int64, description: "Ids rise in the order of granting, may have gaps, and are used again only after a restore." }
        asteroid: { $ref: "#/components/schemas/AsteroidName" }
        owner: { $ref: "#/components/schemas/OwnerName" }
        plot: { $ref: "#/components/schemas/Plot" }
        longest_side: { type: integer, format: int64 }
        staked_at: { type: string, format: date-time }
        ref: { $ref: "#/components/schemas/Ref" }
        expires_at: { type: string, format: date-time, description: "Only a hold has it, and is released then unless it is confirmed." }
        redacted: { type: boolean, description: "True if the caller may not see the claim's `owner` and `ref`, whether or not it has them." }
        replaces: { type: integer, format: int64, description: The id of the claim that a transfer or a resize made this one from. }
      examples:
        - id: 7
          asteroid: default
          owner: ada
          plot: [{ x: 10, "y": 1 }, { x: 20, "y": 1 }, { x: 10, "y": 2 }, { x: 20, "y": 2 }]
          longest_side: 10
          staked_at: "2026-01-02T03:04:05.678Z"
    Standing:
      type: object
      required: [staked, last]
      properties:
        staked: { type: boolean }
        last: { type: boolean }
        claim: { $ref: "#/components/schemas/Claim" }
    ClaimPage:
      type: object
      required: [claims, position, checksum]
      properties:
        claims: { type: array, items: { $ref: "#/components/schemas/Claim" } }
        position: { type: integer, format: int64, description: The page is as of this position. A feed may start after it. }
        checksum: { $ref: "#/components/schemas/Checksum" }
        next_cursor: { type: string, description: Absent on the last page. }
    Batch:
      type: object
      required: [claims]
      properties:
        claims: { type: array, maxItems: 1000, items: { $ref: "#/components/schemas/Stake" } }
    BatchResults:
      type: object
      required: [results]
      properties:
        results: { type: array, items: { $ref: "#/components/schemas/BatchResult" } }
    BatchResult:
      type: object
      description: What the change would have got on its own route, as `claim` or as `problem`. A release has neither.
      required: [status]
      properties:
        status: { type: integer, format: int64 }
        claim: { $ref: "#/components/schemas/Claim" }
        problem: { $ref: "#/components/schemas/Problem" }
    Event:
      type: object
      description: It has `claim`, unless its type is `rules_changed`.
      required: [position, type, at, checksum]
      properties:
        position: { type: integer, format: int64 }
        type: { type: string, description: "`staked`, `confirmed`, `released` or `rules_changed`.", examples: [staked] }
        at: { type: string, format: date-time }
        by: { type: string, description: "The `sub` of the token that asked, if any. Only an admin sees it." }
        reason: { type: string, description: "Why a claim was released: `expired`, `transferred` or `resized`. A plain release has none." }
        checksum: { $ref: "#/components/schemas/Checksum" }
        claim: { $ref: "#/components/schemas/Claim" }
        asteroid: { $ref: "#/components/schemas/AsteroidRules" }
    EventPage:
      type: object
      required: [events]
      properties:
        events: { type: array, items: { $ref: "#/components/schemas/Event" } }
        next_cursor: { type: string, description: Absent on the last page. }

    # An optional field that is nullable has x-omitempty, or oapi-codegen would send null for each rule that is not set.
    Rules:
      type: object
      description: |
        Every rule is optional, and `null` removes it. A stake gets 409 `not_open` before `opens_at`, `closed` from `closes_at`
        on, and `quota_reached` if its owner has `max_claims_per_owner` live claims. It gets 422 if its plot leaves `bounds`,
        whose edge it may touch, or has a side longer than `max_side`.
      properties: &rules
        bounds:
          type: [object, "null"]
          x-omitempty: true
          required: [x, "y", width, height]
          properties:
            x: { type: integer, format: int64 }
            "y": { type: integer, format: int64 }
            width: { type: integer, format: int64, minimum: 1 }
            height: { type: integer, format: int64, minimum: 1 }
        opens_at: { type: [string, "null"], x-omitempty: true, format: date-time }
        closes_at: { type: [string, "null"], x-omitempty: true, format: date-time, description: After `opens_at`. }
        max_side: { type: [integer, "null"], x-omitempty: true, format: int64, minimum: 1, maximum: 2000000000 }
        max_claims_per_owner:
          type: [integer, "null"]
          x-omitempty: true
          format: int64
          minimum: 1
          maximum: 2000000000
          description: With it, a stake must have an owner.
        allow_overlaps: { type: [boolean, "null"], x-omitempty: true, description: "Even then, no two claims have an identical plot." }
        hold_seconds:
          type: [integer, "null"]
          x-omitempty: true
          format: int64
          minimum: 1
          maximum: 31536000
          description: Makes each later stake a hold that lasts this long.
        admin_only:
          type: [boolean, "null"]
          x-omitempty: true
          description: Only an admin may change its claims; a player's retry of a stake still gets 200. An admin's stake obeys the other rules.
    RulesPatch:
      type: object
      description: The `Rules` to change. `null` removes a rule, and `bounds` is replaced whole.
      properties: *rules
    AsteroidRules:
      type: object
      description: An asteroid's name, and its `Rules` from a `rules_changed` event on.
      required: [name, allow_overlaps]
      properties:
        name: { $ref: "#/components/schemas/AsteroidName" }
        bounds: { $ref: "#/components/schemas/Rectangle" }
        opens_at: { type: string, format: date-time }
        closes_at: { type: string, format: date-time }
        max_side: { type: integer, format: int64 }
        max_claims_per_owner: { type: integer, format: int64 }
        hold_seconds: { type: integer, format: int64 }
        allow_overlaps: { type: boolean }
        admin_only: { type: boolean }
    Asteroid:
      type: object
      description: Its `Rules`, with its name and a summary of its live claims. `extent` is the smallest box around them, if there are any.
      required: [name, claim_count, claimed_area, allow_overlaps]
      properties:
        name: { $ref: "#/components/schemas/AsteroidName" }
        claim_count: { type: integer, format: int64 }
        claimed_area: { type: number, format: double, description: "The sum of the claims' areas, which is approximate past 2^53." }
        extent: { $ref: "#/components/schemas/Rectangle" }
        hold_seconds: { type: integer, format: int64 }
        bounds: { $ref: "#/components/schemas/Rectangle" }
        opens_at: { type: string, format: date-time }
        closes_at: { type: string, format: date-time }
        max_side: { type: integer, format: int64 }
        max_claims_per_owner: { type: integer, format: int64 }
        allow_overlaps: { type: boolean }
        admin_only: { type: boolean, description: Absent unless it is true. }
    AsteroidPage:
      type: object
      required: [asteroids]
      properties:
        asteroids: { type: array, items: { $ref: "#/components/schemas/Asteroid" } }
        next_cursor: { type: string, description: Absent on the last page. }

    Board:
      type: [array, "null"] # as it is optional beside sgf
      x-omitempty: true
      description: |
        Rows from the top. Black is `B` or `X`, and white `W` or `O`, in either case; empty is `.` or `+`, and spaces only
        separate. But in a board with no `.` or `+` at all, each space is an empty point and no row is trimmed.
        A request may instead give one string with line breaks, or rows that are arrays of numbers: 0 empty, 1 black,
        2 or -1 white. The rows may also be a **diagram** as people paste it: with coordinates or a frame around them,
        as GTP's `showboard` prints, or in the `$$` form of Sensei's Library.
      items: { type: string }
    Color: { type: string, enum: [BLACK, WHITE, NONE] }
    TerritoryQuestion:
      type: object
      description: Give `board` or `sgf`. Naming a stone in `dead` lifts its whole chain first.
      properties:
        board: { $ref: "#/components/schemas/Board" }
        sgf: { type: string, description: A game record. The position is the end of its first game's main line. }
        dead: { $ref: "#/components/schemas/DeadStones" }
        point: { $ref: "#/components/schemas/Point" }
    TerritoryAnswer:
      type: object
      description: For one point it has `territory`; for the whole board, `counts` and `territories`.
      required: [width, height]
      properties:
        width: { type: integer, format: int64 }
        height: { type: integer, format: int64 }
        territory: { $ref: "#/components/schemas/Region" }
        counts: { $ref: "#/components/schemas/TerritoryCounts" }
        territories: { $ref: "#/components/schemas/Territories" }
    Region:
      type: object
      description: A point on a stone gives `NONE` and no points.
      required: [owner, points]
      properties:
        owner: { $ref: "#/components/schemas/Color" }
        points: { $ref: "#/components/schemas/Points" }
    TerritoryCounts:
      type: object
      required: [black, white, none]
      properties:
        black: { type: integer, format: int64 }
        white: { type: integer, format: int64 }
        none: { type: integer, format: int64 }
    Territories:
      type: object
      required: [black, white, none]
      properties:
        black: { $ref: "#/components/schemas/Points" }
        white: { $ref: "#/components/schemas/Points" }
        none: { $ref: "#/components/schemas/Points" }

    RuleSet:
      type: string
      description: By default the record's `RU`, or else `japanese`. Short forms such as `JP`, `CN`, `NZ`, `TT` and `GOE` work too.
      enum: [japanese, korean, chinese, aga, new-zealand, ing, tromp-taylor]
    Komi:
      type: number
      format: double
      description: |
        By default the record's `KM`, or 0 if it has none. The usual komi of the rules, or 0.5 with a handicap, is used for a bare board,
        where `KM` is missing or 0 and the recorded margin ends in a half, and for Fox's `KM[0]` in an even game with no margin.
      minimum: -10000
      maximum: 10000
    Handicap: { type: integer, format: int64, minimum: 0, maximum: 2704, description: "By default the record's `HA`, or else the two to nine stones that Black has at White's first move. Less than 2 is no handicap." }
    Captures:
      type: object
      description: The stones taken *by* each player in play, without the dead ones. By default those of the record's moves.
      required: [black, white]
      properties:
        black: { type: integer, format: int64, minimum: 0, maximum: 1000000 }
        white: { type: integer, format: int64, minimum: 0, maximum: 1000000 }
    Game:
      type: object
      description: Give `board` or `sgf`. Naming a stone in `dead` names its whole chain, and `[]` says that none are dead.
      properties:
        board: { $ref: "#/components/schemas/Board" }
        sgf: { type: string, description: A game record. The position is the end of its first game's main line. }
        dead: { $ref: "#/components/schemas/DeadStones" }
        rules: { $ref: "#/components/schemas/RuleSet" }
        komi: { $ref: "#/components/schemas/Komi" }
        handicap: { $ref: "#/components/schemas/Handicap" }
        captures: { $ref: "#/components/schemas/Captures" }
        estimate: { type: boolean, description: Whether dead stones may be estimated where nothing else tells them. True by default. }
        fill_dame:
          type: boolean
          description: |
            Whether `count` is taken after the dame and the forced fills. By default, whichever value alone gives the record's `RE`; or else
            false if the players ended the game, by `dead`, by marks or by a final pass; or else true. It changes nothing under area rules.
    Count:
      type: object
      required: [result, count, fill_dame, result_after_fills, winner, margin, rules, komi, handicap, width, height, board, captures, dead, dead_source, ownership, chains, black, white,
        open_points, seki_points, false_eyes, forced_fills, warnings]
      properties:
        result:
          type: string
          description: |
            The outcome of the game, as in SGF: `B+3.5`, `W+7`, or `0` for a draw. A tie under Ing rules is `B+0`. If the record ended without
            a count, it is `B+R`, `W+T`, `B+F` or `B+`, with a `margin` of 0, or `Void` with the winner `NONE`.
          examples: [B+3.5]
        count: { type: string, description: "The count of the board, to which `black`, `white` and `ownership` add up. It equals `result` for a counted game.", examples: [B+3.5] }
        fill_dame: { type: boolean, description: The value that was used. }
        result_after_fills:
          type: string
          description: |
            The result once the dame and `forced_fills` have been played, as professionals' records count it. It includes any neutral
            points that this must enclose. It equals `count` if `fill_dame` is true, and under area rules.
          examples: [B+2.5]
        winner: { $ref: "#/components/schemas/Color" }
        margin: { type: number, format: double }
        rules: { $ref: "#/components/schemas/RuleSet" }
        komi: { type: number, format: double }
        handicap: { type: integer, format: int64 }
        width: { type: integer, format: int64 }
        height: { type: integer, format: int64 }
        board: { type: array, items: { type: string }, description: "The final position with the dead stones still on it, in `B`, `W` and `.`." }
        captures: { $ref: "#/components/schemas/Captures" }
        dead: { $ref: "#/components/schemas/Points" }
        dead_source:
          type: string
          description: |
            `request` where `dead` is given; else `markup` where the record's last position has a point in `TB` or `TW`; else `estimate`;
            or `none`, with `"estimate":false` or under Tromp-Taylor rules.
          enum: [request, markup, estimate, none]
        ownership:
          type: array
          description: "`b` or `w` for each point that scores: territory, and under area rules live stones too."
          items: { type: string }
        chains: { type: array, items: { $ref: "#/components/schemas/Chain" } }
        black: { $ref: "#/components/schemas/Tally" }
        white: { $ref: "#/components/schemas/Tally" }
        recorded_result: { type: string, description: "The record's `RE`, if it has one." }
        open_points: { $ref: "#/components/schemas/Points", description: Where a border must still be closed before the count means anything. }
        seki_points: { $ref: "#/components/schemas/Points", description: "Surrounded points that territory rules do not count, because the group around them is in seki." }
        false_eyes: { $ref: "#/components/schemas/Points", description: "Surrounded points that territory rules do not count, because their owner will have to fill them." }
        forced_fills:
          $ref: "#/components/schemas/Points"
          description: Territory that its owner must fill once the dame are played. With `fill_dame` it is not counted. Empty under area rules.
        warnings: { type: array, items: { $ref: "#/components/schemas/Warning" } }
    Chain:
      type: object
      required: [color, points, dead, unsure]
      properties:
        color: { $ref: "#/components/schemas/Color" }
        points: { $ref: "#/components/schemas/Points" }
        dead: { type: boolean }
        unsure: { type: boolean, description: "`dead` is an estimate that the players should confirm." }
    Tally:
      type: object
      description: The four parts add up to `total`.
      required: [territory, stones, prisoners, compensation, total]
      properties:
        territory: { type: integer, format: int64 }
        stones: { type: integer, format: int64 }
        prisoners: { type: integer, format: int64 }
        compensation: { type: number, format: double, description: "Komi, and points for the handicap." }
        total: { type: number, format: double }
    Warning:
      type: object
      required: [code, detail]
      properties:
        code:
          type: string
          description: |
            `rules_assumed`, `komi_assumed`, `captures_assumed`, `unsure_chains`, `open_border` (see `open_points`),
            `komi_doubtful`, `handicap_doubtful`, `marks_doubtful` (the record's `KM`, `HA`, or `TB` and `TW` look wrong),
            `not_counted` (the record's `RE` is not a count, as after a resignation), `differs_from_record`, `more_games`,
            `forced_fill` (the counts before and after the fills differ),
            `unsettled` (much of the board is open, a ko is open, live stones can be captured, or a dame is worth a point),
            `stray_moves` (moves follow the end of the game), or `unclosed_record` (the file is cut short).
        detail: { type: string }

    Side: { type: integer, format: int64, minimum: 1, maximum: 4503599627370496 }
    TilingQuestion:
      type: object
      description: |
        The board is `size` (a square), `k` (a square of side 2^k), or `width` and `height`. Without `defect` the whole
        rectangle is tiled. With `window` the response has just the tiles that cover a square of it.
      properties:
        size: { $ref: "#/components/schemas/Side" }
        k: { type: integer, format: int64, minimum: 0, maximum: 52 }
        width: { $ref: "#/components/schemas/Side" }
        height: { $ref: "#/components/schemas/Side" }
        defect: { $ref: "#/components/schemas/Point" }
        window: { $ref: "#/components/schemas/Rectangle" }
    TilingAnswer:
      type: object
      description: "`width` and `height` are the board's. `window` is clipped to it, and has no area if it misses it."
      required: [width, height, tiles, count]
      properties:
        width: { $ref: "#/components/schemas/Side" }
        height: { $ref: "#/components/schemas/Side" }
        defect: { $ref: "#/components/schemas/Point" }
        window: { $ref: "#/components/schemas/Rectangle" }
        tiles: { type: array, items: { $ref: "#/components/schemas/Tile" } }
        count: { type: integer, format: int64, description: The number of tiles in this response. }
    Tile:
      type: object
      description: The 2 x 2 box whose top-left square is `x`, `y`, less the corner `gap`.
      required: [x, "y", gap]
      properties:
        x: { type: integer, format: int64 }
        "y": { type: integer, format: int64 }
        gap: { type: string, enum: [top-left, top-right, bottom-left, bottom-right] }
