// The page's requests. Tools are called over MCP, as an agent calls them, but with notices worded for a person.

import { askForKey, storedKey } from "./key.js";

/** A failure whose message is fit for a person. */
export class Refusal extends Error {}

async function send(path, body, key) {
  const headers = { "Content-Type": "application/json", "Thataway-Audience": "person", "X-Goog-Api-Key": key };
  const refusing = (message) => () => Promise.reject(new Refusal(message));
  const response = await fetch(path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) }).catch(
    refusing("Thataway is not answering. Check that it is still running and that you are connected."),
  );
  const answer = await response.json().catch(refusing("The server failed on this request. Its log says why."));
  return { status: response.status, answer };
}

/** Why the server refuses a key, or nothing if it takes it. */
async function faultOf(key) {
  const { answer } = await send("map/setup", null, key);
  return answer?.error?.message;
}

async function ask(path, body) {
  const key = storedKey();
  const { status, answer } = await send(path, body, key);
  if (status === 401) {
    if (key === storedKey()) await askForKey(faultOf);
    return ask(path, body);
  }
  if (answer?.error) throw new Refusal(answer.error.message);
  return answer;
}

export const lookUp = (name, query = {}) => ask(`map/${name}?${new URLSearchParams(query)}`);

/** The requests made for one question. Each is sent once, so that picking among the results asks for nothing again. */
export class Inquiry {
  #sent = new Map();
  began = Date.now();
  /** The tool calls, each with its answer. */
  calls = [];

  #once(request, start) {
    const key = JSON.stringify(request);
    if (!this.#sent.has(key)) this.#sent.set(key, start());
    return this.#sent.get(key);
  }

  lookUp = (name, query) => this.#once([name, query], () => lookUp(name, query));

  card = async (id) => (await this.lookUp("cards", { places: id }))[0];

  callTool = (name, args) =>
    this.#once([name, args], async () => {
      const call = { name, arguments: args };
      const { result } = await ask("mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: call });
      this.calls.push({ call, answer: result.structuredContent ?? result.content[0].text });
      if (result.isError) throw new Refusal(result.content[0].text);
      return result;
    });
}
