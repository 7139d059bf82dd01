import { defineConfig } from "vite";
import { buildApp } from "./scripts/build-app.ts";
import { packPage } from "./scripts/pack-page.ts";

// `npm run dev` serves the sources, and passes calls on to a running `labport ui`.
const labport = {
  target: process.env.LABPORT_URL ?? "http://127.0.0.1:3011",
  changeOrigin: true,
  headers: { origin: process.env.LABPORT_URL ?? "http://127.0.0.1:3011" },
};

export default defineConfig({
  base: "./",
  cacheDir: "../build/vite",
  // src/web/page_files.cpp replaces this word in each response.
  html: { cspNonce: "LABPORT_NONCE" },
  plugins: [buildApp(), packPage(process.env.LABPORT_PAGE_PACK ?? "../build/page.pack")],
  build: {
    write: false,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: { checks: { moduleLevelDirective: false } }, // "use client" is for servers.
    license: { fileName: "assets/licenses.txt" },
  },
  server: { proxy: { "/mcp": labport, "/page/": labport } },
});
