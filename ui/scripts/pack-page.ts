import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import type { Plugin } from "vite";

/**
 * Writes the whole build as one file, for the compiler to embed. Each entry is a line
 * `PATH SIZE PACKED_SIZE`, and then the file gzipped. src/web/page_files.cpp reads it.
 */
export function packPage(target: string): Plugin {
  return {
    name: "pack-page",
    enforce: "post",
    generateBundle: {
      order: "post",
      handler(_options, bundle) {
        const entries = Object.values(bundle).flatMap((file) => {
          const plain = Buffer.from(file.type === "chunk" ? file.code : file.source);
          const packed = gzipSync(plain, { level: 9 });
          return [Buffer.from(`${file.fileName} ${plain.length} ${packed.length}\n`), packed];
        });
        mkdirSync(dirname(target), { recursive: true });
        writeFileSync(target, Buffer.concat(entries));
      },
    },
  };
}
