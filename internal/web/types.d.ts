// The shapes of openapi.yaml that the page uses. Only the type checker reads this file.

interface Point { x: number; y: number }
interface Rect extends Point { width: number; height: number }

interface Problem { code: string; detail?: string; errors?: { pointer: string; detail: string }[]; conflict?: ApiClaim }

interface Tile extends Point { gap: "top-left" | "top-right" | "bottom-left" | "bottom-right" }
interface Board { width: number; height: number; defect?: Point }
interface TilingAnswer { tiles: Tile[] }

type Color = "BLACK" | "WHITE" | "NONE";
interface Region { owner: Color; points: Point[] }
interface Territories { black: Point[]; white: Point[]; none: Point[] }
interface TerritoryAnswer { width: number; height: number; territory?: Region; territories?: Territories }
interface Chain { color: Color; points: Point[]; dead: boolean; unsure: boolean }
interface Tally { territory: number; stones: number; prisoners: number; compensation: number; total: number }
interface Warning { code: string; detail: string }
interface Count {
  result: string;
  winner: Color;
  count: string;
  fill_dame: boolean;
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
  open_points: Point[];
  seki_points: Point[];
  false_eyes: Point[];
  forced_fills: Point[];
  warnings: Warning[];
}

interface ApiClaim { id: number; asteroid: string; owner?: string; ref?: string; redacted?: boolean; plot: Point[]; staked_at: string; expires_at?: string }
/** A claim as the page has it, with its plot as a rectangle, and with the position of the list that it came from. */
type Claim = Rect & Omit<ApiClaim, "plot"> & { asOf?: number };
interface ClaimPage { claims: ApiClaim[]; position: number; next_cursor?: string }
interface ClaimEvent { position: number; type: string; reason?: string; claim: ApiClaim }
interface HistoryPage { events: ClaimEvent[]; next_cursor?: string }
interface Rules {
  bounds?: Rect;
  opens_at?: string;
  closes_at?: string;
  max_side?: number;
  max_claims_per_owner?: number;
  hold_seconds?: number;
  allow_overlaps: boolean;
  admin_only?: boolean;
}
interface Asteroid extends Rules { name: string; claim_count: number; claimed_area?: number; extent?: Rect }
interface AsteroidPage { asteroids: Asteroid[]; next_cursor?: string }

// What the tiling uses of a canvas, so that it can also be drawn as SVG.

interface Pen extends Pick<CanvasRenderingContext2D,
  "fillStyle" | "strokeStyle" | "lineWidth" | "fillRect" | "beginPath" | "rect" | "moveTo" | "lineTo" | "arc"> {
  stroke(): void;
  drawImage(image: ImageBitmap, x: number, y: number, width: number, height: number): void;
}

// What docs.js uses of Swagger UI.

interface SwaggerRequest { url: string; userFetch?: (url: string, init: RequestInit) => Promise<Response> }
type SwaggerShow = (key: string | string[], shown: boolean) => unknown;
interface SwaggerPlugin { statePlugins: { layout: { wrapActions: { show(original: SwaggerShow): SwaggerShow } } } }
declare function SwaggerUIBundle(options: {
  requestInterceptor: (request: SwaggerRequest) => SwaggerRequest;
  [option: string]: unknown;
}): { layoutActions: { show: SwaggerShow } };
