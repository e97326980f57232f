#!/bin/sh
# Refreshes the two libraries and the icons that the map is served with, and their licences, from npm.
set -eu
vendor="$(cd "$(dirname -- "$0")/.." && pwd)/src/thataway/server/map/web/vendor"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# MapLibre 5 is the last that comes as one classic script, which an MCP App can hold inline.
npm install --silent maplibre-gl@5.24.2 @modelcontextprotocol/ext-apps@2.2.0 lucide-static@1.94.0 esbuild
maplibre=node_modules/maplibre-gl
apps=node_modules/@modelcontextprotocol/ext-apps

grep -v '^//# sourceMappingURL' $maplibre/dist/maplibre-gl.js >"$vendor/maplibre-gl.js"
cp $maplibre/dist/maplibre-gl.css "$vendor/"
cp $maplibre/LICENSE.txt "$vendor/maplibre-gl.LICENSE.txt"
npx esbuild $apps/dist/src/app-with-deps.js --log-level=warning --format=iife --global-name=McpApps --minify \
    --outfile="$vendor/mcp-apps.js"
cat $apps/LICENSE node_modules/zod/LICENSE >"$vendor/mcp-apps.LICENSE.txt"

icons="building arrow-up arrow-up-down person-cycling book-open bus cable-car car check
    circle-exclamation-point clock cloud cloud-drizzle cloud-hail cloud-lightning cloud-moon cloud-moon-rain cloud-rain cloud-snow
    cloud-sun cloud-sun-rain coffee copy download footprints fuel globe info layers locate-fixed mail map-pin
    moon phone pill plug plus radar route search ship shopping-cart signpost sliders-horizontal sun toilet
    train-front tram-front utensils x bed landmark"
# shellcheck disable=SC2086
node -e '
    const all = require("lucide-static/icon-nodes.json");
    const chosen = process.argv.slice(1).map((name) => [name, all[name] ?? assert.fail(name)]);
    console.log(`export const ICONS = ${JSON.stringify(Object.fromEntries(chosen))};`);
' $icons >"$vendor/lucide.js"
cp node_modules/lucide-static/LICENSE "$vendor/lucide.LICENSE.txt"
