// Connect: settings to copy into each MCP client.

import { notice, quiet } from "../../answers/common.js";
import { element } from "../../dom.js";
import { copyable } from "../controls.js";
import { storedKey } from "../key.js";

const KEY_HEADER = "X-Goog-Api-Key";
const HIDDEN_KEY = "••••••••";

const json = (value) => JSON.stringify(value, null, 2);
const shellWord = (text) => (/^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

export const connect = {
  label: "Connect",
  icon: "plug",

  async answer(params, page, inquiry) {
    const { withheld = [], ...launch } = (await inquiry.lookUp("launch")) ?? {};
    const key = page.setup.needsKey ? storedKey() : "";
    const [real, shown] = [key, key && HIDDEN_KEY].map((one) =>
      clientSettings(new URL("mcp", location.href).href, one, launch),
    );
    const blocks = real.map(({ client, where, text }, at) => [
      element("h3", {}, client),
      quiet(where),
      copyable(text, `the settings for ${client}`, shown[at].text),
      client === "Claude Desktop" &&
        withheld.length > 0 &&
        notice(`These may hold keys, so add them to “env” yourself: ${withheld.join(", ")}.`),
    ]);
    return {
      content: [element("h2", {}, "Give an agent this map"), key && quiet("What you copy includes your key."), blocks],
    };
  },
};

/** `launch` is how to start the server on this machine; it is empty for a visitor from another. */
function clientSettings(url, key, launch) {
  const remote = { url, ...(key && { headers: { [KEY_HEADER]: key } }) };
  const header = key ? ["--header", `${KEY_HEADER}:${key}`] : [];
  const bridge = {
    command: "npx",
    args: ["-y", "mcp-remote", url, ...(url.startsWith("http:") ? ["--allow-http"] : []), ...header],
  };
  return [
    {
      client: "Claude Code",
      where: "Run this:",
      text: ["claude mcp add --transport http thataway", ...[url, ...header].map(shellWord)].join(" "),
    },
    {
      client: "Claude Desktop",
      where: "In claude_desktop_config.json:",
      text: json({ mcpServers: { thataway: launch.command ? launch : bridge } }),
    },
    { client: "Cursor", where: "In .cursor/mcp.json:", text: json({ mcpServers: { thataway: remote } }) },
    {
      client: "VS Code",
      where: "In .vscode/mcp.json:",
      text: json({ servers: { thataway: { type: "http", ...remote } } }),
    },
    { client: "A client of Google’s server", where: "In place of https://mapstools.googleapis.com/mcp:", text: url },
  ];
}
