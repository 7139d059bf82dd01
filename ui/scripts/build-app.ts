import { build, type Plugin, type Rolldown } from "vite";

/** Keeps a script from ending its element early. Both spellings mean the same to JavaScript. */
function inlineScript(code: string): string {
  return code.replace(/<(?=\/script|!--)/gi, "\\x3C");
}

/** src/web/page_files.cpp replaces LABPORT_TOOL with the tool whose result is to be shown. */
function documentOf(script: string, style: string): string {
  return `<!doctype html>
<html lang="en" data-tool="LABPORT_TOOL">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>labport</title>
<style>${style}</style>
</head>
<body>
<div id="root"></div>
<script type="module">${inlineScript(script)}</script>
</body>
</html>
`;
}

/** Adds app.html to the page's build: the views for MCP Apps, as one document that loads nothing. */
export function buildApp(): Plugin {
  const licenses = "assets/app_licenses.txt";
  return {
    name: "build-app",
    async generateBundle() {
      const { output } = (await build({
        configFile: false,
        logLevel: "warn",
        build: {
          write: false,
          cssCodeSplit: false,
          modulePreload: false,
          reportCompressedSize: false,
          chunkSizeWarningLimit: 2000,
          license: { fileName: licenses },
          rolldownOptions: {
            input: "src/apps/main.tsx",
            output: { codeSplitting: false },
            checks: { moduleLevelDirective: false },
          },
        },
      })) as Rolldown.RolldownOutput;
      const textOf = (ending: string) => {
        const file = output.find(({ fileName }) => fileName.endsWith(ending));
        if (!file) this.error(`The views' build has no ${ending} file.`);
        return file.type === "chunk" ? file.code : Buffer.from(file.source).toString();
      };
      const source = documentOf(textOf(".js"), textOf(".css"));
      this.emitFile({ type: "asset", fileName: "app.html", source });
      this.emitFile({ type: "asset", fileName: licenses, source: textOf(licenses) });
    },
  };
}
