// The shapes of openapi.yaml that the page uses. Only the type checker reads this file.

interface Point { x: number; y: number }
interface Rect extends Point { width: number; height: number }

interface Problem { code: string; detail: string; conflict?: Claim }

interface Tile extends Point { gap: "top-left" | "top-right" | "bottom-left" | "bottom-right" }
interface TilingQuestion { width: number; height: number; defect?: Point; window?: Rect }
interface TilingAnswer { tiles: Tile[] }

type Color = "BLACK" | "WHITE" | "NONE";
interface Region { owner: Color; points: Point[] }
interface Territories { black: Point[]; white: Point[]; none: Point[] }
interface Chain { color: Color; points: Point[]; dead: boolean; unsure: boolean }
interface Tally { territory: number; stones: number; prisoners: number; compensation: number; total: number }
interface Count {
  result: string;
  winner: Color;
  margin: number;
  rules: string;
  komi: number;
  handicap: number;
  board: string[];
  captures: { black: number; white: number };
  dead: Point[];
  dead_source: "request" | "markup" | "estimate" | "none";
  ownership: string[];
  chains: Chain[];
  black: Tally;
  white: Tally;
  recorded_result?: string;
  warnings: { code: string; detail: string }[];
}

interface Claim { id: number; owner?: string; plot: Point[]; longest_side: number; staked_at: string }
interface ClaimPage { claims: Claim[]; next_cursor?: string }
interface ClaimEvent { type: string; claim: Claim }
interface Rules {
  bounds?: Rect;
  opens_at?: string;
  closes_at?: string;
  max_side?: number;
  max_claims_per_owner?: number;
  allow_overlaps: boolean;
}
interface Asteroid extends Rules { name: string; claim_count: number }
interface AsteroidPage { asteroids: Asteroid[]; next_cursor?: string }

// What docs.js uses of Swagger UI.

interface SwaggerRequest { url: string; userFetch?: (url: string, init: RequestInit) => Promise<Response> }
declare function SwaggerUIBundle(options: {
  requestInterceptor: (request: SwaggerRequest) => SwaggerRequest;
  [option: string]: unknown;
}): void;
