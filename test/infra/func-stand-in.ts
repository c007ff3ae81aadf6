// Stands in for the `func` of Core Tools, to test the script that starts it. It runs no functions.
import { readFileSync } from 'node:fs';

const { FUNC_VERSION = '4.14.0', FUNC_EXIT_CODE, FUNCTIONS_CORE_TOOLS_TELEMETRY_OPTOUT: optOut } = process.env;
const args = process.argv.slice(2);

/** How many of the storage endpoints in the settings answer. */
async function storageEndpoints(): Promise<number> {
  const urls = readFileSync('local.settings.json', 'utf8').match(/http:\/\/127\.0\.0\.1:\d+/g) ?? [];
  const answers = await Promise.allSettled(urls.map((url) => fetch(url)));
  return answers.filter(({ status }) => status === 'fulfilled').length;
}

if (args[0] === '--version') console.log(FUNC_VERSION);
else {
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, async () => {
      console.log(`stopping endpoints=${await storageEndpoints()}`);
      process.exit();
    });
  }
  console.log(`func ${args.join(' ')} optOut=${optOut} endpoints=${await storageEndpoints()}`);
  if (FUNC_EXIT_CODE) process.exit(Number(FUNC_EXIT_CODE));
  setInterval(() => {}, 60_000);
}
