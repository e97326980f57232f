// The page's requests. Tools are called over MCP, as an agent calls them, but with notices worded for a person.

const KEY_ITEM = "thataway-key";

export const useKey = (key) => sessionStorage.setItem(KEY_ITEM, key);
export const hasKey = () => sessionStorage.getItem(KEY_ITEM) !== null;

export async function ask(path, body) {
  const headers = {
    "Content-Type": "application/json",
    "Thataway-Audience": "person",
    "X-Goog-Api-Key": sessionStorage.getItem(KEY_ITEM) ?? "",
  };
  const response = await fetch(path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  if (response.status === 401) document.getElementById("key").hidden = false;
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}

/** The tool's result. The call and its answer are added to `calls`, also when it fails. */
export async function callTool(name, args, calls) {
  const call = { name, arguments: args };
  calls.push({ call });
  const entry = calls.at(-1);
  const { result } = await ask("mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: call });
  entry.answer = result.structuredContent ?? result.content[0].text;
  if (result.isError) throw new Error(result.content[0].text);
  return result;
}
