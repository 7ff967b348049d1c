// Builds the page into the server's package, or into the folder given.
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../../service/facedown_service/web";
const { metafile } = await build({
  entryPoints: { app: "src/main.tsx", style: "src/styles/index.css" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "safari16.4"],
  charset: "utf8",
  banner: { js: "/* Built from clients/web. Its libraries' licenses are in licenses.txt. */" },
  metafile: true,
});
cpSync("public", outdir, { recursive: true });
writeFileSync(`${outdir}/licenses.txt`, notices(Object.keys(metafile.inputs)));

/** Each bundled library's license file, or else the notices that head its sources. */
function notices(files) {
  const found = new Set();
  for (const file of files.sort()) {
    const [, folder, name] = file.match(/^(.*node_modules\/((?:@[^/]+\/)?[^/]+))/) ?? [];
    if (!folder) continue;
    const notice = existsSync(`${folder}/LICENSE`)
      ? readFileSync(`${folder}/LICENSE`, "utf8")
      : readFileSync(file, "utf8").match(/^\/\/ Copyright.*\n(\/\/.*\n)*/)?.[0];
    if (notice) found.add(`${name}\n\n${notice.replace(/^\/\/ ?/gm, "").trim()}\n`);
  }
  return [...found, readFileSync("licenses/Apache-2.0.txt", "utf8")].join(`\n${"-".repeat(80)}\n\n`);
}
