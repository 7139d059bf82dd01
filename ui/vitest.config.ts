import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../build/vite",
  test: {
    fileParallelism: false,
    projects: [
      { test: { name: "unit", include: ["src/**/*.test.ts"] } },
      {
        test: {
          name: "browser",
          include: ["tests/*.test.ts"],
          // These only turn a hang into a failure.
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
});
