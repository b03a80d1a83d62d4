// This program uses the types that openapi-typescript generates beside it.
import createClient from "openapi-fetch";
import type {operations, paths} from "./api.js";

/** The JSON body of an operation's request. The test checks the examples of openapi.yaml against it. */
export type Body<Id extends keyof operations> =
  NonNullable<operations[Id]["requestBody"]> extends {content: {"application/json": infer Json}} ? Json : never;

// @ts-expect-error A stake needs a plot, so Body accepts only what the schema does.
({owner: "ada"}) satisfies Body<"stake">;

const client = createClient<paths>({
  baseUrl: process.env.GRIDSTAKE_URL,
  headers: {Authorization: `Bearer ${process.env.GRIDSTAKE_TOKEN}`},
});

const plot = {x: 10, y: 1, width: 10, height: 1};
const {data: claim} = await client.POST("/claims", {body: {plot, owner: "ada"}});
console.log(`granted ${claim?.id} to ${claim?.owner}`);
const {error} = await client.POST("/claims", {body: {plot}});
console.log(`rejected: ${error?.code} by ${error?.conflict?.id}`);

await client.PATCH("/asteroids/{name}", {params: {path: {name: "ceres"}}, body: {closes_at: "2100-01-01T00:00:00Z"}});

const game = {sgf: "(;SZ[7]RU[Chinese]KM[5.5]AB[da:dg]AW[ea:eg])", dead: []};
console.log((await client.POST("/territory/score", {body: game})).data);
