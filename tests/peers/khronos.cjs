// Prints, as JSON, the codes of the errors that Khronos's validator finds in each file given.

const fs = require("node:fs/promises");
const path = require("node:path");
const { validateBytes } = require("gltf-validator");

const ERROR = 0;

async function errorCodes(file) {
  const report = await validateBytes(await fs.readFile(file), {
    maxIssues: 0,
    externalResourceFunction: (uri) =>
      fs.readFile(path.resolve(path.dirname(file), decodeURIComponent(uri))),
  });
  return report.issues.messages.filter((each) => each.severity === ERROR).map((each) => each.code);
}

Promise.all(process.argv.slice(2).map(errorCodes)).then((all) => console.log(JSON.stringify(all)));
